package ews_test

import (
	"slices"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestAFolderIsRenamedAndMovedAroundTakenNames(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		taken []string
		want  string
		code  mail.Code
	}{
		"old name at the new place": {taken: []string{"To/Old"}, want: "To/New"},
		"new name at the old place": {taken: []string{"From/New"}, want: "To/New"},
		"the target itself":         {taken: []string{"To/New"}, want: "From/Old", code: mail.Conflict},
	} {
		t.Run(name, func(t *testing.T) {
			x := startExchange(t)
			moved := x.sam.MakePath("From/Old")
			for _, path := range append(c.taken, "To") {
				x.sam.MakePath(path)
			}
			b := x.open(x.sam)
			folders := must(b.Folders(t.Context())).in(t)
			id := func(path string) mail.FolderID {
				return folders[slices.IndexFunc(folders, func(f mail.Folder) bool { return f.Path == path })].ID
			}
			_, err := b.ChangeFolder(t.Context(), mail.FolderChange{ID: id("From/Old"), Parent: id("To"), Name: "New"})
			if got, _ := x.sam.Folder(moved.ID); mail.CodeOf(err) != c.code || got.Path != c.want {
				t.Errorf("it is at %s, with %v", got.Path, err)
			}
		})
	}
}
