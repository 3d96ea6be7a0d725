package mailstore

import (
	"strings"
)

// Person is an entry of an organisation's directory, or a personal contact.
type Person struct {
	Name, Address, Department, Title string
	// ContactOf names the account whose personal contact this is. It is empty for the directory.
	ContactOf string
}

// AddPeople extends the directory.
func (s *Store) AddPeople(people ...Person) {
	defer s.lock()()
	s.directory = append(s.directory, people...)
}

// People lists the directory of the mailbox's domain and its own contacts, as far as a word of
// the name, the whole name or the address starts with prefix.
func (b *Mailbox) People(prefix string) []Person {
	defer b.store.lock()()
	prefix = strings.ToLower(prefix)
	var found []Person
	for _, p := range b.store.directory {
		visible := p.ContactOf == b.Name || p.ContactOf == "" && b.SameDomain(p.Address)
		if visible && strings.Contains(strings.ToLower(" "+p.Name+" "+p.Address), " "+prefix) {
			found = append(found, p)
		}
	}
	return found
}
