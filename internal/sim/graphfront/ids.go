package graphfront

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"slices"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// idKind is what kind of thing an id names.
type idKind byte

const (
	ordinaryID idKind = iota + 1
	immutableID
	folderID
	attachmentID
	eventID
)

// id is what an opaque id stands for.
type id struct {
	kind          idKind
	number, inner uint64
}

// text is as long as a real id, and as hard to copy: one changed character is an error.
func (i id) text(b *mailstore.Mailbox) string {
	owner := sha256.Sum256([]byte(b.Address))
	data := slices.Concat([]byte{0x00, 0x03, 0x24}, owner[:], owner[:], owner[:25])
	if i.kind == immutableID {
		data = slices.Concat([]byte{0x00, 0x09, 0x00}, owner[:], owner[:18])
	}
	data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(data, byte(i.kind)), i.number), i.inner)
	return base64.URLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

func malformedID() error { return invalid("ErrorInvalidIdMalformed", "Id is malformed.") }

func (c *call) parseID(text string, kinds ...idKind) (id, error) {
	const tail = 1 + 8 + 8 + 4
	data, err := base64.URLEncoding.Strict().DecodeString(text)
	if err != nil || len(data) < tail {
		return id{}, malformedID()
	}
	fields := data[len(data)-tail:]
	i := id{idKind(fields[0]), binary.BigEndian.Uint64(fields[1:]), binary.BigEndian.Uint64(fields[9:])}
	if binary.BigEndian.Uint32(fields[17:]) != crc32.ChecksumIEEE(data[:len(data)-4]) || !slices.Contains(kinds, i.kind) {
		return id{}, malformedID()
	}
	if i.text(c.box) != text {
		return id{}, refuse(http.StatusNotFound, "ErrorInvalidMailboxItemId", "Item '"+text+"' doesn't belong to the targeted mailbox.")
	}
	return i, nil
}

func (c *call) messageID(m *mailstore.Message, immutable bool) string {
	if immutable {
		return id{kind: immutableID, number: m.Number}.text(c.box)
	}
	return id{kind: ordinaryID, number: m.Placement}.text(c.box)
}

func (c *call) folderID(f mailstore.FolderID) string {
	return id{kind: folderID, number: uint64(f)}.text(c.box)
}

// findMessage also says whether the id was an immutable one.
func (c *call) findMessage(text string) (_ *mailstore.Message, immutable bool, _ error) {
	i, err := c.parseID(text, ordinaryID, immutableID)
	if err != nil {
		return nil, false, err
	}
	immutable, find := i.kind == immutableID, c.box.Placed
	if immutable {
		find = c.box.Message
	}
	switch m := find(i.number); {
	case m != nil:
		return m, immutable, nil
	case !immutable && c.store.On(StaleIDRefused):
		return nil, false, invalid("ErrorItemNotFound", "The specified object was not found in the store.")
	}
	return nil, false, mailstore.ErrNotFound
}

// message is the one that the path names.
func (c *call) message() (*mailstore.Message, error) {
	m, _, err := c.findMessage(c.keys["id"])
	return m, err
}

const maxTranslatedIDs = 1000

func (c *call) translateIDs() (reply, error) {
	var in struct {
		InputIDs                   []string
		SourceIDType, TargetIDType string
	}
	if err := c.decodeAction("user", &in); err != nil {
		return reply{}, err
	}
	if len(in.InputIDs) == 0 || len(in.InputIDs) > maxTranslatedIDs || in.SourceIDType == "" || in.TargetIDType == "" {
		return reply{}, invalid("ErrorInvalidArgument", "Between 1 and 1000 ids, and both id types, are required.")
	}
	const immutableType = "restImmutableEntryId"
	var results []object
	for _, text := range in.InputIDs {
		m, immutable, err := c.findMessage(text)
		if err == nil && immutable != (in.SourceIDType == immutableType) {
			return reply{}, invalid("ErrorInvalidArgument", "Invalid value for arg: storeObjectId.IdType.")
		}
		if err != nil {
			results = append(results, object{"sourceId": text, "errorDetails": object{"code": "ErrorItemNotFound", "message": err.Error()}})
			continue
		}
		results = append(results, object{"sourceId": text, "targetId": c.messageID(m, in.TargetIDType == immutableType)})
	}
	return ok(object{"value": results})
}

func (c *call) eventID(e mailstore.EventID) string {
	return id{eventID, e.Number, uint64(e.Occurrence)}.text(c.box)
}
