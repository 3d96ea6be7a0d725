package ews

import (
	"encoding/xml"
	"strconv"
	"strings"
	"time"

	"github.com/m365mail/m365mail/internal/mail"
)

// condition is a restriction, or a part of one. Its name, such as t:And or t:Contains, says which fields it has.
type condition struct {
	XMLName    xml.Name
	Mode       string `xml:"ContainmentMode,attr,omitempty"`
	Comparison string `xml:"ContainmentComparison,attr,omitempty"`
	Operands   []condition
	Property   *property
	Part       *constant `xml:"t:Constant"`
	Other      *operand  `xml:"t:FieldURIOrConstant"`
}

type operand struct {
	Constant constant `xml:"t:Constant"`
}

type constant struct {
	Value string `xml:"Value,attr"`
}

func combine(operator string, operands ...condition) condition {
	if len(operands) == 1 && operator != "Not" {
		return operands[0]
	}
	return condition{XMLName: xml.Name{Local: "t:" + operator}, Operands: operands}
}

func compare(p property, operator, value string) condition {
	return condition{XMLName: xml.Name{Local: "t:" + operator}, Property: &p, Other: &operand{constant{value}}}
}

func contains(p property, part string) condition {
	return condition{XMLName: xml.Name{Local: "t:Contains"}, Mode: "Substring", Comparison: "IgnoreCase", Property: &p, Part: &constant{part}}
}

func lacks(p property) condition {
	return combine("Not", condition{XMLName: xml.Name{Local: "t:Exists"}, Property: &p})
}

var dateReceived = field("item:DateTimeReceived")

type restriction struct{ Condition condition }

// restrictionFor selects at least the matches of q. It is nil if that is everything.
// Recipients cannot be restricted on, so they are left to the caller.
func restrictionFor(q mail.Query) *restriction {
	var all []condition
	if !q.Since.IsZero() {
		all = append(all, compare(dateReceived, "IsGreaterThanOrEqualTo", formatTime(q.Since)))
	}
	if !q.Before.IsZero() {
		all = append(all, compare(dateReceived, "IsLessThan", formatTime(q.Before.Add(time.Second-1))))
	}
	if q.Unread != nil {
		all = append(all, compare(field("message:IsRead"), "IsEqualTo", strconv.FormatBool(!*q.Unread)))
	}
	flagged := compare(flagStatus, "IsEqualTo", followUp)
	if isTrue(q.Flagged) {
		all = append(all, flagged)
	} else if q.Flagged != nil {
		all = append(all, combine("Or", lacks(flagStatus), combine("Not", flagged)))
	}
	if needsAttachments(q) {
		all = append(all, compare(field("item:HasAttachments"), "IsEqualTo", "true"))
	}
	if q.Category != "" {
		category := contains(field("item:Categories"), q.Category)
		category.Mode = "FullString"
		all = append(all, category)
	}
	if q.MessageID != "" {
		all = append(all, compare(field("message:InternetMessageId"), "IsEqualTo", q.MessageID))
	}
	if q.MarkerKey != "" {
		all = append(all, compare(markerKey, "IsEqualTo", q.MarkerKey))
	}
	for _, term := range q.Subject {
		all = append(all, contains(field("item:Subject"), term))
	}
	for word := range strings.FieldsSeq(strings.TrimPrefix(q.From, "@")) {
		// Where a colleague's address is stored only as a legacy DN, the directory has to decide.
		all = append(all, combine("Or",
			contains(sentRepresentingSMTPAddress, word), contains(sentRepresentingName, word), lacks(sentRepresentingSMTPAddress)))
	}
	for _, term := range q.Text {
		all = append(all, combine("Or", contains(field("item:Subject"), term),
			contains(sentRepresentingName, term), contains(sentRepresentingSMTPAddress, term), contains(field("item:Body"), term)))
	}
	if len(all) == 0 {
		return nil
	}
	return &restriction{combine("And", all...)}
}

func isTrue(b *bool) bool { return b != nil && *b }

func needsAttachments(q mail.Query) bool { return isTrue(q.HasAttachments) || q.Attachment != "" }
