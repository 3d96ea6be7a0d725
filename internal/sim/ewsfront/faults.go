package ewsfront

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// Breakage is an answer that is not SOAP, such as the machines in front of Exchange give.
type Breakage string

// The breakages. Only CutOff does the request's work.
const (
	HTMLError     Breakage = "html_error"
	LoginRedirect Breakage = "login_redirect"
	CutOff        Breakage = "cut_off"
)

const (
	loginPage = "/owa/auth/logon.aspx"
	// defaultBackOff is in seconds.
	defaultBackOff = 0.2
)

// Break spoils the answers to the next SOAP requests.
func (f *Front) Break(how Breakage, times int) {
	defer f.lock()()
	f.breakages = append(f.breakages, slices.Repeat([]Breakage{how}, times)...)
}

func (f *Front) takeBreakage() (how Breakage) {
	defer f.lock()()
	if len(f.breakages) > 0 {
		how, f.breakages = f.breakages[0], f.breakages[1:]
	}
	return how
}

// reply is an answer to a SOAP request. Without soap, it is a web page.
type reply struct {
	status int
	header http.Header
	soap   []byte
	cutOff bool
	// lost is the fault that keeps the reply from the client, if any.
	lost mailstore.Fault
}

func faultReply(err error) reply {
	return reply{status: http.StatusInternalServerError, soap: faultEnvelope(asRefusal(err))}
}

// answer serves a request, through whatever breakage or fault is waiting for it.
func (f *Front) answer(c *call, body []byte) reply {
	op, err := c.read(body)
	if err != nil {
		return faultReply(err)
	}
	defer f.count(c.user, -1)
	if f.count(c.user, 1) > maxConcurrent {
		return faultReply(refuse("ErrorExceededConnectionCount", "You have exceeded the available concurrent connections for your account."))
	}
	breakage := f.takeBreakage()
	switch breakage {
	case HTMLError:
		return reply{status: http.StatusInternalServerError}
	case LoginRedirect:
		return reply{status: http.StatusFound, header: http.Header{"Location": {loginPage + "?reason=0"}}}
	}

	fault := f.store.TakeFault(c.user.Name, c.faultTarget(op))
	var out reply
	if fault.Accepts() {
		out = c.run(op)
	}
	if fault.Unanswered() {
		return reply{lost: fault}
	}
	switch fault.Do {
	case mailstore.ErrorBeforeAccept, mailstore.ErrorAfterAccept:
		if fault.Status != 0 {
			return reply{status: fault.Status}
		}
		return faultReply(refuse("ErrorInternalServerTransientError", "An internal server error occurred. Try again later."))
	case mailstore.Throttle:
		return c.throttle(op, fault)
	}
	out.cutOff = breakage == CutOff
	return out
}

func (c *call) run(op operation) reply {
	response, err := op.run(c)
	if err != nil {
		return faultReply(err)
	}
	return reply{status: http.StatusOK, soap: envelope(response)}
}

func (c *call) throttle(op operation, fault mailstore.Fault) reply {
	seconds := cmp.Or(fault.RetryAfter, defaultBackOff)
	if fault.Status != 0 {
		return reply{status: fault.Status, header: http.Header{"Retry-After": {fmt.Sprint(math.Ceil(seconds))}}}
	}
	busy := refuse("ErrorServerBusy", "The server cannot service this request right now. Try again later.")
	busy.details = []*node{el("t:Value", attr{"Name", "BackOffMilliseconds"}, int(seconds*1000))}
	if op.bare || !c.store.On(BusyPerItem) {
		return faultReply(busy)
	}
	c.busy = busy
	return c.run(op)
}

func (c *call) faultTarget(op operation) string {
	created := c.op.child("Items").first()
	switch {
	case c.op.attr("SendMeetingInvitations") != "",
		isEventID(c.op.child("ItemChanges", "ItemChange", "ItemId")),
		c.op.name == "DeleteItem" && isEventID(c.op.child("ItemIds").first()),
		created != nil && isMeetingAction(created.name):
		return mailstore.OnCalendar
	case strings.HasPrefix(c.op.attr("MessageDisposition"), "Send"):
		return mailstore.OnSend
	}
	return op.strikes
}

func (r reply) wholeSOAP() []byte {
	if r.cutOff {
		return nil
	}
	return r.soap
}

func (r reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if r.soap == nil {
		writePage(w, r.status)
		return
	}
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(r.soap)))
	w.WriteHeader(r.status)
	if r.cutOff {
		_, _ = w.Write(r.soap[:len(r.soap)*2/3])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(r.soap)
}

func writePage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<!DOCTYPE html><html><head><title>%d - %s</title></head><body><h1>Outlook Web App</h1><br></body></html>", status,
		http.StatusText(status))
}
