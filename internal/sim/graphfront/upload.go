package graphfront

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/m365mail/m365mail/internal/sim/entra"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// The limits of upload sessions, from Microsoft's outlook-large-attachments.
const (
	maxUpload      = 150 << 20
	maxChunk       = 4 << 20
	uploadLifetime = 2 * time.Hour
)

type upload struct {
	grant      entra.Grant
	box        *mailstore.Mailbox
	message    uint64
	base       string
	attachment mailstore.Attachment
	size       int
	expires    time.Time
}

func (c *call) createUploadSession() (reply, error) {
	m, err := c.message()
	var in struct {
		AttachmentItem struct {
			attachmentInput
			AttachmentType string
			Size           int
		}
	}
	if err = cmp.Or(err, c.decodeAction("attachment", &in)); err != nil {
		return reply{}, err
	}
	item := in.AttachmentItem
	switch {
	case c.delegated() && !c.store.On(SharedUploadWorks):
		return reply{}, accessDenied()
	case item.AttachmentType != "file" || item.Name == "":
		return reply{}, invalid("ErrorInvalidRequest", "An upload needs the attachment type 'file' and a name.")
	case item.Size < c.either(UploadMinimumHigh, 3<<20, 3_000_000):
		return reply{}, refuse(c.either(OtherStatuses, http.StatusUnprocessableEntity, http.StatusBadRequest),
			"ErrorAttachmentSizeShouldNotBeLessThanMinimumSize", "Attachment size must be greater than the minimum size.")
	case item.Size > maxUpload || m.Size()+item.Size > c.box.MaxMessageSize:
		return reply{}, mailstore.ErrTooLarge
	}
	secret := rand.Text()
	u := &upload{
		grant: c.grant, box: c.box, message: m.Number, attachment: item.describe(), size: item.Size, expires: c.store.Now().Add(uploadLifetime),
		base: fmt.Sprintf("%s/api/v2.0/Users('%s@%s')/Messages('%s')", c.options.UploadURL, entra.ObjectID(c.box), entra.TenantID(c.box),
			c.keys["id"]),
	}
	defer c.lock()()
	c.uploads[secret] = u
	return created(object{
		"uploadUrl":          u.base + "/AttachmentSessions('" + rand.Text() + "')?authtoken=" + secret,
		"expirationDateTime": timestamp(u.expires), "nextExpectedRanges": []string{"0-"},
	})
}

// Uploads serves the addresses of upload sessions.
func (s *Server) Uploads() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &call{Server: s, method: r.Method, url: r.URL, header: r.Header, operation: r.Method + " /AttachmentSessions/{session}"}
		if err := cmp.Or(c.readBody(r, maxChunk), c.openUpload(r)); err != nil {
			c.respond(w, r, c.failure(err))
			return
		}
		time.Sleep(s.options.Latency)
		c.respond(w, r, c.run(true))
	})
}

func (c *call) openUpload(r *http.Request) error {
	if r.Header.Get("Authorization") != "" {
		return refuse(http.StatusUnauthorized, "InvalidAudienceForResource", "The audience claim value is invalid for current resource.")
	}
	secret := r.URL.Query().Get("authtoken")
	defer c.lock()()
	u := c.uploads[secret]
	if u == nil || c.store.Now().After(u.expires) {
		delete(c.uploads, secret)
		return mailstore.ErrNotFound
	}
	c.grant, c.box, c.route.target = u.grant, u.box, mailstore.OnRead
	if r.Method == http.MethodPut {
		c.route.target = mailstore.OnUpload
	}
	c.route.handle = func(c *call) (reply, error) {
		defer c.lock()()
		switch {
		case r.Method == http.MethodPut:
			return c.putChunk(r, secret, u)
		case r.Method == http.MethodDelete:
			delete(c.uploads, secret)
			return noContent(nil)
		case r.Method == http.MethodGet && !c.store.On(UploadHasNoStatus):
			return c.progress(u)
		}
		return reply{}, refuse(http.StatusMethodNotAllowed, "ErrorInvalidRequest", "The OData request is not supported.")
	}
	return nil
}

func (c *call) progress(u *upload) (reply, error) {
	next := []string{strconv.Itoa(len(u.attachment.Data))}
	if c.store.On(UploadPascalCase) {
		return ok(object{"ExpirationDateTime": timestamp(u.expires), "NextExpectedRanges": next})
	}
	return ok(object{"expirationDateTime": timestamp(u.expires), "nextExpectedRanges": next})
}

func (c *call) putChunk(r *http.Request, secret string, u *upload) (reply, error) {
	var first, last, total int
	_, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &total)
	switch {
	case r.Header.Get("Content-Type") != "application/octet-stream" || r.ContentLength != int64(len(c.body)):
		return reply{}, invalid("ErrorInvalidRequest", "A chunk needs Content-Type: application/octet-stream and its Content-Length.")
	case err != nil || total != u.size || last >= total || last < first || last-first+1 != len(c.body):
		return reply{}, invalid("InvalidContentRangeHeader", "Invalid Content-Range header.")
	case first != len(u.attachment.Data):
		return reply{}, refuse(c.either(OtherStatuses, http.StatusRequestedRangeNotSatisfiable, http.StatusBadRequest),
			"InvalidStart", "Invalid Start offset for the current fragment.")
	case first == 0:
		u.attachment.Data = make([]byte, 0, u.size)
	}
	u.attachment.Data = append(u.attachment.Data, c.body...)
	if last+1 < total {
		return c.progress(u)
	}
	delete(c.uploads, secret)
	m, a, err := c.box.Attach(u.message, u.attachment)
	if err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusCreated, header: http.Header{"Location": {u.base + "/Attachments('" + c.attachmentID(m, a) + "')"}}}, nil
}
