package ews

import (
	"encoding/xml"

	"github.com/m365mail/m365mail/internal/mail"
)

// messageFields is a message in a request.
type messageFields struct {
	Subject    *string         `xml:"t:Subject"`
	Body       *body           `xml:"t:Body"`
	Categories *stringList     `xml:"t:Categories"`
	Importance string          `xml:"t:Importance,omitempty"`
	InReplyTo  string          `xml:"t:InReplyTo,omitempty"`
	Extended   []extendedValue `xml:"t:ExtendedProperty"`
	Flag       *flag           `xml:"t:Flag"`
	To         *recipients     `xml:"t:ToRecipients"`
	Cc         *recipients     `xml:"t:CcRecipients"`
	Bcc        *recipients     `xml:"t:BccRecipients"`
	From       *recipients     `xml:"t:From"`
	MessageID  string          `xml:"t:InternetMessageId,omitempty"`
	IsRead     *bool           `xml:"t:IsRead"`
	References string          `xml:"t:References,omitempty"`
}

type stringList struct {
	List []string `xml:"t:String"`
}

type flag struct {
	Status string `xml:"t:FlagStatus"`
}

type recipients struct {
	List []recipient `xml:"t:Mailbox"`
}

// recipientsOf gives nil for no one, because the schema allows no empty list.
func recipientsOf(addresses ...mail.Address) *recipients {
	if len(addresses) == 0 {
		return nil
	}
	list := &recipients{}
	for _, a := range addresses {
		list.List = append(list.List, recipient(a))
	}
	return list
}

type updateItem struct {
	XMLName     xml.Name     `xml:"m:UpdateItem"`
	Conflicts   string       `xml:"ConflictResolution,attr"`
	Disposition string       `xml:"MessageDisposition,attr,omitempty"`
	Invitations string       `xml:"SendMeetingInvitationsOrCancellations,attr,omitempty"`
	NoReceipts  bool         `xml:"SuppressReadReceipts,attr"`
	Changes     []itemChange `xml:"m:ItemChanges>t:ItemChange"`
}

type itemChange struct {
	ID      id      `xml:"t:ItemId"`
	Updates updates `xml:"t:Updates"`
}

type updates struct {
	Set    []setField    `xml:"t:SetItemField"`
	Delete []deleteField `xml:"t:DeleteItemField"`
}

// setField carries an item that has only the one property.
type setField struct {
	Property property
	Message  *messageFields `xml:"t:Message"`
	Event    *eventFields   `xml:"t:CalendarItem"`
}

type deleteField struct{ Property property }

func (u *updates) set(uri string, value messageFields) {
	u.Set = append(u.Set, setField{Property: field(uri), Message: &value})
}

func (u *updates) setEvent(uri string, value eventFields) {
	u.Set = append(u.Set, setField{Property: field(uri), Event: &value})
}

func (u *updates) setExtended(values ...extendedValue) {
	for _, v := range values {
		u.Set = append(u.Set, setField{Property: v.Property, Message: &messageFields{Extended: []extendedValue{v}}})
	}
}

func (u *updates) remove(p property) { u.Delete = append(u.Delete, deleteField{p}) }

func (u *updates) isEmpty() bool { return len(u.Set)+len(u.Delete) == 0 }
