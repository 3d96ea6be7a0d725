package mailbox

import (
	"context"
	"crypto/sha256"
	"io"
	"slices"

	"github.com/m365mail/m365mail/internal/mail"
)

// notYetAttached drops the files that a draft has already, by name and content, and keeps. An edit that
// failed part-way can then be repeated without attaching anything twice.
func notYetAttached(ctx context.Context, files []mail.File, draft item, removed []string) (missing []mail.File, _ error) {
	for _, file := range files {
		attached := false
		for _, a := range draft.Attachments {
			if attached || a.Name != file.Name || a.Inline || a.Kind == mail.AttachedLink || slices.Contains(removed, a.ID) {
				continue
			}
			theirs, err := checksum(ctx, part{Attachment: a, of: draft}.open)
			if err != nil {
				return nil, err
			}
			ours, err := checksum(ctx, file.Open)
			if err != nil {
				return nil, err
			}
			attached = ours == theirs
		}
		if !attached {
			missing = append(missing, file)
		}
	}
	return missing, nil
}

func checksum(ctx context.Context, open func(context.Context) (io.ReadCloser, error)) (string, error) {
	content, err := open(ctx)
	if err != nil {
		return "", err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return string(hash.Sum(nil)), err
}
