package mail

import "context"

// Directory is a Backend that can look people up in the organisation and the owner's contacts.
type Directory interface {
	// FindPeople gives the matches for part of a name or address, best first. None is not an error.
	FindPeople(ctx context.Context, name string) ([]Person, error)
}

// Person is a directory entry or a contact.
type Person struct {
	Address
	Title, Department string
}
