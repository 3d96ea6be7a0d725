package graphfront_test

import (
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestTokensAndScopes(t *testing.T) {
	c := start(t, sim.Options{Messages: -1})
	c.token = c.Entra.Issue("cloud", entra.Graph, "Mail.ReadWrite")
	c.do("POST /me/messages/"+c.draft("/me")+"/send", "").want(403, "ErrorAccessDenied")
	c.do("GET /users/support@contoso.example/messages", "").want(403, "ErrorAccessDenied")
	c.do("GET /me/events", "").want(403, "ErrorAccessDenied")
	c.token = c.Entra.Issue("cloud", entra.Outlook)
	c.do("GET /me/messages", "").want(401, "InvalidAuthenticationToken")
	c.token = c.Entra.Issue("onprem", entra.Graph)
	equal(t, "the profile's address",
		c.do("GET /me?$select=mail,proxyAddresses", "").is("user").text("proxyAddresses 0"), "SMTP:sam@plant.example")
	c.do("GET /me/mailFolders/inbox", "").want(404, "MailboxNotEnabledForRESTAPI")
}

func TestSharedMailboxRights(t *testing.T) {
	c := start(t, sim.Options{Messages: -1})
	const owner = "/users/support@contoso.example"
	support, path := c.Store.Mailbox("support"), owner+"/messages/"+c.draft(owner)
	c.do("POST "+path+"/attachments/createUploadSession", `{"AttachmentItem":{"attachmentType":"file","name":"a","size":4000000}}`).want(403)
	support.Grant(c.Store.Mailbox("cloud"), mailstore.Rights{FullAccess: true})
	c.do("POST "+path+"/send", "").want(403, "ErrorSendAsDenied")
	support.Grant(c.Store.Mailbox("cloud"), mailstore.Rights{FullAccess: true, SendOnBehalf: true})
	c.do("POST "+path+"/send", "").want(202)
	equal(t, "From and Sender", c.left(0).From.Address+" "+c.left(0).Sender.Address, "support@contoso.example sam@contoso.example")
	equal(t, "copies in its Sent Items", len(support.Messages(support.WithRole(mailstore.Sent))), 1)
}
