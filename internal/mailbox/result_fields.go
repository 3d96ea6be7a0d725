package mailbox

import (
	"fmt"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/render"
)

const (
	// longestField bounds a subject, name or file name, which a stranger can make as long as they like.
	longestField = 300
	// cardRecipients and mostRecipients bound the lists on a card and in a message that is read.
	cardRecipients = 5
	mostRecipients = 100
	// usualAddress and usualPhrase are what an entry of a list may take on average.
	usualAddress = 60
	usualPhrase  = 100
)

// field makes someone else's text one clean line of bounded length.
func field(text string) string { return clip(render.Line(text), longestField) }

// names lists up to most addresses, and then says how many more there are.
func names(addresses []mail.Address, most int) []string {
	return firstOf(addresses, most, most*usualAddress, func(a mail.Address) string { return field(a.String()) })
}

// phrases is like names, for any texts.
func phrases(texts []string, most int) []string { return firstOf(texts, most, most*usualPhrase, field) }

// firstOf describes up to most entries in about room bytes, but at least one, and then says how many more there are.
func firstOf[T any](entries []T, most, room int, describe func(T) string) []string {
	var listed []string
	for i, entry := range entries {
		text := describe(entry)
		room -= len(text)
		if i == most || room < 0 && i > 0 {
			return append(listed, fmt.Sprintf("and %d more", len(entries)-i))
		}
		listed = append(listed, text)
	}
	return listed
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
