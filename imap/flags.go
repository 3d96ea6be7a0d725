package imap

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	goimap "github.com/emersion/go-imap/v2"
)

// hasFlag is for a message's flags and a folder's attributes.
func hasFlag[T goimap.Flag | goimap.MailboxAttr](flags []T, flag T) bool {
	return containsFold(flags, flag)
}

func containsFold[T ~string](list []T, wanted T) bool {
	return slices.ContainsFunc(list, func(item T) bool { return strings.EqualFold(string(item), string(wanted)) })
}

// atomSpecials is the printable characters that a keyword cannot hold (RFC 9051 section 9).
const atomSpecials = `(){ %*"\]`

// isCategory tells a person's label from the flags that servers and clients keep for themselves.
func isCategory(flag goimap.Flag) bool {
	return flag != "" && flag[0] != '\\' && flag[0] != '$' &&
		!hasFlag([]goimap.Flag{"Junk", "NonJunk", "NotJunk", "JunkRecorded", "Forwarded", "Redirected"}, flag)
}

// keyword spells a category as an atom, with =XX for each byte that an atom cannot hold.
// A name that would pass for a server's or client's own flag has its first byte spelt so too.
func keyword(category string) goimap.Flag {
	var atom strings.Builder
	for i, char := range []byte(category) {
		unfit := char < ' ' || char > '~' || strings.IndexByte(atomSpecials+"=", char) >= 0
		if unfit || i == 0 && !isCategory(goimap.Flag(category)) {
			fmt.Fprintf(&atom, "=%02X", char)
		} else {
			atom.WriteByte(char)
		}
	}
	return goimap.Flag(atom.String())
}

func category(flag goimap.Flag) string {
	name, err := url.PathUnescape(strings.ReplaceAll(string(flag), "=", "%"))
	if err != nil || !utf8.ValidString(name) {
		return string(flag)
	}
	return name
}

func categories(flags []goimap.Flag) []string {
	var names []string
	for _, flag := range flags {
		if isCategory(flag) {
			names = append(names, category(flag))
		}
	}
	return names
}
