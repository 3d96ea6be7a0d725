package mailbox

import (
	"context"
	"slices"

	"github.com/m365mail/m365mail/internal/compose"
	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/outbox"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/store"
)

// Responses are the answers that respond_to_event takes.
var Responses = []string{string(mail.Accept), string(mail.Tentative), string(mail.Decline)}

// RespondArgs are the arguments of respond_to_event. Account is for an ID that is a <Message-ID>.
type RespondArgs struct {
	ID       string `json:"id"`
	Response string `json:"response"`
	Comment  string `json:"comment"`
	Account  string `json:"account"`
}

// RespondToEvent answers an invitation, given as its mail or its event. An answer that stands is not sent again.
func (s *Service) RespondToEvent(ctx context.Context, args RespondArgs) (*NoticeResult, error) {
	b, id, load, err := s.resolveInvitation(ctx, args.ID, args.Account)
	if err != nil {
		return nil, err
	}
	if err := s.mayWrite(ctx, policy.ModeSend, b); err != nil {
		return nil, err
	}
	if !slices.Contains(Responses, args.Response) {
		return nil, mail.Errorf(mail.InvalidArgument, "%q is not a response", clip(args.Response, 40)).WithHint("Use accept, tentative or decline.")
	}
	response := mail.Response(args.Response)
	comment, err := compose.Body(args.Comment, "text")
	if err != nil {
		return nil, err
	}

	result, _, err := s.notify(ctx, b, outbox.Notice{
		Fingerprint: store.Digest(id, response, comment.Text), Guard: store.Digest(id, response),
		Plan: func(ctx context.Context, tried bool) (outbox.NoticePlan, error) {
			e, err := load(ctx)
			switch {
			// Declining takes the event off the calendar.
			case tried && response == mail.Decline && mail.CodeOf(err) == mail.NotFound:
				return outbox.NoticePlan{Happened: true}, nil
			case err != nil:
				return outbox.NoticePlan{}, err
			case e.Organizing:
				return outbox.NoticePlan{}, mail.Errorf(mail.InvalidArgument, "this is the person's own event, so there is no one to answer").
					WithHint("save_event changes it, and cancel_event cancels it.")
			case e.Cancelled:
				return outbox.NoticePlan{}, mail.Errorf(mail.InvalidArgument, "the organiser has cancelled this event")
			}
			out := b.aboutEvent(`the answer "`+args.Response+`" to this invitation`, e, []mail.Address{e.Organizer}, mail.Body{Text: comment.Text})
			plan := planNotice(out, false, func(ctx context.Context, c mail.Calendar) (mail.Ref, error) {
				return e.Ref, c.Respond(ctx, e.Ref, response, comment.Text)
			})
			// The subject is a stranger's, and may be that of mail which is withheld later.
			plan.Happened, plan.Summary = e.Response == response, args.Response+": the meeting of "+b.describeEvent(e).Start
			return plan, nil
		},
	})
	return &result, err
}

// resolveInvitation reads the id of an event or of an invitation, and gives its short id and the way to its event.
func (s *Service) resolveInvitation(ctx context.Context, id, account string) (*box, string, func(context.Context) (mail.Event, error), error) {
	if store.KindOf(tidyID(id)) == store.EventID {
		b, ref, err := s.resolveEvent(id)
		return b, tidyID(id), func(ctx context.Context) (mail.Event, error) { return b.event(ctx, ref, s.config.Zone) }, err
	}
	t, err := s.resolve(ctx, id, account)
	return t.box, t.ID, func(ctx context.Context) (mail.Event, error) {
		calendar, err := t.box.calendar(ctx)
		if err != nil {
			return mail.Event{}, err
		}
		// Loading it is what keeps a withheld invitation withheld.
		invitation, err := s.loadOne(ctx, t.ID, "", mail.DetailEnvelope)
		if err != nil {
			return mail.Event{}, err
		}
		ref, err := calendar.InvitedTo(ctx, invitation.Ref)
		if err != nil {
			return mail.Event{}, err
		}
		return t.box.event(ctx, ref, s.config.Zone)
	}, err
}

// CancelEventArgs are the arguments of cancel_event.
type CancelEventArgs struct {
	ID      string `json:"id"`
	Comment string `json:"comment"`
}

// CancelEvent takes one of the owner's events, or one occurrence, off the calendar and tells its attendees.
func (s *Service) CancelEvent(ctx context.Context, args CancelEventArgs) (*NoticeResult, error) {
	b, ref, err := s.resolveEvent(args.ID)
	if err != nil {
		return nil, err
	}
	if err := s.mayWrite(ctx, policy.ModeSend, b); err != nil {
		return nil, err
	}
	comment, err := compose.Body(args.Comment, "text")
	if err != nil {
		return nil, err
	}

	result, _, err := s.notify(ctx, b, outbox.Notice{
		Fingerprint: store.Digest(ref, comment.Text), Guard: string(ref),
		Plan: func(ctx context.Context, tried bool) (outbox.NoticePlan, error) {
			e, err := b.event(ctx, ref, s.config.Zone)
			switch {
			case tried && mail.CodeOf(err) == mail.NotFound:
				return outbox.NoticePlan{Happened: true}, nil
			case err != nil:
				return outbox.NoticePlan{}, err
			case !e.Organizing:
				return outbox.NoticePlan{}, errNotOrganizer
			}
			out := b.aboutEvent("the cancellation of this meeting", e, invitees(e), mail.Body{Text: comment.Text})
			plan := planNotice(out, false, func(ctx context.Context, c mail.Calendar) (mail.Ref, error) {
				return ref, c.CancelEvent(ctx, ref, comment.Text)
			})
			plan.Happened, plan.Summary = e.Cancelled, "cancelled event: "+b.summarizeEvent(e)
			return plan, nil
		},
	})
	return &result, err
}
