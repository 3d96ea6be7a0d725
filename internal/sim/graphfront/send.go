package graphfront

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func sendResponse(verb mailstore.Verb) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		m, err := c.response(verb, true)
		if err != nil {
			return reply{}, err
		}
		return c.sendUnsaved(m, true)
	}
}

func (c *call) sendMail() (reply, error) {
	var in struct {
		Message         messageInput
		SaveToSentItems *bool
	}
	var err error
	m := mailstore.Message{Draft: true}
	if c.hasMIME() {
		m, err = c.readMIME()
	} else {
		err = cmp.Or(c.decodeAction("user", &in), in.Message.apply(&m))
	}
	if err != nil {
		return reply{}, err
	}
	// Only a saved draft can be counted on to wait (openonion/connectonion#183).
	delete(m.Properties, mailstore.DeferredSendTime)
	return c.sendUnsaved(m, in.SaveToSentItems == nil || *in.SaveToSentItems)
}

func (c *call) sendUnsaved(m mailstore.Message, keepCopy bool) (reply, error) {
	if err := c.checkFrom(&m); err != nil {
		return reply{}, err
	}
	return c.accepted(c.box.Send(m, mailstore.SendOptions{By: c.actor(), NoCopy: !keepCopy}))
}

// checkFrom demands the scope for another's address. The store checks Exchange's own right.
func (c *call) checkFrom(m *mailstore.Message) error {
	if m.From.Address != "" && !c.actor().Owns(m.From.Address) && !c.grant.App && !c.grant.Has("Mail.Send.Shared") {
		return mailstore.ErrSendAsDenied
	}
	return nil
}

func (c *call) accepted(err error) (reply, error) {
	answer := reply{status: http.StatusAccepted}
	if c.store.On(AcceptedRetryAfter) {
		answer.header = http.Header{"Retry-After": {"1"}}
	}
	return answer, err
}

func (c *call) sendDraft() (reply, error) {
	m, err := c.message()
	if err != nil {
		return reply{}, err
	}
	if err := c.checkFrom(m); err != nil {
		return reply{}, err
	}
	err = c.box.SendDraft(m.Number, mailstore.SendOptions{By: c.actor()})
	switch {
	case !errors.Is(err, mailstore.ErrNotDraft) && !errors.Is(err, mailstore.ErrSubmitted):
		return c.accepted(err)
	case c.store.On(ResendDelivers):
		c.actor().TransmitAgain(m)
		return c.accepted(nil)
	case c.store.On(ResendRefused):
		return reply{}, invalid("ErrorInvalidOperation", "The message has already been sent.")
	}
	return reply{}, mailstore.ErrNotFound
}
