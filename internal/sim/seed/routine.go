package seed

import (
	"fmt"
	"iter"
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// template is a kind of routine mail. Its messages share their body, which keeps a large mailbox small.
type template struct {
	from          mailstore.Address
	subject, text string
	html          string
	headers       []mailstore.Header
}

func newsletter(name, domain, subject, story string) template {
	leave := "https://" + domain + "/unsubscribe"
	return template{
		from: mailstore.Address{Name: name, Address: "news@" + domain}, subject: subject,
		text: story + "\r\n\r\nUnsubscribe: " + leave + "\r\n",
		html: `<html><body><table width="600" role="presentation"><tr><td><h1>` + name + `</h1><p>` + story + `</p><p><a href="` + leave +
			`">Unsubscribe</a></p></td></tr></table><img src="https://` + domain + `/open.gif" width="1" height="1"></body></html>`,
		headers: []mailstore.Header{
			{Name: "List-Unsubscribe", Value: "<" + leave + ">"}, {Name: "List-Id", Value: name + " <news." + domain + ">"},
			{Name: "Precedence", Value: "bulk"},
		},
	}
}

func (o *office) templates() []template {
	weekly := newsletter("Procurement Weekly", "procurement-weekly.example", "Procurement Weekly, issue %d",
		"This week: steel markets steady, and five ways to shorten lead times.")
	automatic := []mailstore.Header{{Name: "Auto-Submitted", Value: "auto-generated"}}
	return []template{
		weekly,
		{
			from: o.colleague("Jonas Weber"), subject: "Delivery %d is booked in",
			text: "Sam,\r\n\r\nThe delivery is booked in and matches the order.\r\n\r\nJonas\r\n",
		},
		newsletter("Office Outlet", "office-outlet.example", "Offer %d: toner and paper", "Toner and paper are reduced until Sunday."),
		{
			from: o.colleague("Priya Nair"), subject: "Purchase order %d approved",
			text: "Hi Sam,\r\n\r\nApproved. You can go ahead.\r\n\r\nPriya\r\n",
		},
		weekly,
		{
			from: mailstore.Address{Name: "Wingtip Tracking", Address: "no-reply@wingtip.example"}, subject: "Shipment %d is on its way",
			text: "Your shipment has left our depot.\r\n", headers: automatic,
		},
		{
			from: o.colleague("Alex Rivera"), subject: "Operations update %d",
			text: "Team,\r\n\r\nOutput is on plan and there were no incidents.\r\n\r\nAlex\r\n",
		},
	}
}

// routine gives count everyday mails, oldest first, up to yesterday evening and over two years at most.
func (o *office) routine(count int) iter.Seq[mailstore.Message] {
	return func(yield func(mailstore.Message) bool) {
		templates, last := o.templates(), o.at(-1, 8, 17)
		gap := min(17*time.Hour+11*time.Minute, 2*365*24*time.Hour/time.Duration(max(count, 1)))
		for i := range count {
			age := count - 1 - i
			t := templates[age%len(templates)]
			m := o.message(last.Add(-time.Duration(age)*gap), t.from, o.box.Self(), fmt.Sprintf(t.subject, 100+i), t.text)
			m.HTML, m.Headers, m.Other = t.html, t.headers, t.headers != nil
			m.Read = age > 2 && (t.html == "" || age > 20)
			if !yield(*m) {
				return
			}
		}
	}
}
