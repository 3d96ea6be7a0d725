package mailstore

import (
	netmail "net/mail"
	"strings"
)

// Address is a sender or recipient.
type Address struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address"`
}

// validAddress reports whether text is one bare address.
func validAddress(text string) bool {
	parsed, err := netmail.ParseAddress(text)
	return err == nil && parsed.Name == "" && !strings.ContainsAny(text, "<>\r\n")
}

// Display writes addresses for people to read, as Name <address>; Name <address>.
func Display(addresses ...Address) string {
	parts := make([]string, len(addresses))
	for i, a := range addresses {
		parts[i] = a.Address
		if a.Name != "" {
			parts[i] = a.Name + " <" + a.Address + ">"
		}
	}
	return strings.Join(parts, "; ")
}

// Domain is what follows the @ of an address, in lower case.
func Domain(address string) string {
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}
