package mailbox

import (
	"context"
	"net/http"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// UploadResult is the result of request_upload.
type UploadResult struct {
	URL     string `json:"url"`
	ID      string `json:"id"`
	Expires string `json:"expires"`
	Notes
}

// RequestUpload opens a page where the person can drop files.
func (s *Service) RequestUpload(ctx context.Context, _ struct{}) (*UploadResult, error) {
	if callOf(ctx).OneShot {
		return nil, mail.Errorf(mail.Unsupported, "an upload page would end with this command").
			WithHint("Attach the file by its path, or use `m365mail serve`.")
	}
	id := store.NewID(store.UploadID)
	link, err := s.uploads.Open(ctx, id)
	return &UploadResult{URL: link.URL, ID: id, Expires: s.stamp(link.Expires)}, err
}

// UploadPages serves the pages of RequestUpload, for a transport that has an HTTP server of its own.
func (s *Service) UploadPages() http.Handler { return s.uploads }

func isUpload(name string) bool { return isID(name, store.UploadID) }

// embeddedUpload gives the one file that an image in a body can stand for.
func (s *Service) embeddedUpload(id string) (mail.File, error) {
	files, err := s.uploads.Take(tidyID(id))
	if err != nil {
		return mail.File{}, err
	}
	if len(files) > 1 {
		return mail.File{}, mail.Errorf(mail.Ambiguous, "the upload %s has %d files, and an image in the body is one", tidyID(id), len(files)).
			WithHint("Give it in attachments.")
	}
	return files[0], nil
}

// spendUploads deletes the uploads that a draft or a sent mail now holds. After a failure they stay, for the retry.
func (s *Service) spendUploads(args DraftArgs) {
	named := strings.ToLower(strings.Join(args.Attachments, " ") + " " + valueOr(args.Body, ""))
	s.uploads.Spend(func(id string) bool { return strings.Contains(named, id) })
}
