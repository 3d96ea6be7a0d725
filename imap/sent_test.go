package imap

import (
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestAServerCopyIsExpectedUnlessNoneCameLastTime(t *testing.T) {
	t.Parallel()
	const marker = mail.MarkerHeader + ": 0a.0b"
	var (
		ours   = letter("Order", marker, copyHeader+": 01")
		merged = letter("Order", marker, copyHeader+": 01"+mergedMark)
		theirs = letter("Order", marker)
		byHand = letter("Lunch")
	)
	for name, c := range map[string]struct {
		setting string
		age     time.Duration
		sent    [][]byte
		want    bool
	}{
		"always":                   {saveAlways, time.Hour, [][]byte{theirs}, false},
		"never":                    {saveNever, time.Hour, [][]byte{ours}, true},
		"no mail of ours yet":      {saveAuto, time.Hour, [][]byte{byHand}, true},
		"our copy stands alone":    {saveAuto, time.Hour, [][]byte{ours, byHand}, false},
		"our copy is too new":      {saveAuto, -time.Hour, [][]byte{ours}, true},
		"the provider filed it":    {saveAuto, time.Hour, [][]byte{theirs}, true},
		"both copies are there":    {saveAuto, time.Hour, [][]byte{theirs, ours}, true},
		"both were made into one":  {saveAuto, time.Hour, [][]byte{merged}, true},
		"the provider has started": {saveAuto, time.Hour, [][]byte{ours, letter("Next", mail.MarkerHeader+": 0c.0d")}, true},
	} {
		w := simulated(t)
		w.backend = w.connect(func(o *Options) { o.SaveSent = c.setting })
		for _, raw := range c.sent {
			w.deliver(w.folder(mail.RoleSent), time.Now().Add(-c.age), raw)
		}
		equal(t, name, w.ExpectsServerCopy(t.Context()), c.want)
	}
}
