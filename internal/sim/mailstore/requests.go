package mailstore

import (
	"strings"
	"unicode/utf8"
)

// MaxLoggedBody is the size from which a request's body is left out of the log.
const MaxLoggedBody = 64 << 10

const maxLoggedRequests = 10_000

// Request is one line of the request log.
type Request struct {
	// Protocol is entra, graph, ews, autodiscover, imap or smtp.
	Protocol  string `json:"protocol"`
	Operation string `json:"operation"`
	// Status is the HTTP or SMTP status, or zero if the request got no answer.
	Status int    `json:"status"`
	Body   string `json:"body,omitempty"`
	// Account is the name of the account that was signed in, if any.
	Account string `json:"account,omitempty"`
	// URL is the path and query of an HTTP request.
	URL string `json:"url,omitempty"`
}

// LoggedBody gives a body for Request, without copying one that Log would drop for its size.
func LoggedBody(body []byte) string {
	if len(body) >= MaxLoggedBody {
		return ""
	}
	return string(body)
}

// Log records a request. It drops a body that is binary or too long. A front logs before it
// answers, so that a client that has its answer finds the request here.
func (s *Store) Log(r Request) {
	if len(r.Body) >= MaxLoggedBody || !utf8.ValidString(r.Body) || strings.ContainsRune(r.Body, 0) {
		r.Body = ""
	}
	defer s.lock()()
	s.requests = append(s.requests, r)
	if len(s.requests) > maxLoggedRequests {
		s.requests[0] = Request{}
		s.requests = s.requests[1:]
	}
}

// Requests gives the last 10,000 requests, oldest first.
func (s *Store) Requests() []Request {
	defer s.lock()()
	return append([]Request{}, s.requests...)
}

// ClearRequests empties the log.
func (s *Store) ClearRequests() {
	defer s.lock()()
	s.requests = nil
}
