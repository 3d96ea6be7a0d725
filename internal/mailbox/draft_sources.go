package mailbox

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/store"
)

// mostAttachments bounds the files of one call.
const mostAttachments = 100

// sources turns attachment arguments into files. An upload needs each file's exact size first, so what
// comes from a server is spooled to a private temporary folder, which release removes.
type sources struct {
	service *Service
	account string
	dir     string
}

func (src *sources) release() {
	if src.dir != "" {
		_ = os.RemoveAll(src.dir)
	}
}

func (src *sources) spoolDir() (_ string, err error) {
	if src.dir == "" {
		src.dir, err = os.MkdirTemp("", "m365mail-")
	}
	return src.dir, err
}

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
		if total += file.Size; total > compose.MaxFileSize {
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
		dir, err := src.spoolDir()
		if err != nil {
			return mail.File{}, err
		}
		options := s.download
		options.Transport, options.AllowHost, options.Dir = s.transport(), s.policy.CheckURLHost, dir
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
	dir, err := src.spoolDir()
	if err != nil {
		return mail.File{}, err
	}
	spooled, err := os.CreateTemp(dir, "")
	if err != nil {
		return mail.File{}, err
	}
	size, err := io.Copy(spooled, io.LimitReader(content, compose.MaxFileSize+1))
	if err = cmp.Or(err, spooled.Close()); err == nil && size > compose.MaxFileSize {
		err = mail.Errorf(mail.TooLarge, "%q is over %d MiB, the most that can be attached", field(p.Name), compose.MaxFileSize>>20)
	}
	name := p.fileName()
	return mail.File{
		Name: name, Type: cmp.Or(p.Type, compose.TypeOf(name)), Size: size,
		Open: func(context.Context) (io.ReadCloser, error) { return os.Open(spooled.Name()) },
	}, err
}

// withProgress makes the reading of files report the call's progress, in bytes.
func withProgress(c *call, files []mail.File) []mail.File {
	var total int64
	reporting := make([]mail.File, len(files))
	for i, file := range files {
		before := total
		total += file.Size
		reporting[i] = file
		reporting[i].Open = func(ctx context.Context) (io.ReadCloser, error) {
			content, err := file.Open(ctx)
			if err != nil {
				return nil, err
			}
			return &countingReader{content, before, func(read int64) { c.progress(int(read), int(total)) }}, nil
		}
	}
	return reporting
}

type countingReader struct {
	io.ReadCloser
	read   int64
	report func(read int64)
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.read += int64(n)
	r.report(r.read)
	return n, err
}

// sourceIdentity names a source without reading it, in a way that is the same for the same mail on another computer.
func (s *Service) sourceIdentity(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case namesMessage(name):
		return s.messageIdentity(name)
	case store.KindOf(tidyID(name)) == store.AttachmentID:
		attachment, err := s.attachmentName(name)
		if err != nil {
			return "", err
		}
		owner, err := s.messageIdentity(attachment.Owner)
		return owner + attachment.Name, err
	case isUpload(name):
		return tidyID(name), nil
	case isURL(name):
		return name, nil
	}
	return filepath.Clean(name), nil
}

// messageIdentity is a message's Message-ID, or its short id if it has none.
func (s *Service) messageIdentity(id string) (string, error) {
	if id == "" || isMessageID(id) {
		return strings.TrimSpace(id), nil
	}
	stored, err := store.Get(s.store, (*store.Tx).Message, tidyID(id))
	if err == nil && stored.ID == "" {
		err = unknownID("a message", id)
	}
	return cmp.Or(stored.MessageID, stored.ID), err
}
