package render

import (
	"cmp"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// AuthResults are the receiving server's verdicts on a sender, such as "pass" or "fail". One that it did not give is empty.
type AuthResults struct {
	SPF   string `json:"spf,omitempty"`
	DKIM  string `json:"dkim,omitempty"`
	DMARC string `json:"dmarc,omitempty"`
}

var verdicts = wordSet{words: "pass fail softfail neutral none temperror permerror policy bestguesspass"}

// Auth reads the topmost Authentication-Results field. Any below it may be the sender's own (RFC 8601, section 7.1).
func Auth(h mail.Header) AuthResults {
	var results AuthResults
	for _, clause := range clauses(strings.ToLower(h.Get("Authentication-Results"))) {
		method, rest, _ := strings.Cut(clause, "=")
		rest = strings.TrimSpace(rest)
		verdict := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))]
		if !verdicts.has(verdict) {
			continue
		}
		switch strings.TrimSpace(method) {
		case "spf":
			results.SPF = cmp.Or(results.SPF, verdict)
		case "dkim":
			if results.DKIM == "" || verdict == "pass" { // One good signature is enough.
				results.DKIM = verdict
			}
		case "dmarc":
			results.DMARC = cmp.Or(results.DMARC, verdict)
		}
	}
	return results
}

// clauses splits a field at semicolons, without its comments and quoted strings, which repeat the sender's words.
func clauses(value string) []string {
	var bare strings.Builder
	depth, quoted := 0, false
	for i := 0; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"' && depth == 0:
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth = max(0, depth-1)
		case depth == 0:
			bare.WriteByte(c)
		}
	}
	return strings.Split(bare.String(), ";")
}
