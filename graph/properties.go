package graph

import (
	"strings"
	"time"

	"github.com/microsoftgraph/msgraph-sdk-go/models"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/microsoft/outlook"
)

// MAPI properties that Graph has no field for. [MS-OXPROPS] defines the numbered ones.
const (
	propertyAutoForwarded = "Boolean 0x0005"
	propertyClass         = "String 0x001A"
	propertyReceiptAsked  = "Boolean 0x0029"
	propertySensitivity   = "Integer 0x0036"
	propertySize          = "Integer 0x0E08"
	propertyReferences    = "String 0x1039"
	propertyInReplyTo     = "String 0x1042"
	propertyIcon          = "Integer 0x1080"
	propertyLastVerb      = "Integer 0x1081"
	propertyDeferredSend  = "SystemTime 0x3FEF"
	propertyFromSMTP      = "String 0x5D02"
	propertyMarkerKey     = "String {" + mail.MarkerPropertySet + "} Name " + mail.MarkerKeyProperty
	propertyFingerprint   = "String {" + mail.MarkerPropertySet + "} Name " + mail.MarkerFingerprintProperty
	// propertyHeaderPrefix, with a field's name, is a header of the outgoing mail (PS_INTERNET_HEADERS).
	propertyHeaderPrefix = "String {00020386-0000-0000-C000-000000000046} Name "
	propertyLabels       = propertyHeaderPrefix + mail.LabelHeader
)

// noDeferral stands for "send at once". Graph cannot remove a property, but a past time holds nothing back.
func noDeferral() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

// expandProperties is the $expand clause that brings the named properties with a message.
func expandProperties(ids ...string) string {
	return "singleValueExtendedProperties($filter=" + anyEquals("id", ids) + ")"
}

// property gives the value of one of a message's extended properties, or "".
func property(m models.Messageable, id string) string {
	for _, p := range m.GetSingleValueExtendedProperties() {
		if p != nil && sameProperty(value(p.GetId()), id) {
			return value(p.GetValue())
		}
	}
	return ""
}

// sameProperty allows for the server's spelling: it answers "String 0x001A" with "String 0x1a".
func sameProperty(a, b string) bool { return strings.EqualFold(propertyName(a), propertyName(b)) }

// propertyName gives the end of an id that tells it from others: a tag's digits without zeros before them, or else all of it.
func propertyName(id string) string {
	if _, digits, tagged := strings.Cut(id, " 0x"); tagged {
		return strings.TrimLeft(digits, "0")
	}
	return id
}

func setProperty(m models.Messageable, id, text string) {
	p := models.NewSingleValueLegacyExtendedProperty()
	p.SetId(&id)
	p.SetValue(&text)
	m.SetSingleValueExtendedProperties(append(m.GetSingleValueExtendedProperties(), p))
}

// setHeader adds header fields to a draft that exists already.
func setHeader(m models.Messageable, header mail.Header) {
	for _, field := range header {
		setProperty(m, propertyHeaderPrefix+field.Name, field.Value)
	}
}

func setMarker(m models.Messageable, marker mail.Marker) {
	setProperty(m, propertyMarkerKey, marker.Key)
	setProperty(m, propertyFingerprint, marker.Fingerprint)
}

// setArrow shows a message as replied to or forwarded.
func setArrow(m models.Messageable, relation mail.Relation) {
	verb, icon := outlook.Arrow(relation)
	setProperty(m, propertyLastVerb, verb)
	setProperty(m, propertyIcon, icon)
}
