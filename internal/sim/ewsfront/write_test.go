package ewsfront_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func attach(ids string) string {
	return `<m:CreateAttachment><m:ParentItemId ` + ids +
		`/><m:Attachments><t:FileAttachment><t:Name>a.txt</t:Name><t:Content>YQ==</t:Content>` +
		`</t:FileAttachment></m:Attachments></m:CreateAttachment>`
}

func TestSendNeedsTheLastChangeKey(t *testing.T) {
	s := start(t)
	draft := s.ok(create("SaveOnly", message(toPat)))
	key := s.ok(attach(draft.ids())).find(`RootItemChangeKey="([^"]*)"`)
	s.want("ErrorStaleObject", send(draft.ids()))
	s.want("ErrorChangeKeyRequiredForWriteOperations", send(draft.bareID()))
	s.want("ErrorIrresolvableConflict", set("", draft.ids(), "item:Subject", "<t:Subject>x</t:Subject>"))
	s.wantOutbound(0)

	current := draft.bareID() + ` ChangeKey="` + key + `"`
	s.want("ErrorIncorrectUpdatePropertyCount", set("", current, "item:Subject", "<t:Subject>x</t:Subject>"+toPat))
	s.ok(send(current))
	s.want("ErrorItemNotFound", send(current))
	s.wantOutbound(1)

	s.store.SetSwitch(ewsfront.KeysGoStale, true)
	s.want("ErrorStaleObject", send(s.ok(create("SaveOnly", message(toPat))).ids()))
}

func TestResponseObjects(t *testing.T) {
	s := start(t)
	s.deliver(offer)
	original := s.inbox()
	respond := func(element, ids string) string {
		return create("SaveOnly", `<t:`+element+`><t:ReferenceItemId `+ids+`/>`+
			`<t:NewBodyContent BodyType="Text">Agreed</t:NewBodyContent></t:`+element+`>`)
	}
	reply := s.ok(respond("ReplyToItem", original.bareID()))
	s.contains(s.ok(get(reply.ids())), "RE: Offer", "Agreed", "Price is 40", "<t:InReplyTo>&lt;p@plant.example")
	s.contains(s.ok(get(s.ok(respond("ForwardItem", original.ids())).ids())), "terms.txt")
	s.want("ErrorInvalidReferenceItem", respond("ReplyToItem", reply.ids()))

	for _, name := range []string{ewsfront.ReferenceNeedsKey, ewsfront.ReplyNotThreaded, ewsfront.ForwardDropsFiles} {
		s.store.SetSwitch(name, true)
	}
	s.want("ErrorChangeKeyRequiredForWriteOperations", respond("ReplyToItem", original.bareID()))
	s.lacks(s.ok(get(s.ok(respond("ForwardItem", original.ids())).ids())), "terms.txt", "<t:InReplyTo>")
}

func TestChosenMessageID(t *testing.T) {
	s := start(t)
	direct := create("SaveOnly", message(`<t:InternetMessageId>&lt;own@plant.example></t:InternetMessageId>`))
	source := base64.StdEncoding.EncodeToString([]byte("Message-ID: <own@plant.example>\n\nHi"))
	imported := create("SaveOnly", message(`<t:MimeContent>`+source+`</t:MimeContent>`))
	s.contains(s.ok(get(s.ok(direct).ids())), "own@plant.example")
	s.contains(s.ok(get(s.ok(imported).ids())), "own@plant.example")
	s.store.SetSwitch(ewsfront.MessageIDReadOnly, true)
	s.store.SetSwitch(ewsfront.MessageIDIgnored, true)
	s.want("ErrorInvalidPropertySet", direct)
	s.lacks(s.ok(get(s.ok(imported).ids())), "own@plant.example")
}

func TestReadReceiptsLeaveUnlessSuppressed(t *testing.T) {
	s := start(t)
	s.deliver(offer)
	s.ok(set(`SuppressReadReceipts="true"`, s.inbox().ids(), "message:IsRead", "<t:IsRead>true</t:IsRead>"))
	s.wantOutbound(0)
	s.deliver(offer)
	s.ok(set("", s.inbox().ids(), "message:IsRead", "<t:IsRead>true</t:IsRead>"))
	s.wantOutbound(1)
}

func TestCategoriesAreReplacedOrMerged(t *testing.T) {
	s := start(t)
	s.deliver(offer)
	categorise := func(name string) answer {
		s.ok(set("", s.inbox().ids(), "item:Categories", "<t:Categories><t:String>"+name+"</t:String></t:Categories>"))
		return s.inbox()
	}
	categorise("Red")
	s.lacks(categorise("Blue"), ">Red<")
	s.store.SetSwitch(ewsfront.CategoriesMerge, true)
	s.contains(categorise("Green"), ">Blue<")
}

func TestDeferredMailWaits(t *testing.T) {
	s := start(t, ewsfront.ResendDeliversAgain)
	due := time.Now().Add(time.Hour).Format(time.RFC3339)
	const uri = `<t:ExtendedFieldURI PropertyTag="16367" PropertyType="SystemTime"/>`
	draft := s.ok(create("SaveOnly", message(`<t:ExtendedProperty>`+uri+`<t:Value>`+due+`</t:Value></t:ExtendedProperty>`+toPat)))
	s.ok(send(draft.ids()))
	s.wantOutbound(0)
	s.ok(send(s.ok(get(draft.bareID())).ids()))
	s.wantOutbound(1)
	s.store.Advance(2 * time.Hour)
	s.wantOutbound(2)
}

func TestSendAs(t *testing.T) {
	s := start(t)
	const fromHelp = `<t:From><t:Mailbox><t:EmailAddress>help@plant.example</t:EmailAddress></t:Mailbox></t:From>`
	draft := s.ok(create("SaveOnly", message(toPat+fromHelp)))
	s.want("ErrorSendAsDenied", send(draft.ids()))
	s.help.Grant(s.sam, mailstore.Rights{FullAccess: true, SendAs: true})
	saved := itemIDs(draft.ids()) + `<m:SavedItemFolderId>` + folderOf("help@plant.example", "sentitems") +
		`</m:SavedItemFolderId></m:SendItem>`
	s.want("ErrorInvalidSendItemSaveSettings", `<m:SendItem SaveItemToFolder="false">`+saved)
	s.ok(`<m:SendItem SaveItemToFolder="true">` + saved)
	raw := string(s.wantOutbound(1)[0].Raw)
	if !strings.Contains(raw, "help@plant.example") || len(s.help.Messages(s.help.WithRole(mailstore.Sent))) != 1 {
		t.Errorf("no copy in the shared Sent, or not from there:\n%s", raw)
	}
}
