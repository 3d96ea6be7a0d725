package ewsfront

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

const (
	v2Path       = "/autodiscover/autodiscover.json"
	poxPath      = "/autodiscover/autodiscover.xml"
	poxRequest   = "http://schemas.microsoft.com/exchange/autodiscover/outlook/requestschema/2006"
	poxResponse  = "http://schemas.microsoft.com/exchange/autodiscover/responseschema/2006"
	poxOutlook   = "http://schemas.microsoft.com/exchange/autodiscover/outlook/responseschema/2006a"
	discoverName = "autodiscover"
)

// Autodiscover is how clients are led to the mailbox. The zero value leads them to the host that they asked.
type Autodiscover struct {
	// EWSURL replaces that answer.
	EWSURL string
	// NoV2 is a server too old for the JSON endpoint.
	NoV2 bool
	// MovedTo answers requests to a host, named as in the Host header, with an HTTP redirect to an origin.
	MovedTo map[string]string
	// RedirectURL answers POX requests to a host with the action redirectUrl.
	RedirectURL map[string]string
	// RedirectAddress answers POX requests about an address with the action redirectAddr.
	RedirectAddress map[string]string
}

func (f *Front) serveAutodiscover(w http.ResponseWriter, r *http.Request, body []byte) {
	options, path := f.currentOptions().Autodiscover, strings.ToLower(r.URL.Path)
	options.EWSURL = cmp.Or(options.EWSURL, "https://"+r.Host+Path)
	entry := mailstore.Request{
		Protocol: discoverName, Operation: "pox", URL: r.URL.RequestURI(), Body: string(body), Status: http.StatusNotFound,
	}
	isV2 := strings.HasPrefix(path, v2Path)
	if isV2 {
		entry.Operation = "v2"
	}
	var answer []byte
	switch origin := options.MovedTo[r.Host]; {
	case origin != "":
		entry.Status = http.StatusFound
		w.Header().Set("Location", origin+r.URL.RequestURI())
	case isV2 && !options.NoV2:
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		entry.Status, answer = discoverV2(r, options)
	case path == poxPath:
		user := f.authenticate(w, r, discoverName)
		if user == nil {
			return
		}
		w.Header().Set("Content-Type", "text/xml; charset=utf-8")
		entry.Account, entry.Status = user.Name, http.StatusOK
		answer = el("Autodiscover", attr{"xmlns", poxResponse}, f.discoverPOX(r.Host, body, options)).document()
	}
	f.store.Log(entry)
	w.WriteHeader(entry.Status)
	_, _ = w.Write(answer)
}

// discoverV2 is anonymous, and answers for any address, so that it does not tell which ones exist.
func discoverV2(r *http.Request, options Autodiscover) (int, []byte) {
	var answer struct {
		Protocol     string `json:",omitempty"`
		URL          string `json:"Url,omitempty"`
		ErrorCode    string `json:",omitempty"`
		ErrorMessage string `json:",omitempty"`
	}
	status := http.StatusBadRequest
	switch {
	case !strings.Contains(r.URL.Path+r.URL.Query().Get("Email"), "@"):
		answer.ErrorCode, answer.ErrorMessage = "MandatoryParameterMissing", "A valid SMTP address must be specified."
	case !strings.EqualFold(r.URL.Query().Get("Protocol"), "EWS"):
		answer.ErrorCode, answer.ErrorMessage = "InvalidProtocol", "The given protocol value is invalid."
	default:
		status, answer.Protocol, answer.URL = http.StatusOK, "EWS", options.EWSURL
	}
	data, _ := json.Marshal(answer) // Strings always marshal.
	return status, data
}

// discoverPOX follows MS-OXDSCLI, section 2.2.4.
func (f *Front) discoverPOX(host string, body []byte, options Autodiscover) *node {
	failure := func(code int, message string) *node {
		return el("Response", el("Error", attr{"Time", "00:00:00"}, attr{"Id", "1"}, el("ErrorCode", code), el("Message", message),
			el("DebugData")))
	}
	account := func(user *node, content ...*node) *node {
		return el("Response", attr{"xmlns", poxOutlook}, user, el("Account", content))
	}
	request, err := parseXML(body)
	if err != nil || request.space != poxRequest || request.value("Request", "AcceptableResponseSchema") != poxOutlook {
		return failure(600, "Invalid Request")
	}
	address := request.value("Request", "EMailAddress")
	box := f.store.Mailbox(address)
	switch {
	case options.RedirectURL[host] != "":
		return account(nil, el("Action", "redirectUrl"), el("RedirectUrl", options.RedirectURL[host]))
	case options.RedirectAddress[address] != "":
		return account(nil, el("Action", "redirectAddr"), el("RedirectAddr", options.RedirectAddress[address]))
	case box == nil || !box.Owns(address) || box.Protocol != mailstore.EWS:
		return failure(500, "The email address can't be found.")
	}
	protocol := func(kind string) *node {
		return el("Protocol", el("Type", kind), el("Server", host), el("ASUrl", options.EWSURL), el("EwsUrl", options.EWSURL))
	}
	user := el("User", el("DisplayName", box.DisplayName), el("LegacyDN", legacyDN(box.Address)), el("AutoDiscoverSMTPAddress", box.Address))
	return account(user, el("AccountType", "email"), el("Action", "settings"), protocol("EXCH"), protocol("EXPR"))
}
