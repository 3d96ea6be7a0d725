package graphfront_test

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestSettingsAndPeople(t *testing.T) {
	c := start(t, sim.Options{})
	c.do("PATCH /me/mailboxSettings", `{"automaticRepliesSetting":{"status":"scheduled"}}`).want(400)
	c.do("PATCH /me/mailboxSettings", `{"automaticRepliesSetting":{"status":"alwaysEnabled","internalReplyMessage":"Away"}}`).want(200)
	equal(t, "the reply",
		c.do("GET /me/mailboxSettings", "").is("mailboxSettings").text("automaticRepliesSetting internalReplyMessage"), "Away")
	equal(t, "categories", c.do("GET /me/outlook/masterCategories", "").is("[]outlookCategory").count(), 4)
	contains(t, c.do("GET /me/mailFolders/inbox/messageRules", "").is("[]messageRule").text("value 1 actions forwardTo"), "morgan@")
	equal(t, "people called Kim", c.do(`GET /me/people?$search="kim"`, "").is("[]person").count(), 2)
	equal(t, "the provider", c.do("GET /me/calendar", "").is("calendar").text("allowedOnlineMeetingProviders 0"), "teamsForBusiness")
}
