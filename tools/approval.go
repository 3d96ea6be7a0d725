package tools

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
)

const approvalID = "approve"

// verdict is what came of asking the person.
type verdict int

const (
	notAsked verdict = iota
	approved
	declined
	undecided
)

// explanation ends the message of a call that still lacks approval.
func (v verdict) explanation() string {
	switch v {
	case approved:
		return "Their approval no longer holds: it has expired, or the mail has changed since they saw it."
	case declined:
		return "They did not approve it, or the host did not show them the question."
	case undecided:
		return "They have not answered yet; once they have, repeat the same call."
	default:
		return "This host cannot ask them."
	}
}

// withApproval runs a call and, if policy wants the person's approval, asks them through the host. From protocol
// 2026-07-28 the question is a result, which the host answers by repeating the call. Before that, we ask and wait.
func (s *Server) withApproval(
	ctx context.Context, h host, request mcp.CallToolRequest, run func() (result, *mail.Error),
) *mcp.CallToolResult {
	outcome := notAsked
	if token := request.Params.RequestState; token != "" {
		outcome = s.redeem(token, server.ElicitationResponse(request.Params.InputResponses, approvalID))
	}
	answer, failure := run()
	question := questionIn(failure)
	if question != nil && outcome == notAsked && h.canAsk {
		if server.IsModernRequest(ctx) {
			return server.NewInputRequestBuilder(question.Token).Elicit(approvalID, form(question)).ToolResult()
		}
		if outcome = s.ask(ctx, question); outcome == approved {
			answer, failure = run()
		}
	}
	if questionIn(failure) != nil {
		failure.Message += " " + outcome.explanation()
	}
	return s.reply(answer, failure)
}

func questionIn(failure *mail.Error) *mailbox.Question {
	if failure == nil {
		return nil
	}
	question, _ := errors.AsType[*mailbox.Question](failure)
	return question
}

// form has a box to tick, since a host may accept an empty form without showing it.
func form(question *mailbox.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: question.Text, RequestedSchema: &schema{
		Type: "object", Required: []string{approvalID},
		Properties: properties{{approvalID, &schema{Type: "boolean", Description: "Yes, send it"}}},
	}}
}

// redeem passes the person's answer on. Anything but a clear yes is a no.
func (s *Server) redeem(token string, response *mcp.ElicitationResult) verdict {
	if isYes(response) && s.service.Approve(token) == nil {
		return approved
	}
	_ = s.service.Decline(token) // The question expires anyway.
	return declined
}

func isYes(response *mcp.ElicitationResult) bool {
	if response == nil || response.Action != mcp.ElicitationResponseActionAccept {
		return false
	}
	var ticked struct {
		Approve bool `json:"approve"`
	}
	return json.Unmarshal(mailbox.Encode(response.Content), &ticked) == nil && ticked.Approve
}

// openQuestion is on the person's screen. It outlives its call, because people read more slowly than hosts wait.
type openQuestion struct {
	answered chan struct{}
	verdict  verdict
}

// ask waits for the answer while the call has time, joining the same question if it is open already.
func (s *Server) ask(ctx context.Context, question *mailbox.Question) verdict {
	s.mu.Lock()
	open := s.asking[question.Digest]
	if open == nil {
		open = &openQuestion{answered: make(chan struct{})}
		s.asking[question.Digest] = open
		go s.elicit(context.WithoutCancel(ctx), question, open)
	}
	s.mu.Unlock()

	// The last quarter of the call is for sending the mail after a yes.
	deadline, _ := ctx.Deadline()
	select {
	case <-open.answered:
		return open.verdict
	case <-ctx.Done():
	case <-s.open.Done():
	case <-time.After(time.Until(deadline) * 3 / 4):
	}
	return undecided
}

func (s *Server) elicit(ctx context.Context, question *mailbox.Question, open *openQuestion) {
	ctx, stop := context.WithTimeout(ctx, mailbox.ApprovalLife)
	defer stop()
	open.verdict = declined
	request := mcp.ElicitationRequest{Request: mcp.Request{Method: string(mcp.MethodElicitationCreate)}, Params: form(question)}
	if response, err := s.mcp.RequestElicitation(ctx, request); err == nil {
		open.verdict = s.redeem(question.Token, response)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.asking, question.Digest)
	close(open.answered)
}
