package imapfront

import (
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func (s *session) Store(w *imapserver.FetchWriter, set imap.NumSet, change *imap.StoreFlags, _ *imap.StoreOptions) error {
	if err := s.beginChange(mailstore.OnUpdate); err != nil {
		return err
	}
	keepsKeywords := !s.on(DropsKeywords)
	for _, m := range s.pick(set) {
		updated, err := s.mailbox.Update(m.Number, func(m *mailstore.Message) error {
			if change.Op == imap.StoreFlagsSet {
				for _, flag := range flagsOf(m) {
					setFlag(m, flag, false, keepsKeywords)
				}
			}
			for _, flag := range change.Flags {
				setFlag(m, flag, change.Op != imap.StoreFlagsDel, keepsKeywords)
			}
			return nil
		})
		if err != nil || change.Silent {
			continue
		}
		reply := w.CreateMessage(m.sequence)
		reply.WriteUID(m.uid)
		reply.WriteFlags(flagsOf(updated))
		if err := reply.Close(); err != nil {
			return err
		}
	}
	return nil
}

func flagsOf(m *mailstore.Message) (flags []imap.Flag) {
	for flag, set := range map[imap.Flag]bool{
		imap.FlagSeen: m.Read, imap.FlagAnswered: m.Answered, imap.FlagFlagged: m.Flag == mailstore.Flagged,
		imap.FlagDeleted: m.Deleted, imap.FlagDraft: m.Draft, imap.FlagForwarded: m.Forwarded,
	} {
		if set {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	for _, category := range m.Categories {
		// The store may hold categories that cannot be keywords.
		if !strings.ContainsFunc(category, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`(){%*"\]`, r) }) {
			flags = append(flags, imap.Flag(category))
		}
	}
	return flags
}

func setFlag(m *mailstore.Message, flag imap.Flag, on, keepsKeywords bool) {
	switch strings.ToLower(string(flag)) {
	case `\seen`:
		m.Read = on
	case `\answered`:
		m.Answered = on
	case `\deleted`:
		m.Deleted = on
	case `\draft`:
		m.Draft = on
	case "$forwarded":
		m.Forwarded = on
	case `\flagged`:
		m.SetFlagged(on)
	default:
		m.Categories = slices.DeleteFunc(m.Categories, func(c string) bool { return strings.EqualFold(c, string(flag)) })
		if on && keepsKeywords {
			m.Categories = append(m.Categories, string(flag))
		}
	}
}
