package imapfront

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-message/textproto"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// cachedSection is the part that was last fetched, because large ones are fetched in many pieces.
type cachedSection struct {
	key     string
	content []byte
}

func (s *session) Fetch(w *imapserver.FetchWriter, set imap.NumSet, options *imap.FetchOptions) error {
	if err := s.begin(mailstore.OnRead); err != nil {
		return err
	}
	if len(options.BinarySection)+len(options.BinarySectionSize) > 0 {
		return &imap.Error{Type: imap.StatusResponseTypeBad, Text: "BINARY is not offered"}
	}
	reads := !s.readOnly && slices.ContainsFunc(options.BodySection, func(section *imap.FetchItemBodySection) bool { return !section.Peek })
	for _, m := range s.pick(set) {
		if reads {
			if read, err := s.mailbox.MarkRead(m.Number); err == nil {
				m.Message = read
			}
		}
		reply := w.CreateMessage(m.sequence)
		if err := errors.Join(s.describe(reply, m, options), reply.Close()); err != nil {
			return fmt.Errorf("writing a message: %w", err)
		}
	}
	return nil
}

func (s *session) describe(w *imapserver.FetchResponseWriter, m numbered, options *imap.FetchOptions) error {
	w.WriteUID(m.uid)
	if options.Flags {
		w.WriteFlags(flagsOf(m.Message))
	}
	if options.InternalDate {
		w.WriteInternalDate(m.Received)
	}
	if !options.RFC822Size && !options.Envelope && options.BodyStructure == nil && len(options.BodySection) == 0 {
		return nil
	}
	src := newSource(m.MIME())
	if options.RFC822Size {
		w.WriteRFC822Size(int64(len(src.raw)))
	}
	if options.Envelope {
		header, _ := textproto.ReadHeader(bufio.NewReader(src.parsable())) // Every line is a field.
		w.WriteEnvelope(imapserver.ExtractEnvelope(header))
	}
	if options.BodyStructure != nil {
		w.WriteBodyStructure(filled(imapserver.ExtractBodyStructure(src.parsable())))
	}
	for _, section := range options.BodySection {
		if err := s.writeSection(w, m, src, section); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) writeSection(w *imapserver.FetchResponseWriter, m numbered, src source, section *imap.FetchItemBodySection) error {
	key := fmt.Sprint(m.Number, m.Version, section.Part, section.Specifier, section.HeaderFields, section.HeaderFieldsNot)
	if s.section.key != key {
		s.section = cachedSection{key, src.section(*section)}
	}
	content := s.section.content
	if p := section.Partial; p != nil {
		content = content[min(p.Offset, int64(len(content))):]
		content = content[:min(p.Size, int64(len(content)))]
	}
	literal := w.WriteBodySection(section, int64(len(content)))
	_, err := literal.Write(content)
	return errors.Join(err, literal.Close())
}

// filled gives each multipart without children an empty one, as Dovecot does, because the grammar demands it.
func filled(structure imap.BodyStructure) imap.BodyStructure {
	switch part := structure.(type) {
	case *imap.BodyStructureSinglePart:
		if part.MessageRFC822 != nil {
			filled(part.MessageRFC822.BodyStructure)
		}
	case *imap.BodyStructureMultiPart:
		if len(part.Children) == 0 {
			part.Children = append(part.Children, imapserver.ExtractBodyStructure(strings.NewReader("\r\n")))
		}
		for _, child := range part.Children {
			filled(child)
		}
	}
	return structure
}
