package entra

import (
	"net/url"
	"slices"
	"strings"
)

// Resources that tokens are for. A scope that names another host is for that host.
const (
	Graph   = "https://graph.microsoft.com"
	Outlook = "https://outlook.office365.com"
)

const (
	graphScopes = "User.Read User.ReadBasic.All People.Read Contacts.Read Mail.ReadBasic Mail.Read Mail.ReadWrite Mail.Send " +
		"Mail.Read.Shared Mail.ReadWrite.Shared Mail.Send.Shared Mail-Advanced.ReadWrite MailboxSettings.Read MailboxSettings.ReadWrite " +
		"Calendars.Read Calendars.ReadWrite Calendars.Read.Shared Calendars.ReadWrite.Shared"
	outlookScopes = "EWS.AccessAsUser.All IMAP.AccessAsUser.All SMTP.Send"
)

// scopeRequest is a parsed scope parameter.
type scopeRequest struct {
	resource string
	// names are without their resource; asked are as they were written, without offline_access.
	names, asked []string
	offline      bool
}

func containsFold(list []string, name string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(s, name) })
}

func parseScopes(form url.Values) (scopeRequest, *refusal) {
	var request scopeRequest
	if form.Get("client_id") != ClientID {
		return request, aadsts(applicationUnknown)
	}
	for scope := range strings.FieldsSeq(form.Get("scope")) {
		if scope == "offline_access" {
			request.offline = true
			continue
		}
		request.asked = append(request.asked, scope)
		if scope == "openid" || scope == "profile" || scope == "email" {
			continue
		}
		cut := strings.LastIndex(scope, "/")
		resource, name := scope[:max(cut, 0)], scope[cut+1:]
		switch {
		case containsFold(strings.Fields(outlookScopes), name) && resource != "":
			resource = strings.Replace(resource, "https://outlook.office.com", Outlook, 1)
		case strings.Contains(resource, "outlook.office") && name == ".default":
			resource = Outlook
		case !strings.Contains(resource, "outlook.office") && (name == ".default" || containsFold(strings.Fields(graphScopes), name)):
			resource = Graph
		default:
			return request, aadsts(scopeInvalid)
		}
		if request.resource != "" && request.resource != resource {
			return request, aadsts(severalResources)
		}
		request.resource, request.names = resource, append(request.names, name)
	}
	if len(request.asked) == 0 {
		return request, aadsts(parameterMissing)
	}
	return request, nil
}

// checkConsent decides whether the person may be given these scopes.
func (s *Server) checkConsent(who session, request scopeRequest) *refusal {
	for _, name := range request.names {
		switch {
		case name == ".default", TenantID(who.user) == consumersTenant && strings.HasSuffix(name, ".Shared"):
			return aadsts(scopeInvalid)
		case s.behaviour.Consented != nil && !containsFold(s.behaviour.Consented, name):
			return aadsts(consentMissing)
		}
	}
	return nil
}
