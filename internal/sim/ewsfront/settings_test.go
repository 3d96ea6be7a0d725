package ewsfront_test

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestRulesAndCategories(t *testing.T) {
	s := start(t)
	archive := s.sam.WithRole(mailstore.Archive)
	s.sam.UpdateSettings(func(settings *mailstore.Settings) {
		settings.Rules = []mailstore.Rule{{Name: "Out", Enabled: true, SubjectContains: []string{"invoice"}, MoveTo: archive,
			ForwardTo: []mailstore.Address{{Address: "pat@fabrikam.example"}}}}
	})
	s.contains(s.ok(`<m:GetInboxRules/>`), "<t:ForwardToRecipients><t:Address>", "pat@fabrikam.example", "<t:MoveToFolder>")
	configuration := `<m:GetUserConfiguration><m:UserConfigurationName Name="CategoryList">` + folder("calendar") +
		`</m:UserConfigurationName><m:UserConfigurationProperties>XmlData</m:UserConfigurationProperties></m:GetUserConfiguration>`
	s.contains(s.ok(configuration), "<t:XmlData>")
	s.want("ErrorItemNotFound", strings.Replace(configuration, "calendar", "inbox", 1))
}
