package graphfront

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

const maxBatch = 20

type batchItem struct {
	ID, Method, URL string
	Headers         map[string]string
	Body            json.RawMessage
	DependsOn       []string

	call *call
	// refused is why the item cannot be routed.
	refused error
	hasSlot bool
}

func (c *call) batch() reply {
	items, err := c.readBatch()
	if err != nil {
		return c.failure(err)
	}
	for box, starters := range resolveAll(items) {
		// Those that find no free place are throttled.
		taken, release := c.occupy(box, min(len(starters), maxConcurrent))
		defer release()
		for i, item := range starters {
			item.hasSlot = i%maxConcurrent < taken
		}
	}
	time.Sleep(c.options.Latency)
	return c.runBatch(items)
}

// resolveAll routes the items. It gives, by mailbox, those that wait for no other, which run four at a time.
func resolveAll(items []*batchItem) map[*mailstore.Mailbox][]*batchItem {
	starters := map[*mailstore.Mailbox][]*batchItem{}
	for _, item := range items {
		item.refused, item.hasSlot = item.call.resolve(), true
		if item.refused == nil && len(item.DependsOn) == 0 {
			starters[item.call.box] = append(starters[item.call.box], item)
		}
	}
	return starters
}

func (c *call) runBatch(items []*batchItem) reply {
	outer := reply{status: http.StatusOK}
	var responses []object
	failed := map[string]bool{}
	for _, item := range items {
		var answer reply
		switch {
		case slices.ContainsFunc(item.DependsOn, func(id string) bool { return failed[id] }):
			answer = c.failure(refuse(http.StatusFailedDependency, "FailedDependency", "A request that this one depends on failed."))
		case item.refused != nil:
			answer = c.failure(item.refused)
		default:
			answer = item.call.run(item.hasSlot)
		}
		if answer.status == http.StatusTooManyRequests && c.store.On(BatchOuter424) {
			outer.status = http.StatusFailedDependency
		}
		if !outer.lost.Unanswered() {
			outer.lost = answer.lost
		}
		failed[item.ID] = answer.status >= http.StatusBadRequest
		responses = append(responses, batchResponse(item.ID, answer))
	}
	if outer.lost.Unanswered() {
		return reply{lost: outer.lost}
	}
	// Responses come in no promised order.
	slices.Reverse(responses)
	outer.body = object{"responses": responses}
	return outer
}

func batchResponse(id string, answer reply) object {
	headers := map[string]string{}
	response := object{"id": id, "status": answer.status, "headers": headers}
	if answer.body != nil {
		response["body"], headers["Content-Type"] = answer.body, "application/json"
	}
	for name := range answer.header {
		headers[name] = answer.header.Get(name)
	}
	return response
}

func (c *call) readBatch() ([]*batchItem, error) {
	var in struct{ Requests []*batchItem }
	if !c.hasJSON() || json.Unmarshal(c.body, &in) != nil || slices.Contains(in.Requests, nil) {
		return nil, badRequest("Invalid batch payload format.")
	}
	if len(in.Requests) == 0 || len(in.Requests) > maxBatch {
		return nil, badRequest("A batch must hold between 1 and 20 requests.")
	}
	seen := map[string]bool{}
	for _, item := range in.Requests {
		if item.ID == "" || seen[item.ID] || slices.ContainsFunc(item.DependsOn, func(id string) bool { return !seen[id] }) {
			return nil, badRequest("Request ids must be unique in a batch, and dependsOn must name earlier ones.")
		}
		seen[item.ID] = true
		if err := c.prepare(item); err != nil {
			return nil, err
		}
	}
	return in.Requests, nil
}

// prepare makes an item's call. It inherits the token and no other header.
func (c *call) prepare(item *batchItem) error {
	target, err := url.Parse("/v1.0/" + strings.TrimPrefix(item.URL, "/"))
	if err != nil || strings.HasPrefix(item.URL, "http") {
		return badRequest("The url of request '" + item.ID + "' must be relative.")
	}
	inner := &call{
		Server: c.Server, method: strings.ToUpper(item.Method), url: target, header: http.Header{}, origin: c.origin, grant: c.grant,
	}
	for name, value := range item.Headers {
		inner.header.Add(name, value)
	}
	item.call = inner
	if len(item.Body) == 0 || string(item.Body) == "null" {
		return nil
	}
	if inner.header.Get("Content-Type") == "" {
		return badRequest("Write request id '" + item.ID + "' does not contain Content-Type header or body.")
	}
	inner.body = item.Body
	var text string
	if json.Unmarshal(item.Body, &text) == nil {
		if inner.body, err = base64.StdEncoding.DecodeString(text); err != nil {
			return badRequest("The body of request '" + item.ID + "' is neither JSON nor base64.")
		}
	}
	return nil
}
