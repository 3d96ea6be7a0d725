package graphfront

import (
	"strings"

	"github.com/m365mail/m365mail/internal/sim/entra"
)

const maxPeople = 250

func (c *call) getProfile() (reply, error) {
	given, surname, _ := strings.Cut(c.box.DisplayName, " ")
	o := object{
		"id": entra.ObjectID(c.box), "displayName": c.box.DisplayName, "givenName": given, "surname": surname,
		"userPrincipalName": entra.PrincipalName(c.box), "mail": c.box.Address,
	}
	if c.store.On(ProfileLacksMail) {
		o["mail"] = nil
	}
	if c.query.Has("$select") {
		addresses := []string{"SMTP:" + c.box.Address}
		for _, alias := range c.box.Aliases {
			addresses = append(addresses, "smtp:"+alias)
		}
		o["proxyAddresses"] = addresses
	}
	return c.entity("user", o)
}

func (c *call) listPeople() (reply, error) {
	text := c.query.Get("$search")
	name, quoted := unquote(text)
	if !quoted {
		if strings.ContainsAny(text, `" \@.`) {
			return reply{}, badRequest("Syntax error in the search '" + text + "'.")
		}
		name = text
	}
	var items []object
	for _, p := range c.box.People(name) {
		given, surname, _ := strings.Cut(p.Name, " ")
		subclass := "OrganizationUser"
		if p.ContactOf != "" {
			subclass = "PersonalContact"
		}
		items = append(items, object{
			"id": p.Address, "displayName": p.Name, "givenName": given, "surname": surname, "department": orNull(p.Department),
			"jobTitle":             orNull(p.Title),
			"personType":           object{"class": "Person", "subclass": subclass},
			"scoredEmailAddresses": []object{{"address": p.Address, "relevanceScore": 8.0}},
		})
	}
	return c.list("person", items[:min(len(items), maxPeople)])
}
