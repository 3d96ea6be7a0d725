package ews_test

import (
	"maps"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/sim/ewsfront"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func archivePath(t *testing.T, b mail.Backend) string {
	t.Helper()
	for _, f := range must(b.Folders(t.Context())).in(t) {
		if f.Role == mail.RoleArchive {
			return f.Path
		}
	}
	return ""
}

func TestAnArchiveThatIsMadeLaterIsFoundInAnyLanguage(t *testing.T) {
	t.Parallel()
	x := startExchange(t, ewsfront.NoArchive)
	if err := x.sam.AdjustFolder(x.sam.WithRole(mailstore.Archive), func(f *mailstore.Folder) { f.Name = "Archiv" }); err != nil {
		t.Fatal(err)
	}
	b := x.open(x.sam)
	if got := archivePath(t, b); got != "" {
		t.Fatalf("the archive is %q before there is one", got)
	}
	x.store.SetSwitch(ewsfront.NoArchive, false)
	if got := archivePath(t, b); got != "Archiv" {
		t.Errorf("the archive is %q", got)
	}
	x.store.ClearRequests()
	archivePath(t, b)
	if got := x.operations(); !maps.Equal(got, map[string]int{"FindFolder": 1}) {
		t.Errorf("with every role known, a listing took %v", got)
	}
}
