package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// longestRequest bounds one request, in bytes, on either transport.
	longestRequest = 4 << 20
	// stdioWorkers is enough that a few long waits do not hold up other calls.
	stdioWorkers = 16
	// lastAnswers is how long reads may go on once standard input has closed.
	lastAnswers = 5 * time.Second
)

// ServeStdio serves one host until it closes its input, or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	shared := &lockedWriter{writer: out}
	err := stdio.Listen(ctx, &boundedLines{lines: bufio.NewReader(in), refusals: shared, ended: &s.inputEnded}, shared)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// outlastInput lets a read finish after standard input has closed, which mcp-go takes for a cancellation,
// so that a script can pipe its requests in. A change gets no such time, because its host may be gone.
func (s *Server) outlastInput(call context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(call))
	stop := context.AfterFunc(call, func() {
		if s.inputEnded.Load() {
			time.AfterFunc(lastAnswers, cancel)
		} else {
			cancel()
		}
	})
	return ctx, func() { stop(); cancel() }
}

type lockedWriter struct {
	mu     sync.Mutex
	writer io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writer.Write(p)
}

// boundedLines passes on the lines that are not too long, and answers the others itself, because mcp-go sets no limit.
type boundedLines struct {
	lines    *bufio.Reader
	refusals io.Writer
	ended    *atomic.Bool
	pending  []byte
	err      error
}

func (b *boundedLines) Read(p []byte) (int, error) {
	for len(b.pending) == 0 {
		if b.err != nil {
			b.ended.Store(true)
			return 0, b.err
		}
		b.pending, b.err = b.next()
	}
	n := copy(p, b.pending)
	b.pending = b.pending[n:]
	return n, nil
}

// next gives the next line, or nothing for one that is blank or that it has refused.
func (b *boundedLines) next() ([]byte, error) {
	const kept = 200 // Of each end of an overlong line, to find its id in.
	var line, tail []byte
	for {
		piece, err := b.lines.ReadSlice('\n')
		if len(line) <= longestRequest {
			line = append(line, piece...)
		}
		tail = append(tail[max(0, len(tail)-kept):], piece...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) <= longestRequest {
			// PowerShell and .NET start a pipe with a byte-order mark.
			return bytes.TrimLeft(line, "\uFEFF \t\r\n"), err
		}
		refusalErr := b.refuse(requestID(line[:kept], tail))
		return nil, cmp.Or(err, refusalErr)
	}
}

func (b *boundedLines) refuse(id string) error {
	const message = "the request is over 4 MiB, and nothing was done; attach files by path, not as content"
	_, err := fmt.Fprintf(b.refusals, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, mcp.INVALID_REQUEST, message)
	return err
}

// requestID finds a request's id before or after its params, so that the host can match the refusal.
func requestID(head, tail []byte) string {
	const id = `"id"\s*:\s*(-?\d+|"[\w .:-]*")`
	if found := regexp.MustCompile(`^\s*\{[^{]*?` + id).FindSubmatch(head); found != nil {
		return string(found[1])
	}
	if found := regexp.MustCompile(id + `[^{}]*\}\s*$`).FindSubmatch(tail); found != nil {
		return string(found[1])
	}
	return "null"
}
