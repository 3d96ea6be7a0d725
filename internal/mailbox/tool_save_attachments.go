package mailbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/savefile"
	"github.com/m365mail/m365mail/internal/store"
)

// mostSaves keeps the list of saved files within one result.
const mostSaves = 50

// SaveAttachmentsArgs are the arguments of save_attachments.
type SaveAttachmentsArgs struct {
	IDs []string `json:"ids"`
	Dir string   `json:"dir"`
}

// SavedResult is the result of save_attachments.
type SavedResult struct {
	Files []SavedFile `json:"files"`
	Failures
	Notes
}

// SavedFile is an attachment or message on disk.
type SavedFile struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
	Size int64  `json:"size"`
}

// SaveAttachments streams attachments, and whole messages, to new files.
func (s *Service) SaveAttachments(ctx context.Context, args SaveAttachmentsArgs) (*SavedResult, error) {
	ids, err := checkIDs(args.IDs, mostSaves)
	if err != nil {
		return nil, err
	}
	dir, err := savefile.Resolve(cmp.Or(args.Dir, s.config.DownloadDir), s.config.DownloadDir)
	if err != nil {
		return nil, err
	}
	if err := s.policy.CheckSave(dir); err != nil {
		return nil, err
	}
	return carryOn(ctx, s.jobs, store.Digest("save_attachments", ids, dir), func(ctx context.Context) (*SavedResult, error) {
		result := &SavedResult{}
		var parts []part
		in := intent{action: store.NewID(store.ActionID), needs: policy.ModeRead}
		for _, id := range ids {
			p, err := s.part(ctx, id, "")
			if err != nil {
				result.fail(id, err)
				continue
			}
			if parts, in.count = append(parts, p), in.count+1; !slices.Contains(in.boxes, p.of.box) {
				in.boxes = append(in.boxes, p.of.box)
			}
		}
		if len(parts) == 0 {
			return nil, result.conclude(0, &result.Notes)
		}
		return result, s.write(ctx, in, func(permit) (store.Status, error) {
			for i, p := range parts {
				callOf(ctx).progress(i, len(parts))
				if err := save(ctx, p, dir, result); err != nil {
					result.fail(p.id, err)
				}
			}
			if len(result.Files) > 0 {
				s.logAction(ctx, in, fmt.Sprintf("saved %s in %s", plural(len(result.Files), "file"), dir), &result.Notes)
			}
			return store.Done, result.conclude(len(result.Files), &result.Notes)
		})
	})
}

func save(ctx context.Context, p part, dir string, result *SavedResult) error {
	content, err := p.open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := savefile.Save(dir, p.fileName(), content)
	if err != nil {
		return err
	}
	if file.MarkErr != nil {
		result.warn("%s could not be marked as downloaded: %v", file.Name, file.MarkErr)
	}
	result.Files = append(result.Files, SavedFile{ID: p.id, Path: file.Path, Name: file.Name, Type: field(p.Type), Size: file.Size})
	return nil
}
