package imap

import (
	"slices"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/imapfront"
)

func TestCategoriesAreKeywords(t *testing.T) {
	everywhere(t, func(t *testing.T, w *world) {
		w.deliver(inbox, hour(0), letter("Plan"), "$MDNSent", "NonJunk", "Old")
		m := w.only(mail.Query{})
		equal(t, "before", m.Categories, []string{"Old"})
		names := []string{"$5 = 100%", "Junk", "Red category", `\Deleted`, "a_b", "a\r\nb", "重要"}
		check(t, w.Update(t.Context(), []mail.Change{{Ref: m.Ref, Categories: &names}})[0])
		for _, name := range names {
			got := w.only(mail.Query{Category: name}).Categories
			equal(t, "after", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(names)))
		}
		if flags := w.stored(mail.RoleInbox)[0].Flags; !hasFlag(flags, "$MDNSent") || !hasFlag(flags, "NonJunk") {
			t.Errorf("other clients' keywords were lost: %v", flags)
		}
	})
}

func TestDiscardedKeywordsAreReported(t *testing.T) {
	t.Parallel()
	w := simulated(t, imapfront.DropsKeywords)
	err := w.Update(t.Context(), []mail.Change{{Ref: w.add("Plan")[0], Categories: &[]string{"Red"}}})[0]
	fails(t, err, mail.Unsupported, "category")
}

func FuzzCategoriesSurviveAsKeywords(f *testing.F) {
	for _, seed := range []string{"Red category", "=41", "$Junk", "100%", "重要"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name = strings.ToValidUTF8(name, "?"); name != "" {
			flag := keyword(name)
			equal(t, string(flag), []any{category(flag), isCategory(flag), isPlain(string(flag[:min(len(flag), maxText)]))}, []any{name, true, true})
		}
	})
}
