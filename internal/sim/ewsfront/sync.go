package ewsfront

import (
	"encoding/binary"
	"slices"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

const maxSyncChanges = 512

// syncState is what a SyncState stands for.
type syncState struct {
	Folder, Epoch uint64
	// Known is the version at which the client last had the whole folder, and Reached where its paging has got to.
	Known, Reached uint64
}

func (c *call) syncFolderItems() (*node, error) {
	limit := toInt(c.op.value("MaxChangesReturned"))
	if limit < 1 || limit > maxSyncChanges {
		return nil, refuse("ErrorSchemaValidation", "MaxChangesReturned must be from 1 to %d.", maxSyncChanges)
	}
	return c.once(func() ([]*node, error) {
		f, err := c.folder(c.op.child("SyncFolderId").first())
		if err != nil {
			return nil, err
		}
		s, err := c.shape(c.op.child("ItemShape"))
		if err != nil {
			return nil, err
		}
		state, err := readSyncState(c.op.value("SyncState"), f)
		if err != nil {
			return nil, err
		}

		changes, version := f.box.Changes(f.ID, state.Reached)
		changes = slices.DeleteFunc(changes, func(change mailstore.Change) bool {
			return change.Message == nil && change.Removal.Placement > state.Reached // It came and went unseen.
		})
		last := len(changes) <= limit
		changes = changes[:min(len(changes), limit)]
		nodes := each(changes, func(change mailstore.Change) *node {
			switch m := change.Message; {
			case m == nil:
				gone := item{box: f.box, Message: &mailstore.Message{Placement: change.Removal.Placement}}
				return el("t:Delete", el("t:ItemId", attr{"Id", gone.id()}))
			case m.Placement > state.Known:
				return el("t:Create", c.itemNode(item{box: f.box, Message: m}, s))
			default:
				return el("t:Update", c.itemNode(item{box: f.box, Message: m}, s))
			}
		})
		if last {
			state.Known, state.Reached = version, version
		} else {
			state.Reached = changes[limit-1].Version
		}
		encoded, err := binary.Append(nil, binary.BigEndian, state)
		return []*node{el("m:SyncState", encoded), el("m:IncludesLastItemInRange", last), el("m:Changes", nodes)}, err
	})
}

func readSyncState(text string, f folder) (syncState, error) {
	fresh := syncState{Folder: uint64(f.ID), Epoch: f.box.SyncEpoch()}
	if text == "" {
		return fresh, nil
	}
	var state syncState
	_, err := binary.Decode(toBytes(text), binary.BigEndian, &state)
	if err != nil || state.Folder != fresh.Folder || state.Epoch != fresh.Epoch {
		return state, refuse("ErrorInvalidSyncStateData", "Synchronization state data is corrupt or otherwise invalid.")
	}
	return state, nil
}
