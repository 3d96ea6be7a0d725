package imap

import (
	"reflect"
	"slices"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// plan is a query as the server is asked it. The server's answer holds every match, and maybe more.
type plan struct {
	criteria goimap.SearchCriteria
	// asciiCriteria leaves out the terms in nonASCII, for a server that refuses them.
	asciiCriteria goimap.SearchCriteria
	nonASCII      []string
	hasTerms      bool
}

func newPlan(q mail.Query) (p plan, err error) {
	if q.Native != "" {
		native, err := parseNative(q.Native)
		if err != nil {
			return p, err
		}
		p.require(native)
	}
	for _, group := range []struct{ terms, fields []string }{
		{q.Text, []string{"From", "Subject", inBody}},
		{addressTerms(q.From), []string{"From"}},
		{addressTerms(q.To), []string{"To", "Cc", "Bcc"}},
		{q.Subject, []string{"Subject"}},
		{strings.Fields(q.MessageID), []string{"Message-ID"}},
		{strings.Fields(q.MarkerKey), []string{mail.MarkerHeader}},
	} {
		for _, term := range group.terms {
			if err := p.requireTerm(term, group.fields); err != nil {
				return p, err
			}
		}
	}
	if q.Unread != nil {
		p.require(flagKey(goimap.FlagSeen, !*q.Unread))
	}
	if q.Flagged != nil {
		p.require(flagKey(goimap.FlagFlagged, *q.Flagged))
	}
	// Servers ignore the case of ASCII letters only.
	if q.Category != "" && isPlain(q.Category) {
		p.require(flagKey(keyword(q.Category), true))
	}
	if q.Since.Year() > 1970 {
		p.require(goimap.SearchCriteria{Since: sinceDay(q.Since)})
	}
	// A bound near the present rules out next to nothing, but would have the server look at every date.
	if !q.Before.IsZero() && time.Since(q.Before) > day {
		p.require(goimap.SearchCriteria{Before: beforeDay(q.Before)})
	}
	return p, nil
}

func (p *plan) require(key goimap.SearchCriteria) {
	p.criteria.And(&key)
	p.asciiCriteria.And(&key)
}

func (p *plan) requireTerm(term string, fields []string) error {
	if err := checkText("a search term", term); err != nil {
		return err
	}
	p.hasTerms = true
	key := termKey(term, fields)
	if isPlain(term) {
		p.require(key)
	} else {
		p.criteria.And(&key)
		p.nonASCII = append(p.nonASCII, term)
	}
	return nil
}

// unfiltered reports whether every message matches.
func (p *plan) unfiltered() bool { return !p.hasTerms && reflect.ValueOf(p.criteria).IsZero() }

func addressTerms(term string) []string { return strings.Fields(strings.TrimPrefix(term, "@")) }

// hasText reports whether each term is in m's sender or subject, or in body.
func hasText(terms []string, m mail.Message, body string) bool {
	text := strings.ToLower(strings.Join(strings.Fields(m.From.String()+" "+m.Subject+" "+body), " "))
	return !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(text, strings.ToLower(term)) })
}
