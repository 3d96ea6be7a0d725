package graphfront_test

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestListsPageNewestFirst(t *testing.T) {
	c := start(t, sim.Options{})
	seen, last := map[string]bool{}, "9999"
	next := "/me/mailFolders/inbox/messages?$top=25&$count=true" +
		"&$select=receivedDateTime,body,uniqueBody,internetMessageHeaders,microsoft.graph.eventMessage/meetingMessageType" +
		"&$expand=attachments($select=name,microsoft.graph.fileAttachment/contentId),microsoft.graph.eventMessage/event," +
		"singleValueExtendedProperties($filter=id eq 'String 0x001A' or id eq 'Integer 0x1081')"
	for next != "" {
		page := c.do("GET "+next, "").is("[]message")
		equal(t, "the count", page.text("@odata.count"), "60")
		equal(t, "a property that was not selected", page.at("value 0 subject"), nil)
		equal(t, "the property's id", page.text("value 0 singleValueExtendedProperties 0 id"), "String 0x1a")
		for _, item := range page.at("value").([]any) {
			m := item.(map[string]any)
			equal(t, "the order", m["receivedDateTime"].(string) <= last, true)
			seen[m["id"].(string)], last = true, m["receivedDateTime"].(string)
		}
		next = page.text("@odata.nextLink")
	}
	equal(t, "messages", len(seen), 60)
}

func TestFiltersAndSearches(t *testing.T) {
	c := start(t, sim.Options{})
	for query, want := range map[string]int{
		"$filter=from/emailAddress/address eq 'MORGAN@hale-accounting.example'":                      3,
		"$filter=contains(subject,'steel br') and not (from/emailAddress/name eq 'Sam Doe')":         3,
		"$filter=categories/any(c:c eq 'Suppliers') or flag/flagStatus eq 'flagged'":                 2,
		"$filter=singleValueExtendedProperties/Any(e: e/id eq 'Integer 0x1081' and e/value ne null)": 2,
		`$search="subject:(price brackets) AND from:pat"`:                                            3,
		`$search="\"second order\" AND received>=2000-01-01"`:                                        4,
		`$search="attachment:invoice"`:                                                               1,
		`$search="rackets"`:                                                                          0,
		`$search=no such`:                                                                            10,
	} {
		equal(t, query, c.do("GET /me/messages?"+query, "").is("[]message").count(), want)
	}
}

func TestSearchStopsAtAThousand(t *testing.T) {
	c := start(t, sim.Options{Messages: 4000, Fill: []string{"cloud"}})
	total := 0
	for next := `/me/messages?$search="procurement"&$top=400&$select=id`; next != ""; {
		page := c.do("GET "+next, "").want(200)
		total, next = total+page.count(), page.text("@odata.nextLink")
	}
	equal(t, "results", total, 1000)
}
