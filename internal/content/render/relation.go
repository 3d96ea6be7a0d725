package render

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// relationTo says whether m answers or forwards the message under an intro, or gives "" if nothing tells.
// A prefix cannot settle that alone: some are not known, and "VS:" means either. Nor can In-Reply-To, which Outlook puts on both.
func relationTo(m mail.Message, lines []string, in intro) mail.Relation {
	subject, prefixed := readSubject(m.Subject)
	answersSender := slices.ContainsFunc(m.All(), in.names)
	switch {
	case prefixed == mail.Reply:
		return mail.Reply
	case prefixed == mail.Forward && ambiguousPrefix().MatchString(m.Subject):
		if !in.block || containsAny(strings.Join(lines[in.start:in.end], " "), finnicLabels) {
			return mail.Reply
		}
		return mail.Forward
	case prefixed == mail.Forward:
		// No program writes an attribution above a forward, so this is a reply that has kept its subject.
		if !in.block && answersSender {
			return mail.Reply
		}
		return mail.Forward
	case sameSubject(in.bareSubject(), subject) && answersSender:
		return mail.Reply
	case m.InReplyTo == "", in.bareSubject() != "" && !sameSubject(in.bareSubject(), subject):
		return ""
	case !in.block, answersSender:
		return mail.Reply
	}
	hasNewPrefix := countColons(m.Subject) > countColons(in.subject)
	goesElsewhere := len(m.All()) > 0 && strings.Contains(in.sender, "@") && !in.names(m.From)
	if hasNewPrefix || goesElsewhere {
		return ""
	}
	return mail.Reply
}

// "VS:" marks a reply in Finnish and Estonian, and a forward in Danish and Norwegian. The quoted header shows the language.
var (
	ambiguousPrefix = lazyPattern(`(?i)^\s*(?:\[[^\]]*\]:?\s*)*vs ?:`)
	finnicLabels    = []string{"lähettäjä", "alkuperäinen viesti", "saatja"}
)

// names reports whether the earlier message is from a. Outlook gives a colleague by name alone.
func (in intro) names(a mail.Address) bool {
	if addresses := addressPattern().FindAllString(in.sender, -1); len(addresses) > 0 {
		return slices.ContainsFunc(addresses, a.Is)
	}
	return a.Name != "" && strings.Contains(strings.ToLower(in.sender), strings.ToLower(a.Name))
}

func countColons(subject string) int {
	return strings.Count(subject, ":") + strings.Count(subject, "：")
}
