package ewsfront

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// call is one SOAP request.
type call struct {
	store *mailstore.Store
	user  *mailstore.Mailbox
	// op is the operation's element.
	op *node
	// zone is that of the TimeZoneContext header, or UTC.
	zone    *time.Location
	hasZone bool
	// busy, if set, is the answer for the first item, and the others are not looked at.
	busy error
	// colleagues is the address list, once it is needed.
	colleagues map[string]bool
}

func (c *call) name() string {
	if c.op == nil {
		return "invalid"
	}
	return strings.TrimSuffix(c.op.name, "Request")
}

// read checks a request as far as Exchange does before it looks at a mailbox.
func (c *call) read(body []byte) (operation, error) {
	root, err := parseXML(body)
	if err != nil {
		return operation{}, schemaViolation(err)
	}
	if root.space != soapSpace || root.name != "Envelope" || len(root.child("Body").all()) != 1 {
		return operation{}, schemaViolation(errors.New("expected a SOAP 1.1 envelope with one operation"))
	}
	c.op = root.child("Body").first()
	op, known := operations()[c.op.name]
	if !known || c.op.space != messagesSpace {
		return op, refuse("ErrorInvalidRequest", "The operation {%s}%s is not served.", c.op.space, c.op.name)
	}
	if err := c.readHeader(root.child("Header")); err != nil {
		return op, err
	}
	g := requestGrammar()
	if err := g.check(c.op, g.operations[c.op.name]); err != nil {
		return op, schemaViolation(err)
	}
	return op, nil
}

func (c *call) readHeader(header *node) (err error) {
	version := header.child("RequestServerVersion")
	switch name := version.attr("Version"); {
	case version == nil || version.space != typesSpace || strings.HasPrefix(name, "Exchange2007") || strings.HasPrefix(name, "Exchange2010"):
		return refuse("ErrorInvalidServerVersion", "The simulator serves only the schemas of Exchange 2013 and later.")
	case !slices.Contains([]string{"Exchange2013", "Exchange2013_SP1", "Exchange2015", "Exchange2016"}, name):
		return refuse("ErrorInvalidRequest", "The specified server version is invalid.")
	case header.child("ExchangeImpersonation") != nil:
		return refuse("ErrorImpersonateUserDenied", "The account does not have permission to impersonate the requested user.")
	}
	definition := header.child("TimeZoneContext", "TimeZoneDefinition")
	c.hasZone = definition != nil
	c.zone, err = windowsZone(definition, time.UTC)
	return err
}

func envelope(response *node) []byte {
	version := el("h:ServerVersionInfo", []attr{{"xmlns:h", typesSpace}, {"MajorVersion", "15"}, {"MinorVersion", "2"},
		{"MajorBuildNumber", "2562"}, {"MinorBuildNumber", "17"}, {"Version", "V2017_07_11"}})
	response.attrs = append(response.attrs, attr{"xmlns:m", messagesSpace}, attr{"xmlns:t", typesSpace})
	return el("s:Envelope", attr{"xmlns:s", soapSpace}, el("s:Header", version), el("s:Body", response)).document()
}

func faultEnvelope(r *refusal) []byte {
	detail := el("detail", attr{"xmlns:e", errorsSpace}, attr{"xmlns:t", typesSpace},
		el("e:ResponseCode", r.code), el("e:Message", r.text), optional("t:MessageXml", r.details))
	fault := el("s:Fault", el("faultcode", attr{"xmlns:a", typesSpace}, "a:"+r.code),
		el("faultstring", attr{"xml:lang", "en-US"}, r.text), detail)
	return el("s:Envelope", attr{"xmlns:s", soapSpace}, el("s:Body", fault)).document()
}
