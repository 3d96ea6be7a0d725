package mailbox

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
	"github.com/m365mail/m365mail/internal/tempfile"
)

// mostAttachments bounds the files of one call.
const mostAttachments = 100

// sources turns attachment arguments into files. An upload needs each file's exact size first, so what
// comes from a server is spooled to temporary files, which release removes.
type sources struct {
	service *Service
	account string
	spooled []io.Closer
}

func (src *sources) release() {
	for _, file := range src.spooled {
		file.Close()
	}
}

func (src *sources) keep(file io.Closer) { src.spooled = append(src.spooled, file) }

func (src *sources) files(ctx context.Context, names []string) ([]mail.File, error) {
	if len(names) > mostAttachments {
		return nil, mail.Errorf(mail.TooLarge, "%d attachments were given, and one mail takes %d", len(names), mostAttachments).
			WithHint("Pack them into a zip file, or spread them over several mails.")
	}
	var files []mail.File
	var total int64
	for _, name := range names {
		if isUpload(name) {
			uploaded, err := src.service.uploads.Take(tidyID(name))
			if err != nil {
				return nil, err
			}
			files = append(files, uploaded...)
			continue
		}
		file, err := src.file(ctx, name)
		if err != nil {
			return nil, err
		}
		total += file.Size
		if total > compose.MaxFileSize {
			return nil, mail.Errorf(mail.TooLarge, "the attachments come to more than %d MiB, the most for one mail", compose.MaxFileSize>>20).
				WithHint("Spread them over several mails, or put them in cloud storage and send a link.")
		}
		files = append(files, file)
	}
	return files, nil
}

// file takes a path, a URL, or the id of an attachment, a message or an upload.
func (src *sources) file(ctx context.Context, name string) (mail.File, error) {
	s := src.service
	name = strings.TrimSpace(name)
	switch {
	case namesMessage(name) || store.KindOf(tidyID(name)) == store.AttachmentID:
		p, err := s.part(ctx, name, src.account)
		if err != nil {
			return mail.File{}, err
		}
		return src.spool(ctx, p)
	case isUpload(name):
		return s.embeddedUpload(name)
	case isURL(name):
		options := s.download
		options.Transport, options.AllowHost, options.Keep = s.transport(), s.policy.CheckURLHost, src.keep
		return compose.Download(ctx, name, options)
	}
	file, err := compose.LocalFile(name, s.policy.CheckAttach)
	if err != nil && name != "" && !strings.ContainsAny(name, `/\.`) {
		err = mail.Errorf(mail.NotFound, "%q is neither the id of a message or an attachment, nor a file that may be attached", clip(name, 60)).
			WithHint("Copy the id exactly from an earlier result, or give the file's full path.")
	}
	return file, err
}

func isURL(name string) bool {
	scheme, _, found := strings.Cut(name, "://")
	return found && !strings.ContainsAny(scheme, `/\`) && len(scheme) > 1 && !strings.EqualFold(scheme, "file")
}

func (src *sources) spool(ctx context.Context, p part) (mail.File, error) {
	content, err := p.open(ctx)
	if err != nil {
		return mail.File{}, err
	}
	defer content.Close()
	spooled, err := tempfile.Spool(io.LimitReader(content, compose.MaxFileSize+1))
	if err != nil {
		return mail.File{}, err
	}
	src.keep(spooled)
	if spooled.Size > compose.MaxFileSize {
		return mail.File{}, mail.Errorf(mail.TooLarge, "%q is over %d MiB, the most that can be attached", field(p.Name), compose.MaxFileSize>>20)
	}
	name := p.fileName()
	return mail.File{Name: name, Type: cmp.Or(p.Type, compose.TypeOf(name)), Size: spooled.Size, Open: spooled.Open}, nil
}
