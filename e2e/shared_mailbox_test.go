package e2e

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestMailFromASharedMailboxHasItsFromAndItsSentCopy(t *testing.T) {
	withAndWithout(t, draftSwitches, emptyMailbox, func(t *testing.T, w *world) {
		team := w.team()
		question := team.deliver(incoming{Headers: []string{"Cc: kim@fabrikam.example"}})
		a := w.serve()
		id := a.find(args{"account": team.address})

		w.Store.ClearRequests()
		m := w.send(a, args{"reply": id, "reply_all": true, "body": "We will look"})
		m.wantAddresses(t, "From", team.address, "To", outsider, "Cc", "kim@fabrikam.example")
		m.wantHeaders(t, "In-Reply-To", question)
		for _, r := range w.Store.Requests() {
			if r.Protocol == "graph" && strings.Contains(r.URL+r.Body, "/me/") {
				t.Errorf("a request went to the person's own mailbox: %s %s", r.Operation, r.URL)
			}
		}

		// A key belongs to its mailbox.
		for subject, choice := range map[string]string{"By account": "account", "By from": "from"} {
			w.send(a, args{choice: strings.ToUpper(team.address), "to": outsider, "subject": subject, "idempotency_key": subject}).
				wantAddresses(t, "From", team.address)
		}
		w.send(a, args{"to": outsider, "subject": "By from", "idempotency_key": "By from"}).wantAddresses(t, "From", w.address)

		draft := a.call("save_draft", args{"from": team.address, "to": outsider, "subject": "Draft"}).str("id")
		team.wantFiled(3, 1)
		w.send(a, args{"draft": draft, "body": "Edited"}).wantAddresses(t, "From", team.address)
		team.wantFiled(4, 0)
		w.wantFiled(1, 0)
		if lines := w.auditLines(); lines[len(lines)-1].Mailbox != team.address || !team.in("inbox")[0].Answered {
			t.Errorf("the audit ends with %+v, and the question is %+v", lines[len(lines)-1], team.in("inbox")[0])
		}
	}, "cloud", "onprem")
}

func TestPersonalMailCanBeAnsweredFromASharedMailbox(t *testing.T) {
	withAndWithout(t, draftSwitches, emptyMailbox, func(t *testing.T, w *world) {
		team, quote := w.team(), randomBytes(300)
		original := w.deliverQuote(w.account, "", "Quote", quote)
		a := w.serve()
		m := w.send(a, args{"reply": original, "reply_all": true, "from": team.address, "body": "Support here"})
		m.wantAddresses(t, "From", team.address, "To", outsider, "Cc", "")
		m.wantHeaders(t, "In-Reply-To", original)
		wantEachOnceInOrder(t, m.HTML, "Support here", "Our quote is attached.")
		w.send(a, args{"forward": original, "from": team.address, "to": "kim@fabrikam.example"}).
			wantFiles(t, map[string][]byte{"quote.bin": quote, "logo.png": smallPicture()})
		team.wantFiled(2, 0)

		own := a.call("save_draft", args{"to": outsider, "subject": "Personal"}).str("id")
		a.refuse("invalid_argument", "send_message", args{"draft": own, "from": team.address}).has("error.message", "cannot be moved")
		w.wantFiled(0, 1)
	}, "cloud", "onprem")
}

func TestWithoutSendAsNothingLeavesFromEitherAddress(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		team := w.team()
		team.own().Grant(w.own(), mailstore.Rights{FullAccess: true})
		a := w.serve()
		request := args{"from": team.address, "to": outsider, "body": "Hello", "idempotency_key": "one"}
		a.refuse("permission_denied", "send_message", request).has("", "Send As", team.address)
		w.wantTidy(0)
		team.wantFiled(0, 0)

		team.own().Grant(w.own(), mailstore.Rights{FullAccess: true, SendAs: true})
		w.send(a, request)
	}, "cloud", "onprem")
}

func TestALargeFileFromASharedMailboxGoesThroughThePersonsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "cloud", emptyMailbox)
	team, quote, large := w.team(), randomBytes(300), randomBytes(4<<20)
	original, path := w.deliverQuote(team.account, "", "Quote", quote), w.file("large.bin", large)
	a := w.serve()

	a.call("send_message", args{"account": team.address, "forward": original, "to": outsider, "attachments": path}).
		has("warnings", "Sent copy", w.address)
	m := w.wantLeft(1)[0]
	m.wantAddresses(t, "From", team.address)
	m.wantFiles(t, map[string][]byte{"quote.bin": quote, "logo.png": smallPicture(), "large.bin": large})

	draft := a.call("save_draft", args{"account": team.address, "reply": original, "body": "Here", "attachments": path}).
		has("warnings", w.address).str("id")
	w.wantFiled(1, 1)
	w.under(`allow_accounts = ["`+w.address+`"]`).serve().refuse("policy_denied", "send_message", args{"draft": draft}).
		has("error.message", "allow_accounts")
	m = w.send(a, args{"account": team.address, "draft": draft})
	m.wantAddresses(t, "From", team.address)
	m.wantHeaders(t, "In-Reply-To", original)
	w.wantFiled(2, 0)
	team.wantFiled(0, 0)

	// A draft that is in the shared mailbox already cannot take the file, and stays as it was.
	small := a.call("save_draft", args{"account": team.address, "to": outsider, "subject": "Small"}).str("id")
	got := a.try("send_message", args{"draft": small, "attachments": path}).has("error.hint", "new draft")
	team.wantFiled(0, 1)
	if !got.IsError {
		t.Errorf("the file was dropped: %s", got.Text())
	}

	w.Store.SetSwitch("graph-shared-upload-works", true)
	a.call("send_message", args{"draft": small, "attachments": path}).want("warnings", nil)
	team.wantFiled(1, 0)
	w.wantLeft(3)[2].wantFiles(t, map[string][]byte{"large.bin": large})
}

func TestASharedMailboxIsReachedByIDAlone(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		shared := sharedMailboxes[w.account]
		w.deliverFiles(shared, "Complaint", mailFile{"order.txt", "text/plain", []byte("Order 8841")})
		w.deliver(incoming{Subject: "Complaint"})
		own, a := w.contents(), w.serve()
		id := a.find(args{"account": shared, "text": "complaint"})
		if listed := a.find(args{"account": shared}); listed != id {
			t.Errorf("one message has the ids %s and %s", id, listed)
		}

		a = w.serve()
		w.Store.ClearRequests()
		file := a.call("read_messages", args{"ids": id}).str("messages.0.attachments.0.id")
		a.call("read_threads", args{"ids": id}).want("threads.0.messages.0.id", id, "threads.0.messages.1", nil)
		a.call("update_messages", args{"ids": id, "flagged": true}).want("done", 1)
		a.call("move_messages", args{"ids": id, "folder": "Open cases", "create_folder": true}).want("done", 1)
		a.call("read_attachments", args{"ids": file}).want("attachments.0.text", "Order 8841")
		a.call("save_attachments", args{"ids": file}).want("files.0.size", 10)
		a.call("manage_folder", args{"account": shared, "operation": "rename", "path": "Open cases", "new_path": "Cases"})
		if held, _ := w.Mailbox(shared); held[0].Folder != "Cases" || !held[0].Flagged || held[0].Read {
			t.Errorf("the shared mailbox holds %+v", held)
		}
		a.call("delete_messages", args{"ids": id}).want("done", 1)
		a.call("undo", args{}).want("done", 1)
		for _, r := range w.mailRequests() {
			ownOnGraph := strings.Contains(r.URL+r.Body, "/me/")
			ownOnEWS := strings.Contains(r.Body, "DistinguishedFolderId") && !strings.Contains(r.Body, shared)
			if ownOnGraph || ownOnEWS {
				t.Errorf("a request went to the person's own mailbox: %s %.500s", r.URL, r.Body)
			}
		}
		wantSameSet(t, "the person's own mailbox", w.contents(), own)

		w.Store.Mailbox(shared).Grant(w.own(), mailstore.Rights{})
		w.serve().refuse("permission_denied", "search_messages", args{"account": shared}).has("", shared, "Full Access")
	}, "cloud", "onprem")
}

func TestSharedMailboxHasItsOwnCalendar(t *testing.T) {
	onExchange(t, nil, func(t *testing.T, w *world) {
		shared := w.team().own()
		a := w.serve()
		id := a.call("save_event", args{"account": shared.Address, "subject": "Rota", "start": "2081-03-03 10:00"}).str("id")
		a.call("save_event", args{"event": id, "subject": "Early rota"})
		a.call("list_events", args{"account": shared.Address, "since": "2081-03-03"}).want("events.0.id", id)
		if events := shared.Events(); len(events) != 1 || events[0].Subject != "Early rota" {
			t.Errorf("the shared calendar holds %+v", events)
		}
		w.wantEvents(0)
	})
}
