package graph

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/microsoft/outlook"
)

const (
	batchPath = "/$batch"
	// maxBatch is from Microsoft's page "Combine multiple HTTP requests using JSON batching".
	maxBatch = 20
)

type batchItem struct {
	ID      string            `json:"id"`
	Method  string            `json:"method,omitempty"`
	URL     string            `json:"url,omitempty"`
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
	// DependsOn holds the ids of items that must succeed first.
	DependsOn []string `json:"dependsOn,omitempty"`
}

type batchBody struct {
	Requests  []batchItem `json:"requests,omitempty"`
	Responses []batchItem `json:"responses,omitempty"`
}

// batch makes independent requests, and gives read the answer to each as it comes. Once the server cannot be
// reached, or asks for a longer wait than the context allows, the rest fail without being made.
func (c *client) batch(ctx context.Context, requests []request, read func(i int, a answer)) {
	var stopped error
	for start := 0; start < len(requests); start += maxBatch {
		group := requests[start:min(start+maxBatch, len(requests))]
		answers := mail.Failed[[]byte](len(group), stopped)
		if stopped == nil {
			stopped = c.callGroup(ctx, group, answers)
		}
		for i, a := range answers {
			read(start+i, a)
		}
	}
}

// callAll is batch for answers that are small enough to hold at once.
func (c *client) callAll(ctx context.Context, requests ...request) []answer {
	answers := make([]answer, len(requests))
	c.batch(ctx, requests, func(i int, a answer) { answers[i] = a })
	return answers
}

// callGroup fills in the answers to one batch, repeating the items that may be. An error means: make no more.
func (c *client) callGroup(ctx context.Context, group []request, answers []answer) error {
	if len(group) == 1 {
		answers[0] = c.call(ctx, group[0])
		return nil
	}
	var pending []int
	for i, r := range group {
		answers[i].Err = r.err
		if r.err == nil {
			pending = append(pending, i)
		}
	}
	var backoff outlook.Backoff
	for len(pending) > 0 {
		if err := c.postBatch(ctx, group, pending, answers); err != nil {
			for _, i := range pending {
				answers[i].Err = err
			}
			return err
		}
		asked := len(pending)
		pending = slices.DeleteFunc(pending, func(i int) bool {
			return answers[i].Err == nil || !mayRepeat(group[i].effect, answers[i].Err)
		})
		if len(pending) < asked {
			backoff.Progressed()
		}
		if len(pending) == 0 {
			break
		}
		if slowest := longestWait(answers, pending); !c.waitOut(ctx, &backoff, slowest) {
			return onlyThrottling(slowest)
		}
	}
	return c.checkBatchAccess(ctx, group, answers)
}

// longestWait gives the failure, among the pending answers, that asks for the longest pause.
func longestWait(answers []answer, pending []int) error {
	slowest := slices.MaxFunc(pending, func(a, b int) int {
		return cmp.Compare(mail.AsError(answers[a].Err).RetryAfter, mail.AsError(answers[b].Err).RetryAfter)
	})
	return answers[slowest].Err
}

// onlyThrottling keeps the one failure of an item that holds for later batches too.
func onlyThrottling(err error) error {
	if mail.CodeOf(err) != mail.Throttled {
		return nil
	}
	return err
}

func (c *client) postBatch(ctx context.Context, group []request, pending []int, answers []answer) error {
	// The server runs up to four items at once, and each counts against the mailbox's limit.
	outer := request{method: http.MethodPost, url: batchPath, slots: min(len(pending), maxConcurrent),
		header: map[string]string{"Content-Type": "application/json"}}
	var body batchBody
	for _, i := range pending {
		r := group[i]
		headers := map[string]string{"Prefer": r.preferences()}
		maps.Copy(headers, r.header)
		item := batchItem{ID: strconv.Itoa(i), Method: r.method, URL: r.url, Headers: headers, Body: r.body}
		if r.afterPrevious && slices.Contains(pending, i-1) {
			item.DependsOn = []string{strconv.Itoa(i - 1)}
		}
		body.Requests = append(body.Requests, item)
		outer.effect = max(outer.effect, r.effect)
	}
	if !slices.ContainsFunc(body.Requests[1:], func(item batchItem) bool { return item.DependsOn == nil }) {
		outer.slots = 1
	}
	// Escaping a mail's tags can double its size, and a request has at most 4 MB.
	var encoded bytes.Buffer
	writer := json.NewEncoder(&encoded)
	writer.SetEscapeHTML(false)
	outer.err = writer.Encode(body)
	outer.body = encoded.Bytes()

	whole, release := c.callBriefly(ctx, outer)
	defer release()
	if whole.Err != nil {
		return whole.Err
	}
	if err := unmarshalLarge(whole.Value, &body); err != nil {
		return unreadable(err)
	}
	for _, i := range pending {
		answers[i] = itemAnswer(body.Responses, strconv.Itoa(i))
		c.throttle.Note(answers[i].Err)
	}
	for _, i := range pending {
		if refusalIn(answers[i].Err).claims != "" {
			// Made alone, the request gets a token that meets the challenge.
			answers[i] = c.call(ctx, group[i])
		}
	}
	return nil
}

func itemAnswer(responses []batchItem, id string) answer {
	at := slices.IndexFunc(responses, func(item batchItem) bool { return item.ID == id })
	if at < 0 {
		return answer{Err: unreadable(errors.New("an item of the batch has no answer"))}
	}
	item := responses[at]
	if succeeded(item.Status) {
		return answer{Value: item.Body}
	}
	header := http.Header{}
	for name, text := range item.Headers {
		header.Set(name, text)
	}
	return answer{Err: serverError(item.Status, header, item.Body)}
}
