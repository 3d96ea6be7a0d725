package ewsfront

import (
	"errors"
	"fmt"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// refusal is an EWS error: a SOAP fault if an operation returns it, and one item's outcome inside [call.forEach].
type refusal struct {
	code, text string
	// details is the content of MessageXml.
	details []*node
	// warning marks an outcome that comes with a payload.
	warning bool
}

func (r *refusal) Error() string { return r.code + ": " + r.text }

func refuse(code, format string, args ...any) *refusal {
	return &refusal{code: code, text: fmt.Sprintf(format, args...)}
}

func schemaViolation(cause error) error {
	r := refuse("ErrorSchemaValidation", "The request failed schema validation: %v.", cause)
	r.details = []*node{el("t:LineNumber", 1), el("t:LinePosition", 1), el("t:Violation", cause.Error())}
	return r
}

// asRefusal gives the store's errors Exchange's codes.
func asRefusal(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	for cause, code := range map[error]string{
		mailstore.ErrNotFound:          "ErrorItemNotFound",
		mailstore.ErrSubmitted:         "ErrorItemNotFound",
		mailstore.ErrExists:            "ErrorFolderExists",
		mailstore.ErrProtectedFolder:   "ErrorMoveCopyFailed",
		mailstore.ErrNotDraft:          "ErrorInvalidItemForOperationSendItem",
		mailstore.ErrNoRecipients:      "ErrorInvalidRecipients",
		mailstore.ErrInvalidRecipient:  "ErrorInvalidRecipients",
		mailstore.ErrTooManyRecipients: "ErrorInvalidRecipients",
		mailstore.ErrTooLarge:          "ErrorMessageSizeExceeded",
		mailstore.ErrSendAsDenied:      "ErrorSendAsDenied",
		mailstore.ErrNotOrganizer:      "ErrorCalendarIsNotOrganizer",
		mailstore.ErrOrganizer:         "ErrorCalendarIsOrganizerForAccept",
	} {
		if errors.Is(err, cause) {
			return refuse(code, "The operation failed: %v.", err)
		}
	}
	return refuse("ErrorInternalServerError", "An internal server error occurred: %v.", err)
}

// forEach answers with one response message for each input.
func (c *call) forEach(inputs []*node, serve func(input *node) ([]*node, error)) (*node, error) {
	messages := make([]*node, len(inputs))
	for i, input := range inputs {
		var payload []*node
		var err error
		switch {
		case c.busy == nil:
			payload, err = serve(input)
		case i == 0:
			err = c.busy
		default:
			err = &refusal{code: "ErrorBatchProcessingStopped", text: "Item was not processed as a result of a previous error.", warning: true}
		}
		if c.busy != nil || err != nil && !asRefusal(err).warning {
			payload = c.emptyPayload()
		}
		messages[i] = outcome("m:"+c.name()+"ResponseMessage", err, payload...)
	}
	return el("m:"+c.name()+"Response", el("m:ResponseMessages", messages)), nil
}

// once is forEach for an operation that has one input.
func (c *call) once(serve func() ([]*node, error)) (*node, error) {
	return c.forEach([]*node{c.op}, func(*node) ([]*node, error) { return serve() })
}

// emptyPayload is what the schema demands even of a response message that failed.
func (c *call) emptyPayload() []*node {
	switch c.op.name {
	case "GetItem", "CreateItem", "UpdateItem", "MoveItem", "CopyItem":
		return noItems()
	case "CreateAttachment", "GetAttachment":
		return []*node{el("m:Attachments")}
	}
	return nil
}

func outcome(name string, err error, payload ...*node) *node {
	if err == nil {
		return el(name, attr{"ResponseClass", "Success"}, el("m:ResponseCode", "NoError"), payload)
	}
	r, class := asRefusal(err), "Warning"
	if !r.warning {
		class = "Error"
	}
	return el(name, attr{"ResponseClass", class}, el("m:MessageText", r.text), el("m:ResponseCode", r.code),
		el("m:DescriptiveLinkKey", 0), optional("m:MessageXml", r.details), payload)
}
