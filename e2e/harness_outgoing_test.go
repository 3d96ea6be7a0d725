package e2e

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jhillyerd/enmime/v2"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// order is a plain mail, with further pairs of a name and a value.
func order(pairs ...any) args {
	return amended(args{"to": outsider, "subject": "Order", "body": "Ten boxes, please."}, pairs...)
}

func amended(original args, pairs ...any) args {
	changed := maps.Clone(original)
	for i := 0; i < len(pairs); i += 2 {
		changed[pairs[i].(string)] = pairs[i+1]
	}
	return changed
}

// send sends one mail, and gives it as it left.
func (w *world) send(a *agent, arguments args) departure {
	w.t.Helper()
	before := len(w.Store.Outbound())
	a.call("send_message", arguments).want("status", "sent")
	return w.wantLeft(before + 1)[before]
}

// departure is a mail that left, read by a parser of someone else's.
type departure struct {
	mailstore.Outbound
	*enmime.Envelope
}

// wantLeft fails unless exactly n mails have left.
func (w *world) wantLeft(n int) []departure {
	w.t.Helper()
	var departures []departure
	for _, outbound := range w.Store.Outbound() {
		envelope, err := enmime.ReadEnvelope(bytes.NewReader(outbound.Raw))
		w.check(err)
		departures = append(departures, departure{outbound, envelope})
	}
	if len(departures) != n {
		w.t.Fatalf("%d mails left, want %d", len(departures), n)
	}
	return departures
}

func (d departure) wantHeaders(t testing.TB, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := strings.Join(strings.Fields(strings.Join(d.GetHeaderValues(pairs[i]), " ")), " "); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func (d departure) wantAddresses(t testing.TB, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := d.addresses(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

// addresses gives a header's bare addresses, joined by spaces.
func (d departure) addresses(header string) string {
	list, _ := d.AddressList(header)
	var bare []string
	for _, a := range list {
		bare = append(bare, a.Address)
	}
	return strings.Join(bare, " ")
}

// wantFiles checks that the mail has these files and no others.
func (d departure) wantFiles(t testing.TB, want map[string][]byte) {
	t.Helper()
	for _, file := range d.files() {
		if content, wanted := want[file.FileName]; !wanted || sha256.Sum256(content) != sha256.Sum256(file.Content) {
			t.Errorf("%q, of %d bytes, is not a file that was attached", file.FileName, len(file.Content))
		}
		if file.ContentID != "" && strings.HasPrefix(file.ContentType, "image/") && !strings.Contains(d.HTML, "cid:"+file.ContentID) {
			t.Errorf("the body does not show %q: %s", file.FileName, d.HTML)
		}
	}
	if len(d.files()) != len(want) {
		t.Errorf("the mail has %d files, want %d", len(d.files()), len(want))
	}
}

func (d departure) files() []*enmime.Part {
	return slices.Concat(d.Attachments, d.Inlines, d.OtherParts)
}
