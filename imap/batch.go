package imap

import (
	goimap "github.com/emersion/go-imap/v2"

	"github.com/m365mail/m365mail/internal/mail"
)

// batchSize is how many messages one step of a batch handles, and so how many an interruption can leave in doubt.
const batchSize = 100

// batch is some of a caller's refs, all in one folder.
type batch struct {
	uidSpace
	uids []goimap.UID
	// positions says where each of uids stands in the caller's list.
	positions []int
}

// batches sorts refs by folder. One that cannot be read gets its error in results.
func batches[T any](refs []mail.Ref, results []mail.Result[T]) []*batch {
	var all []*batch
	filling := map[uidSpace]*batch{}
	for i, ref := range refs {
		at, err := parseRef(ref)
		if err != nil {
			results[i].Err = err
			continue
		}
		group := filling[at.uidSpace]
		if group == nil || len(group.uids) == batchSize {
			group = &batch{uidSpace: at.uidSpace}
			filling[at.uidSpace], all = group, append(all, group)
		}
		group.uids, group.positions = append(group.uids, at.uid), append(group.positions, i)
	}
	return all
}

// outcomes is what became of each message in a batch.
type outcomes[T any] map[goimap.UID]mail.Result[T]

// report puts a batch's outcomes in results. A message without one gets err, or else is gone.
func (o outcomes[T]) report(group *batch, err error, results []mail.Result[T]) {
	if err == nil {
		err = messageGone()
	}
	for i, uid := range group.uids {
		outcome, ok := o[uid]
		if !ok {
			outcome.Err = err
		}
		results[group.positions[i]] = outcome
	}
}
