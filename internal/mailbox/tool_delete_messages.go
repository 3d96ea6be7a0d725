package mailbox

import (
	"context"

	"github.com/m365mail/m365mail/internal/mail"
)

// DeleteMessages moves messages to Trash.
func (s *Service) DeleteMessages(ctx context.Context, args Selection) (*FilingResult, error) {
	f := s.moving(MoveArgs{Folder: string(mail.RoleTrash)})
	f.summary = func(messages string) string { return "moved " + messages + " to Trash" }
	return s.file(ctx, args, f)
}
