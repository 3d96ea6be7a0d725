package graphfront_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestBatch(t *testing.T) {
	c := start(t, sim.Options{})
	id := c.newest("isRead eq false")
	patch := `{"id":"%d","method":"PATCH","url":"/me/messages/` + id + `","body":{"isRead":true}%s}`
	const typed = `,"headers":{"Content-Type":"application/json"}`
	batch := func(items ...string) answer {
		return c.do("POST /$batch", `{"requests":[`+strings.Join(items, ",")+`]}`)
	}
	batch(fmt.Sprintf(patch, 1, "")).want(400)
	batch(fmt.Sprintf(patch, 1, typed), fmt.Sprintf(patch, 1, typed)).want(400)
	var many []string
	for i := range 21 {
		many = append(many, fmt.Sprintf(patch, i, typed))
	}
	batch(many...).want(400)

	equal(t, "adding the fault", c.Store.AddFault(mailstore.Fault{On: mailstore.OnAny, Do: mailstore.Throttle, RetryAfter: 0.5}), nil)
	got := batch(many[0], fmt.Sprintf(patch, 1, typed+`,"dependsOn":["0"]`), many[2]).want(200)
	equal(t, "the statuses, last first", got.text("responses 0 status")+got.text("responses 1 status")+got.text("responses 2 status"),
		"200424429")
	equal(t, "Retry-After", got.text("responses 2 headers Retry-After"), "0.5")
	equal(t, "isRead", c.do("GET /me/messages/"+id, "").text("isRead"), "true")
}
