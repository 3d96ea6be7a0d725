package entra

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// tenant is what an authority's last segment stands for.
type tenant struct {
	// id is empty for common and organizations.
	id    string
	first *mailstore.Mailbox
}

func (s *Server) tenant(name string) (tenant, *refusal) {
	name = strings.ToLower(name)
	if name == "consumers" {
		name = consumersTenant
	}
	for _, b := range s.store.Mailboxes() {
		switch {
		case b.Shared:
		case name == "common" || name == "organizations":
			return tenant{first: b}, nil
		case name == mailstore.Domain(b.Address) || name == TenantID(b):
			return tenant{id: TenantID(b), first: b}, nil
		}
	}
	return tenant{}, aadsts(tenantUnknown)
}

// person is who sits at the browser.
func (s *Server) person(home tenant, hint string) *mailstore.Mailbox {
	for _, name := range []string{s.behaviour.SignInAs, hint} {
		if b := s.store.Mailbox(name); b != nil && !b.Shared {
			return b
		}
	}
	return home.first
}

// TenantID is the id of the mailbox's tenant.
func TenantID(b *mailstore.Mailbox) string {
	if mailstore.Domain(b.Address) == PersonalDomain {
		return consumersTenant
	}
	return guid(mailstore.Domain(b.Address))
}

// ObjectID is the directory id of the mailbox's user.
func ObjectID(b *mailstore.Mailbox) string { return guid(b.Address) }

// PrincipalName is the sign-in name of the mailbox's user.
func PrincipalName(b *mailstore.Mailbox) string {
	if strings.Contains(b.Username, "@") {
		return b.Username
	}
	return b.Address
}

func guid(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
