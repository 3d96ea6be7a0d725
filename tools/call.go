package tools

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/mailbox"
)

const progressEvery = 500 * time.Millisecond

// Outcome is how a call from [Server.Call] ended.
type Outcome struct {
	// JSON is the result or the error, as MCP would carry it.
	JSON []byte
	// Err is the error, or nil.
	Err error
	// SignedIn is set if the call began a sign-in, and receives its outcome.
	SignedIn <-chan error
}

// Call runs one tool with no MCP host, for a process that ends with the call. Nobody can be asked for
// approval, and work that outlasts a call is waited for.
func (s *Server) Call(ctx context.Context, name string, arguments []byte) Outcome {
	call := mailbox.Call{Client: "command line", OneShot: true}
	answer, failure := s.callByName(ctx, name, call, arguments)
	for failure != nil && failure.Code == mail.InProgress && ctx.Err() == nil {
		answer, failure = s.callByName(ctx, name, call, arguments)
	}
	outcome := Outcome{JSON: s.encode(answer, failure)}
	if failure != nil {
		outcome.Err = failure
	} else if signIn, ok := answer.(*mailbox.SignInResult); ok {
		outcome.SignedIn = signIn.Done
	}
	return outcome
}

func (s *Server) callByName(ctx context.Context, name string, call mailbox.Call, arguments []byte) (result, *mail.Error) {
	t, found := findTool(catalogue(), name)
	if !found {
		return nil, mail.Errorf(mail.InvalidArgument, "there is no tool %.100q", name).WithHint("`m365mail call` lists the tools.")
	}
	ctx, stop := context.WithTimeout(ctx, s.options.CallLimit)
	defer stop()
	return s.run(ctx, t, call, arguments)
}

// handle answers tools/call.
func (s *Server) handle(ctx context.Context, t tool, request mcp.CallToolRequest) *mcp.CallToolResult {
	if !s.enter() {
		return s.reply(nil, mail.Errorf(mail.Unavailable, "m365mail is shutting down. Nothing was changed.").WithHint("Repeat the call once it is back."))
	}
	defer s.calls.Done()
	if t.effect == mailbox.Reads {
		var release context.CancelFunc
		ctx, release = s.outlastInput(ctx)
		defer release()
	}
	ctx, stop := context.WithTimeout(ctx, s.options.CallLimit)
	defer stop()
	arguments, _ := json.Marshal(request.GetRawArguments()) // They came as JSON.
	host := hostOf(ctx)
	call := mailbox.Call{Client: host.name, Progress: s.progress(ctx, request)}

	answer, failure, question := s.withApproval(ctx, host, request, func() (result, *mail.Error) { return s.run(ctx, t, call, arguments) })
	if question != nil {
		return question
	}
	if failure != nil && failure.Code == mail.Unavailable && ctx.Err() != nil && s.inputEnded.Load() {
		failure.Hint = "Closing standard input cancelled the call. Keep it open until the answer has come."
	}
	return s.reply(answer, failure)
}

func (s *Server) reply(answer result, failure *mail.Error) *mcp.CallToolResult {
	encoded := s.encode(answer, failure)
	// Hosts differ in which of the two forms they show the model, so each is complete.
	reply := &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(string(encoded))}, StructuredContent: json.RawMessage(encoded), IsError: failure != nil}
	if read, ok := answer.(*mailbox.AttachmentsResult); ok {
		for _, a := range read.Attachments {
			if a.Image != nil {
				reply.Content = append(reply.Content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(a.Image), a.ImageType))
			}
		}
	}
	return reply
}

// run gives a result or a failure, never both.
func (s *Server) run(ctx context.Context, t tool, call mailbox.Call, arguments []byte) (answer result, failure *mail.Error) {
	defer func() {
		// The panic's value is left out of the log and the answer, because it may hold mail.
		if recover() != nil {
			slog.Error("a tool panicked", "tool", t.name, "stack", string(debug.Stack()))
			answer, failure = nil, mail.Errorf(mail.Internal, "m365mail failed inside %s.", t.name).WithHint("list_actions shows whether anything was changed.")
		}
	}()
	call.Tool, call.Effect = t.name, t.effect
	failure = s.service.Run(ctx, call, func(ctx context.Context) error {
		if err := t.allowedBy(s.service.Policy()); err != nil {
			return err
		}
		args, err := t.readArguments(arguments)
		if err == nil {
			answer, err = t.run(ctx, s.service, args)
		}
		return err
	})
	if failure != nil {
		return nil, failure
	}
	return answer, nil
}

// errorResult is the JSON of a failed call.
type errorResult struct {
	Error     errorBody `json:"error"`
	Simulated bool      `json:"simulated,omitempty"`
}

type errorBody struct {
	Code     mail.Code `json:"code"`
	Message  string    `json:"message"`
	Hint     string    `json:"hint,omitempty"`
	URL      string    `json:"url,omitempty"`
	UserCode string    `json:"user_code,omitempty"`
	Draft    string    `json:"draft,omitempty"`
	Action   string    `json:"action,omitempty"`
}

func (s *Server) encode(answer result, e *mail.Error) []byte {
	if e != nil {
		return mailbox.Encode(errorResult{errorBody{e.Code, e.Message, cmp.Or(e.Hint, plainHint(e.Code)), e.URL, e.UserCode, e.Draft, e.Action}, s.options.Simulated})
	}
	if s.options.Simulated {
		answer.Common().Simulated = true
	}
	return mailbox.Encode(answer)
}

// plainHint is the way forward from an error that gives none of its own.
func plainHint(code mail.Code) string {
	switch code {
	case mail.InvalidArgument, mail.NotFound, mail.Ambiguous, mail.TooLarge, mail.Conflict:
		return "Correct the call; the same one will fail again."
	case mail.Throttled, mail.Unavailable:
		return "Try again shortly. If it goes on, the person can run `m365mail doctor`."
	}
	return "Tell the person; the same call will fail again."
}

// host is the MCP client behind a call.
type host struct {
	name string
	// canAsk is whether it can put a form to the person.
	canAsk bool
}

func hostOf(ctx context.Context) host {
	var info mcp.Implementation
	var can mcp.ClientCapabilities
	if request := server.RequestProtocolInfoFromContext(ctx); request != nil && request.Modern {
		if request.ClientInfo != nil {
			info = *request.ClientInfo
		}
		if request.ClientCapabilities != nil {
			can = *request.ClientCapabilities
		}
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		info, can = session.GetClientInfo(), session.GetClientCapabilities()
	}
	// An empty capability means forms, as it did before there were modes.
	forms := can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
	return host{name: info.Name[:min(len(info.Name), 100)], canAsk: forms}
}

// progress gives nil unless the host asked for it. It never reports the end, which would trail the result.
func (s *Server) progress(ctx context.Context, request mcp.CallToolRequest) func(done, total int) {
	if request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil {
		return nil
	}
	var mu sync.Mutex
	var reported int
	var last time.Time
	return func(done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if done <= reported || done >= total || ctx.Err() != nil || time.Since(last) < progressEvery {
			return
		}
		reported, last = done, time.Now()
		_ = s.mcp.SendNotificationToClient(ctx, "notifications/progress", // Progress is a courtesy.
			map[string]any{"progressToken": request.Params.Meta.ProgressToken, "progress": done, "total": total})
	}
}
