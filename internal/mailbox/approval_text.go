package mailbox

import (
	"fmt"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

// shownText and shownSources bound the text and the remote images in a question.
const (
	shownText    = 20_000
	shownSources = 5
)

// describeOutgoing puts the text last, so that nothing in it can pass for one of the lines above.
func (s *Service) describeOutgoing(out outgoing) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", label, render.Line(value))
		}
	}
	// Addresses stand without their names, which a sender can make look like anything.
	people := func(label string, list []mail.Address) {
		for _, a := range list {
			if s.policy.IsExternal(out.box.owner.address, a.Email) {
				a.Email += " (external)"
			}
			line(label, a.Email)
		}
	}

	fmt.Fprintf(&text, "Send %s?\n\n", out.what)
	if out.From.Email == "" {
		out.From.Email = out.box.address
	}
	line("From", out.From.Email)
	people("To", out.To)
	people("Cc", out.Cc)
	people("Bcc", out.Bcc)
	people("Replies go to", out.ReplyTo)
	line("Subject", out.Subject)
	for _, detail := range out.details {
		text.WriteString(render.Line(detail) + "\n")
	}
	for _, a := range out.Attachments {
		line("Attachment", fmt.Sprintf("%s (%d kB)", a.Name, (a.Size+999)/1000))
	}
	remote := render.Remote(out.Body.HTML)
	for _, source := range remote[:min(len(remote), shownSources)] {
		line("Loads from the web", clip(source, longestField))
	}
	if len(remote) > shownSources {
		line("Loads from the web", fmt.Sprintf("%d more", len(remote)-shownSources))
	}
	body := render.Read(out.Message)
	if len(body.Notes) > 0 {
		line("Warning", "the mail holds more than is shown here ("+strings.Join(body.Notes, "; ")+")")
	}
	if shown := clip(body.Full, shownText); shown != body.Full {
		line("Warning", "the text is too long to show in full; read the draft in Outlook")
		body.Full = shown
	}
	return strings.TrimSpace(text.String() + "\n" + body.Full)
}
