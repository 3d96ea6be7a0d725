package outbox

import (
	"context"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/state"
)

var reworded = letter{key: "k", body: "We agree"}

// replacesHeld holds a mail and then its rewording, and gives the first action. Their drafts are "1" and "2".
func (d *desk) replacesHeld() string {
	first := d.holds(letter{key: "k"})
	d.pass(time.Second)
	d.holds(reworded)
	return first
}

func TestAWordingThatReachesSentWhileItsReplacementIsJudgedHoldsThatBack(t *testing.T) {
	d := newDesk(t)
	first := d.holds(letter{key: "k"})
	r := d.request(reworded)
	r.Guard = meanwhile{d, func() { d.deliver("1") }}
	_, err := d.Send(t.Context(), r)
	d.same(d.wantCode(err, mail.PossibleDuplicate), first)
	d.want(1, 0)
}

// Over IMAP an edit makes a new message, so it can outlive the draft that a mail program was just sending.
func TestAnEditOfADraftThatWasBeingSentDoesNotLeave(t *testing.T) {
	d := newDesk(t)
	first := d.replacesHeld()
	edit, err := d.db.SendByKey(t.Context(), self, "key:k")
	d.wantCode(err, "")
	edit.Original = "1"
	d.wantCode(d.save(t.Context(), &edit), "")
	d.deliver("1")
	d.same(d.refuses(reworded, mail.PossibleDuplicate), first)
	d.want(1, 1)
}

func TestAKeyConflictNamesTheWordingThatThePersonSent(t *testing.T) {
	d := newDesk(t)
	first := d.replacesHeld()
	d.deliver("1")
	d.same(d.refuses(letter{key: "k", body: "Fine"}, mail.KeyConflict), first)
	d.want(1, 1)
}

func TestAYesToAReplacedWordingThatThePersonSentGivesItsReceipt(t *testing.T) {
	d := newDesk(t)
	yes := d.request(letter{key: "k"})
	yes.Resumes = d.replacesHeld()
	_, err := d.Send(t.Context(), yes)
	d.wantCode(err, mail.Conflict)
	d.deliver("1")
	if got, err := d.Send(t.Context(), yes); err != nil || got.Status != state.Sent || got.ID != yes.Resumes {
		t.Errorf("got %+v (%v)", got, err)
	}
	d.want(1, 1)
}

// sentMeanwhile is an edit that finds its draft gone.
type sentMeanwhile struct{ *desk }

func (s sentMeanwhile) Compose(context.Context) (Composed, error) {
	s.deliver("1")
	return nil, mail.Errorf(mail.NotFound, "no such message")
}

func TestAnEditOfADraftThatThePersonHasJustSentNamesThatSend(t *testing.T) {
	d := newDesk(t)
	first := d.holds(letter{key: "k"})
	ids, err := d.db.Identify(t.Context(), state.Message{Mailbox: self, Ref: "1"})
	d.wantCode(err, "")
	r := d.request(reworded)
	r.DraftID, r.Drafter = ids[0], sentMeanwhile{d}
	_, err = d.Send(t.Context(), r)
	d.same(d.wantCode(err, mail.KeyConflict), first)
	d.want(1, 0)
}

func TestACopyThatCouldNotBeRecordedIsStillClearedAway(t *testing.T) {
	d := newDesk(t)
	d.outlastsUpload(letter{})
	d.change("1", func(m *mail.Message) { m.Ref = "copy" })
	d.sends(letter{body: "We agree"}, state.Sent)
	d.want(1, 0)
}

// wantReplaced gives a late yes to the first wording, which must not be called sent.
func (d *desk) wantReplaced(first string) {
	d.t.Helper()
	yes := d.request(letter{key: "k"})
	yes.Resumes = first
	_, err := d.Send(d.t.Context(), yes)
	d.wantCode(err, mail.Conflict)
}

func TestACopyForOtherPeopleProvesNothing(t *testing.T) {
	d := newDesk(t)
	first := d.replacesHeld()
	marker := d.all()[0].Marker
	d.change("2", func(m *mail.Message) { m.Marker, m.Bcc = marker, []mail.Address{{Email: "kim@fabrikam.example"}} })
	d.deliver("2")
	d.wantReplaced(first)
}

func TestAnUnmarkedCopyInOtherWordsProvesNothing(t *testing.T) {
	d := newDesk(t)
	first := d.replacesHeld()
	s, err := d.db.Send(t.Context(), first)
	d.wantCode(err, "")
	s.MessageID = "<a@contoso.example>"
	d.wantCode(d.save(t.Context(), &s), "")
	d.change("2", func(m *mail.Message) { m.Marker, m.MessageID = mail.Marker{}, s.MessageID })
	d.deliver("2")
	d.wantReplaced(first)
}

func TestAnotherSubjectDoesNotLeaveUnderAKeyThatThePersonHasJustUsed(t *testing.T) {
	d := newDesk(t)
	first := d.holds(letter{key: "k"})
	r := d.request(letter{key: "k", subject: "New price"})
	r.Guard = meanwhile{d, func() { d.deliver("1") }}
	_, err := d.Send(t.Context(), r)
	d.same(d.wantCode(err, mail.KeyConflict), first)
	d.want(1, 0)
}

func TestARevivedWordingWaitsForItsHeldReplacement(t *testing.T) {
	d := newDesk(t)
	d.holds(letter{key: "first"})
	d.pass(time.Second)
	second := d.holds(reworded)
	d.deliver("2")
	d.same(d.refuses(letter{key: "first"}, mail.PossibleDuplicate), second)
	d.want(1, 1)
}

func TestMailThatWasHeldOverAWeekendIsWatchedOnceItIsReplaced(t *testing.T) {
	d := newDesk(t)
	first := d.holds(letter{})
	d.pass(72 * time.Hour)
	r := d.request(letter{body: "We agree"})
	r.Guard = meanwhile{d, func() { d.deliver("1") }}
	_, err := d.Send(t.Context(), r)
	d.same(d.wantCode(err, mail.PossibleDuplicate), first)
	d.want(1, 0)
}

func TestNoOneIsAskedAboutARewordingOnceTheFirstWordingIsKnownToHaveLeft(t *testing.T) {
	d := newDesk(t)
	yes := d.request(letter{key: "first"})
	yes.Resumes = d.holds(letter{key: "first"})
	d.pass(time.Second)
	d.holds(reworded)
	d.deliver("1")
	_, err := d.Send(t.Context(), yes)
	d.wantCode(err, "")
	for range 2 { // The second finds the rewording failed, and its draft still there.
		r := d.request(reworded)
		r.Guard = meanwhile{d, func() { t.Error("the guard was asked") }}
		_, err = d.Send(t.Context(), r)
		d.same(d.wantCode(err, mail.PossibleDuplicate), yes.Resumes)
	}
	d.want(1, 1)
}
