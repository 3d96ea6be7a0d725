package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestPastCorrespondentsNeedNoToolset(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		w.deliver(incoming{From: "Robin Vale <rv@fabrikam.example>", Subject: "Brackets", Received: hoursAgo(50)})
		w.fileSent("RV@fabrikam.example", "RE: Brackets", hoursAgo(49))
		w.deliver(incoming{From: "Robin Vale <robin@lookalike.example>", Subject: "New bank details", Received: hoursAgo(1)})
		w.fileSent(`"Østby, Robin" <ostby@northwind.example>`, "Cartons", hoursAgo(90))
		w.deliver(incoming{From: "Robin Vale via Files <no-reply@files.example>"})
		w.deliver(incoming{From: "Robin Vale <spam@junk.example>", Folder: "junk"})
		a := w.serve()

		found := a.call("find_people", args{"name": "robin"}).want("warnings", nil,
			"people.0.name", "Robin Vale", "people.0.sent", 1, "people.0.received", 1, "people.0.last_subject", "RE: Brackets",
			"people.2.name", "Robin Vale", "people.2.sent", nil, "people.2.external", true, "people.2.last_subject", "New bank details")
		wantList(t, found.each("people", "address"), "rv@fabrikam.example", "ostby@northwind.example", "robin@lookalike.example")
		a.call("find_people", args{"name": "Vale, Robin"}).want("people.0.address", "rv@fabrikam.example", "people.2", nil)
		a.call("find_people", args{"name": "robin østby"}).want("people.0.address", "ostby@northwind.example", "people.1", nil)
		a.call("find_people", args{"name": "O'Neil"}).want("people", "[]").has("warnings", "people toolset")
		a.refuse("invalid_argument", "find_people", args{"name": " "})
		if slices.ContainsFunc(w.Store.Requests(), func(r mailstore.Request) bool { return strings.Contains(r.Operation, "people") }) {
			t.Error("the directory was asked")
		}
	})
}

func TestFindingPeopleInABigMailboxTakesFewRequests(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		for i := range 1100 {
			w.fileSent(namedOutsider, "Order", hoursAgo(i))
			w.deliver(incoming{Received: hoursAgo(i)})
		}
		w.Store.ClearRequests()
		w.serve().call("find_people", args{"name": "Pat"}).want("people.0.sent", 1000, "people.0.received", 400).
			has("warnings", "not all searched")
		if requests := len(w.Store.Requests()); requests > 15 {
			t.Errorf("a new process made %d requests", requests)
		}
	}, "cloud")
}

func TestIMAPSaysThatItHasNoDirectory(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, Toolsets: []string{"people"}}, func(_ *testing.T, w *world) {
		w.deliver(incoming{})
		w.serve().call("find_people", args{"name": "Pat"}).want("people.0.address", "pat@fabrikam.example").
			has("warnings", "directory and contacts were not searched")
	}, "imap")
}
