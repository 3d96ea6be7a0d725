package graph

import (
	"errors"
	"strings"
	"time"
)

// wireMessage is the fields of a message that [selection] asks for (https://learn.microsoft.com/graph/api/resources/message).
// The SDK's model is not used here: it takes several times as long to decode, which was a quarter of a gateway's CPU time.
type wireMessage struct {
	Type                    string           `json:"@odata.type"`
	ID                      string           `json:"id"`
	ParentFolderID          string           `json:"parentFolderId"`
	ReceivedDateTime        time.Time        `json:"receivedDateTime"`
	LastModifiedDateTime    time.Time        `json:"lastModifiedDateTime"`
	InternetMessageID       string           `json:"internetMessageId"`
	ConversationID          string           `json:"conversationId"`
	From                    wireRecipient    `json:"from"`
	Sender                  wireRecipient    `json:"sender"`
	To                      []wireRecipient  `json:"toRecipients"`
	Cc                      []wireRecipient  `json:"ccRecipients"`
	Bcc                     []wireRecipient  `json:"bccRecipients"`
	ReplyTo                 []wireRecipient  `json:"replyTo"`
	Subject                 string           `json:"subject"`
	IsRead                  *bool            `json:"isRead"`
	IsDraft                 bool             `json:"isDraft"`
	IsReadReceiptRequested  bool             `json:"isReadReceiptRequested"`
	HasAttachments          bool             `json:"hasAttachments"`
	Flag                    wireFlag         `json:"flag"`
	InferenceClassification string           `json:"inferenceClassification"`
	Importance              string           `json:"importance"`
	Categories              []string         `json:"categories"`
	ChangeKey               string           `json:"changeKey"`
	WebLink                 string           `json:"webLink"`
	Body                    wireBody         `json:"body"`
	Attachments             []wireAttachment `json:"attachments"`
	Headers                 []*wireHeader    `json:"internetMessageHeaders"`
	Properties              []wireProperty   `json:"singleValueExtendedProperties"`
}

type wireRecipient struct {
	EmailAddress *struct {
		Name    string `json:"name"`
		Address string `json:"address"`
	} `json:"emailAddress"`
}

type wireFlag struct {
	Status    string    `json:"flagStatus"`
	Start     *wireTime `json:"startDateTime"`
	Due       *wireTime `json:"dueDateTime"`
	Completed *wireTime `json:"completedDateTime"`
}

type wireTime struct {
	DateTime string `json:"dateTime"`
	TimeZone string `json:"timeZone"`
}

type wireBody struct {
	ContentType string   `json:"contentType"`
	Content     longText `json:"content"`
}

type wireAttachment struct {
	Type        string `json:"@odata.type"`
	ID          string `json:"id"`
	Name        string `json:"name"`
	ContentType string `json:"contentType"`
	ContentID   string `json:"contentId"`
	Size        int64  `json:"size"`
	IsInline    bool   `json:"isInline"`
}

type wireHeader struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type wireProperty struct {
	ID    string `json:"id"`
	Value string `json:"value"`
}

// property gives "" for an extended property that the message does not have.
func (m *wireMessage) property(id string) string {
	name := propertyName(id)
	for _, p := range m.Properties {
		if strings.EqualFold(propertyName(p.ID), name) {
			return p.Value
		}
	}
	return ""
}

// wirePage is a [page] of our own types.
type wirePage[Item any] struct {
	Value    []Item  `json:"value"`
	NextLink *string `json:"@odata.nextLink"`
}

func (p *wirePage[Item]) GetValue() []Item          { return p.Value }
func (p *wirePage[Item]) GetOdataNextLink() *string { return p.NextLink }

// decodeWire is [decode] for our own types.
func decodeWire[Wire any](a answer) (wire *Wire, _ error) {
	if a.Err != nil {
		return nil, a.Err
	}
	if err := unmarshalLarge(a.Value, &wire); err != nil {
		return nil, unreadable(err)
	}
	if wire == nil {
		return nil, unreadable(errors.New("the answer is empty"))
	}
	return wire, nil
}

func decodeWirePage[Item any](a answer) (page[Item], error) { return decodeWire[wirePage[Item]](a) }
