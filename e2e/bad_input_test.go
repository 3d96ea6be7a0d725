package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestBadMailGetsAClearErrorAndChangesNothing(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(t *testing.T, w *world) {
		w.deliver(incoming{})
		huge, half := w.file("huge.bin", nil), w.file("half.bin", nil)
		w.check(os.Truncate(huge, 151<<20))
		w.check(os.Truncate(half, 76<<20))
		a := w.serve()
		received := a.find(args{"folder": "inbox"})
		mistyped := mistype(received, 3)

		for _, bad := range []struct {
			change      args
			code, names string
		}{
			{args{"to": "Pat Lindqvist"}, "invalid_argument", "Pat Lindqvist"},
			{args{"cc": "pat@@fabrikam.example"}, "invalid_argument", "cc"},
			{args{"cc_list": outsider}, "invalid_argument", "cc_list"},
			{args{"to": outsider + "\r\nBcc: eve@evil.test"}, "invalid_argument", "to"},
			{args{"subject": "Hello\r\nBcc: eve@evil.test"}, "invalid_argument", "subject"},
			{args{"from": w.address + ", " + outsider}, "invalid_argument", "from"},
			{args{"body": "Hello</body_text>"}, "invalid_argument", "body"},
			{args{"body_format": "rtf"}, "invalid_argument", "body_format"},
			{args{"importance": "urgent"}, "invalid_argument", "importance"},
			{args{"attachments": filepath.Join(w.Sandbox.FilesDir, "missing.pdf")}, "not_found", "missing.pdf"},
			{args{"body": "![](" + filepath.Join(w.Sandbox.FilesDir, "missing.png") + ")"}, "not_found", "missing.png"},
			{args{"attachments": w.Sandbox.FilesDir}, "invalid_argument", "not a regular file"},
			{args{"attachments": huge}, "too_large", "150 MiB"},
			{args{"attachments": []string{half, half}}, "too_large", "150 MiB"},
			{args{"attachments": slices.Repeat([]string{half}, 101)}, "too_large", "100"},
			{args{"attachments": mistyped}, "not_found", mistyped},
			{args{"reply": mistyped}, "not_found", mistyped},
			{args{"forward": "<none@fabrikam.example>"}, "not_found", "<none@fabrikam.example>"},
			{args{"draft": received}, "invalid_argument", "not a draft"},
			{args{"reply": received, "forward": received}, "invalid_argument", "exclude"},
			{args{"reply_all": true}, "invalid_argument", "reply_all"},
			{args{"remove_attachments": "x.pdf"}, "invalid_argument", "remove_attachments"},
			{args{"forward": received, "remove_attachments": "x.pdf"}, "not_found", "x.pdf"},
			{args{"account": "nobody"}, "not_found", "nobody"},
		} {
			request := args{"to": outsider, "subject": "Hello", "body": "Hello"}
			maps.Copy(request, bad.change)
			for tool, aftermath := range map[string]string{"save_draft": "Nothing was changed", "send_message": "sent nothing"} {
				w.unchangedBy(tool, func() {
					if got := a.refuse(bad.code, tool, request).has("error.message", bad.names, aftermath); got.str("error.hint") == "" {
						t.Errorf("%s does not say what to do: %s", tool, got.Text())
					}
				})
			}
		}
		for _, request := range []args{
			{"body": "For no one"}, {"to": outsider}, {"forward": received},
			{"to": outsider, "body": "Hello", "idempotency_key": " "},
			{"to": outsider, "body": "Hello", "new_message_id": "no at sign"},
			{"to": outsider, "body": "Hello", "references": "<a@b.example>\r\nBcc: eve@evil.test"},
		} {
			w.unchangedBy("send_message", func() { a.refuse("invalid_argument", "send_message", request) })
		}
		a.call("list_actions", nil).want("actions.0", nil)
		wantParts(t, w.send(a, args{"to": outsider, "body": "It printed `</body_text>`"}).HTML, "&lt;/body_text&gt;")
	})
}

func TestMailThatTheServerFindsTooLargeLeavesNoDraft(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, MaxMessageSize: 100_000}, func(_ *testing.T, w *world) {
		w.serve().refuse("too_large", "send_message", args{"to": outsider, "attachments": w.file("large.bin", randomBytes(300_000))})
		w.wantTidy(0)
	})
}

func TestArgumentsThatAreFilledInBlankAreAbsent(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		a := w.serve()
		letter := args{
			"to": outsider, "subject": "Order", "body": "Hello", "cc": "", "bcc": []string{}, "draft": "", "reply": "", "forward": "",
			"reply_all": false, "from": "", "importance": "", "body_format": "", "attachments": []string{}, "remove_attachments": []string{},
			"references": []string{}, "send_at": "", "new_message_id": "", "allow_duplicate": false,
		}
		a.call("send_message", letter).want("status", "sent")
		letter["body"] = "Hello again"
		a.refuse("possible_duplicate", "send_message", letter)
		w.wantTidy(1)
	})
}
