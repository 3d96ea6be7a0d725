package ewsfront

import (
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func meetingAnswers() map[string]mailstore.Response {
	return map[string]mailstore.Response{
		"AcceptItem": mailstore.Accepted, "TentativelyAcceptItem": mailstore.Tentative, "DeclineItem": mailstore.Declined,
	}
}

func isMeetingAction(element string) bool {
	return element == "CancelCalendarItem" || meetingAnswers()[element] != ""
}

// actOnMeeting answers or cancels the calendar item, or the invitation, that a response object refers to.
func (c *call) actOnMeeting(n *node) error {
	i, err := c.reference(n)
	if err != nil {
		return err
	}
	if i.event == nil {
		e, ok := i.box.EventOf(&i.Content)
		if !ok || i.CalendarMethod != "REQUEST" {
			return refuse("ErrorInvalidReferenceItem", "The reference item does not support the requested operation.")
		}
		i.event = &e
	}
	sends := c.op.attr("MessageDisposition") != "SaveOnly"
	switch {
	case n.name != "CancelCalendarItem" && i.event.Cancelled:
		return refuse("ErrorCalendarIsCancelledForAccept", "The meeting has been canceled.")
	case n.name != "CancelCalendarItem":
		return i.box.RespondToEvent(i.event.ID, meetingAnswers()[n.name], bodyHTML(n.child("Body")), sends)
	case len(i.event.Attendees) == 0 || !sends:
		return refuse("ErrorInvalidReferenceItem", "Only a meeting can be canceled, and only by sending the cancellation.")
	}
	return i.box.CancelEvent(i.event.ID, bodyHTML(n.child("NewBodyContent")))
}
