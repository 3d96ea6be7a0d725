package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

func TestNewMailLeavesAsItWasWritten(t *testing.T) {
	options := sim.Options{Messages: empty, AccountConfig: everyAccount(`signature = "Sam from **Purchasing**"`)}
	withAndWithout(t, draftSwitches, options, func(t *testing.T, w *world) {
		a := w.serve()
		const subject = `Größe <5> & "100%" 会议 ]]>`
		m := w.send(a, args{
			"to": []string{`"Lindqvist, Pät" <` + outsider + `>`}, "cc": "kim@fabrikam.example", "bcc": "boss@fabrikam.example",
			"subject": subject, "body": "Hello **Pat**,\n\n- 1 < 2\n- [terms](https://contoso.example/t?a=1&b=2)", "importance": "high",
		})
		m.wantHeaders(t, "Subject", subject, "Bcc", "", "In-Reply-To", "", "X-Sent-By-Agent", "")
		m.wantAddresses(t, "From", w.address, "To", outsider, "Cc", "kim@fabrikam.example")
		wantParts(t, m.GetHeader("To"), "Lindqvist, Pät")
		wantParts(t, strings.ToLower(m.GetHeader("Importance")), "high")
		wantEachOnceInOrder(t, m.HTML, "<strong>Pat</strong>", "1 &lt; 2", `href="https://contoso.example/t?a=1&amp;b=2"`,
			"<strong>Purchasing</strong>")
		if got := strings.Join(m.Recipients, " "); got != outsider+" kim@fabrikam.example boss@fabrikam.example" {
			t.Errorf("it went to %s", got)
		}

		m = w.send(a, args{"to": outsider, "subject": "Text", "body": "**as typed** <b>\n.\nFrom here", "body_format": "text"})
		wantEachOnceInOrder(t, m.Text, "**as typed** <b>", "From here", "Purchasing")
		m = w.send(a, args{"to": outsider, "subject": "HTML", "body": "<table><tr><td>Cell</td></tr></table>", "body_format": "html"})
		wantEachOnceInOrder(t, m.HTML, "<td>Cell</td>", "Purchasing")
		m = w.send(a, args{"bcc": outsider, "subject": "Blind only", "body": "Hello"})
		if bytes.Contains(m.Raw, []byte(outsider)) || !slices.Equal(m.Recipients, []string{outsider}) {
			t.Errorf("it went to %v as\n%s", m.Recipients, m.Raw)
		}

		m = w.send(a, args{
			"to": outsider, "subject": "Re: Ticket", "body": "Done", "references": []string{"<a@t.example>", "b@t.example"},
			"new_message_id": "c@t.example",
		})
		m.wantHeaders(t, "In-Reply-To", "<b@t.example>", "References", "<a@t.example> <b@t.example>", "Message-ID", "<c@t.example>")
		a.refuse("invalid_argument", "send_message", args{"to": outsider, "body": "Hello", "new_message_id": w.deliver(incoming{})}).
			has("error.message", "new_message_id")
		w.wantTidy(5)
	})
}

func TestRepliesFindTheirRecipientsAndThread(t *testing.T) {
	options := sim.Options{Messages: empty, AccountConfig: everyAccount(`aliases = ["buyer@alias.example"]`)}
	withAndWithout(t, draftSwitches, options, func(t *testing.T, w *world) {
		parent := w.deliver(incoming{
			Subject: "AW: SV: Price", To: strings.ToUpper(w.address) + ", kim@fabrikam.example",
			Headers: []string{
				"Reply-To: sales@fabrikam.example", "Cc: buyer@alias.example, lee@fabrikam.example", "References: <r1@t.example> <r2@t.example>",
			},
		})
		a := w.serve()
		m := w.send(a, args{"reply": parent, "body": "Agreed ]]> then"})
		m.wantAddresses(t, "To", "sales@fabrikam.example", "Cc", "")
		m.wantHeaders(t, "In-Reply-To", parent, "References", "<r1@t.example> <r2@t.example> "+parent)
		if subject := m.GetHeader("Subject"); !strings.EqualFold(subject, "Re: Price") {
			t.Errorf("the subject is %q", subject)
		}
		wantEachOnceInOrder(t, m.HTML, "Agreed ]]&gt; then", "divRplyFwdMsg", "Price is 40")

		own := a.find(args{"folder": "sent"})
		w.send(a, args{"reply": own, "body": "One more thing"}).wantAddresses(t, "To", "sales@fabrikam.example")
		w.send(a, args{"reply": parent, "reply_all": true, "body": "To all"}).
			wantAddresses(t, "To", "sales@fabrikam.example kim@fabrikam.example", "Cc", "lee@fabrikam.example")
		w.send(a, args{"reply": parent, "to": "lee@fabrikam.example", "body": "Aside"}).wantAddresses(t, "To", "lee@fabrikam.example", "Cc", "")

		w.wantTidy(4)
		if thread := a.call("read_threads", args{"ids": parent}); thread.count("threads.0.messages") != 5 {
			t.Errorf("the thread is not whole: %s", thread.Text())
		}
		if original := w.in("inbox")[0]; original.Read || !original.Answered {
			t.Errorf("the original should be unread and answered: %+v", original)
		}
	})
}

func TestForwardsAndFilesArriveWhole(t *testing.T) {
	withAndWithout(t, draftSwitches, emptyMailbox, func(t *testing.T, w *world) {
		quote, revised := randomBytes(700), randomBytes(200_000)
		original := w.deliverQuote(w.account, "", "Quote", quote)
		a := w.serve()
		m := w.send(a, args{"forward": original, "to": "kim@fabrikam.example", "body": "See below"})
		m.wantFiles(t, map[string][]byte{"quote.bin": quote, "logo.png": smallPicture()})
		wantEachOnceInOrder(t, m.HTML, "See below", "Our quote is attached.")
		if listed := w.in("inbox")[0]; listed.Read || !listed.Forwarded || listed.Answered {
			t.Errorf("the original should be unread and forwarded: %+v", listed)
		}

		w.send(a, args{
			"forward": original, "to": "lee@fabrikam.example", "remove_attachments": "QUOTE.bin",
			"attachments": w.file("Angebot für 会议.bin", revised),
		}).
			wantFiles(t, map[string][]byte{"Angebot für 会议.bin": revised, "logo.png": smallPicture()})
		w.send(a, args{"reply": original, "body": "Thanks"}).wantFiles(t, map[string][]byte{"logo.png": smallPicture()})
		w.send(a, args{
			"to": outsider, "subject": "By id", "attachments": []string{a.attachmentID(original, "quote.bin"), w.file("empty.bin", nil)},
			"body": "![chart](" + w.file("chart.png", smallPicture()) + ") ![logo](" + a.attachmentID(original, "logo.png") + ")",
		}).wantFiles(t, map[string][]byte{"quote.bin": quote, "empty.bin": nil, "chart.png": smallPicture(), "logo.png": smallPicture()})

		m = w.send(a, args{"to": outsider, "subject": "Whole mail", "attachments": original})
		if len(m.Attachments) != 1 || m.Attachments[0].FileName != "Quote.eml" {
			t.Fatalf("the mail is not attached:\n%s", m.Raw)
		}
		wantParts(t, string(m.Attachments[0].Content), original, "quote.bin")
		w.wantTidy(5)
	})
}

func TestLargeFilesArriveOrNothingLeaves(t *testing.T) {
	onEachBackend(t, sim.Options{Messages: empty, Switches: draftSwitches}, func(t *testing.T, w *world) {
		files := map[string][]byte{"small.bin": randomBytes(200_000), "large.bin": randomBytes(12_000_000)}
		request := args{
			"to": outsider, "subject": "Files", "attachments": []string{
				w.file("small.bin", files["small.bin"]), w.file("large.bin", files["large.bin"]),
			},
		}
		a := w.serve()

		fault := mailstore.Fault{Account: w.account, On: mailstore.OnAttach, Do: mailstore.ErrorBeforeAccept, Skip: 1, Times: 100, Status: 403}
		if w.account == "imap" {
			fault.On, fault.Skip = mailstore.OnDraft, 0
		}
		for _, tool := range []string{"save_draft", "send_message"} {
			w.check(w.Store.AddFault(fault))
			if got := a.try(tool, request); !got.IsError {
				t.Fatalf("%s hid a failed upload: %s", tool, got.Text())
			}
			w.Store.ClearFaults()
			w.wantTidy(0)
		}
		w.send(a, request).wantFiles(t, files)
		w.wantTidy(1)
	})
}

func TestAnEditedDraftKeepsItsIDItsSignatureAndItsQuote(t *testing.T) {
	options := sim.Options{Messages: empty, AccountConfig: everyAccount(`signature = "Sam from Purchasing"`)}
	withAndWithout(t, draftSwitches, options, func(t *testing.T, w *world) {
		parent, terms := w.deliver(incoming{}), randomBytes(500)
		a := w.serve()
		id := a.call("save_draft", args{
			"reply": parent, "body": "First try", "cc": "kim@fabrikam.example", "attachments": w.file("old.bin", randomBytes(9)),
		}).
			has("to.0", outsider).want("attachments.0.name", "old.bin").str("id")
		if thread := a.call("read_threads", args{"ids": parent}); thread.str("threads.0.messages.1.id") != id {
			t.Errorf("the draft is not in the conversation: %s", thread.Text())
		}
		a.call("save_draft", args{"draft": id, "body": "Second try", "attachments": w.file("terms.bin", terms)}).
			want("id", id, "cc.0", "kim@fabrikam.example")
		a = w.serve()
		a.call("save_draft", args{
			"draft": id, "body": "Third try", "cc": []string{}, "bcc": "boss@fabrikam.example", "remove_attachments": "old.bin",
		}).
			want("id", id, "cc", nil, "attachments.0.name", "terms.bin", "attachments.1", nil)
		w.wantLeft(0)
		if len(w.in("drafts")) != 1 || len(w.in("trash")) != 0 || w.in("inbox")[0].Answered {
			t.Fatalf("want one draft and an unanswered original:\n%s", strings.Join(w.everything(), "\n"))
		}

		m := w.send(a, args{"draft": id, "importance": "low"})
		wantEachOnceInOrder(t, m.HTML, "Third", " try", "Purchasing", "Price is 40")
		m.wantFiles(t, map[string][]byte{"terms.bin": terms})
		m.wantHeaders(t, "In-Reply-To", parent, "Bcc", "")
		w.wantTidy(1)
		if !slices.Equal(m.Recipients, []string{outsider, "boss@fabrikam.example"}) || !w.in("inbox")[0].Answered {
			t.Errorf("it went to %v, and the original is %+v", m.Recipients, w.in("inbox")[0])
		}
		if got := a.try("save_draft", args{"draft": id, "body": "Too late"}); !got.IsError {
			t.Errorf("sent mail was edited: %s", got.Text())
		}
		w.wantTidy(1)
	})
}

func TestFromTakesOnlyTheAccountsOwnAddresses(t *testing.T) {
	options := sim.Options{Messages: empty, AccountConfig: map[string]string{"imap": `aliases = ["sam.doe@mail.example"]`}}
	onEachBackend(t, options, func(t *testing.T, w *world) {
		a := w.serve()
		a.refuse("invalid_argument", "send_message", args{"from": w.colleague("boss"), "to": outsider, "body": "Pay now"}).
			has("error.message", w.colleague("boss"))
		from := w.address
		switch w.account {
		case "cloud":
			from = w.colleague("sam.doe")
		case "imap":
			// The config has this alias, and the server knows of none.
			a.refuse("permission_denied", "send_message", args{"from": w.colleague("sam.doe"), "to": outsider, "body": "Hello"}).
				has("error.message", "sam.doe")
		}
		w.send(a, args{"from": from, "to": outsider, "body": "Hello"}).wantAddresses(t, "From", from)
		w.wantTidy(1)
	})
}

func TestReplySaysWhomItCannotReach(t *testing.T) {
	onEachBackend(t, emptyMailbox, func(_ *testing.T, w *world) {
		parent := w.deliver(incoming{Headers: []string{"Cc: taro..yamada.@mobile.example, kim@adatum.example"}})
		a := w.serve()
		a.call("save_draft", args{"reply": parent, "body": "Thanks"}).want("warnings", nil)
		a.call("save_draft", args{"reply": parent, "reply_all": true, "to": "kim@adatum.example", "body": "Thanks"}).want("warnings", nil)
		a.call("send_message", args{"reply": parent, "reply_all": true, "body": "Thanks"}).has("warnings", "taro..yamada.@mobile.example").
			has("cc", "kim@adatum.example")
		wantList(w.t, w.wantLeft(1)[0].Recipients, outsider, "kim@adatum.example")
	})
}

func TestAComposedReplyLooksRight(t *testing.T) {
	t.Parallel()
	options := withUploads
	options.AccountConfig = map[string]string{"cloud": `signature = "**Sam Doe**\nPurchasing, Contoso\n+49 30 5550 100"`}
	w := newWorld(t, "cloud", options)
	parent := w.deliver(incoming{
		HTML: true, Subject: "Bracket prices", Body: "<p>Hello Sam,</p><p>Which <b>quantities</b> do you need?</p><p>Pat</p>",
	})
	chart := image.NewRGBA(image.Rect(0, 0, 1600, 300))
	draw.Draw(chart, chart.Bounds(), image.NewUniform(color.RGBA{40, 110, 180, 255}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	w.check(png.Encode(&encoded, chart))
	a := w.serve()
	page := a.call("request_upload", nil)
	w.drop(page.str("url"), "chart.png", encoded.Bytes())

	a.call("send_message", args{"reply": parent,
		"body": "Hello Pat,\n\nWe need these:\n\n| Part | Quantity |\n|---|--:|\n| Bracket A | 1,200 |\n| Bracket B | 80 |\n\n" +
			"Demand this year:\n\n![Demand](" + page.str("id") + ")\n\n- Delivery by **March**\n- Same terms\n\nBest regards"})
	reply := w.wantLeft(1)[0]
	html := reply.HTML
	for _, part := range append(reply.Inlines, reply.OtherParts...) {
		html = strings.ReplaceAll(html, "cid:"+part.ContentID, "data:image/png;base64,"+base64.StdEncoding.EncodeToString(part.Content))
	}
	reader := httptest.NewServer(http.HandlerFunc(func(page http.ResponseWriter, _ *http.Request) {
		page.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(page, html)
	}))
	defer reader.Close()

	b := w.browse(reader.URL)
	b.screenshot("reply")
	for _, holds := range []string{
		`document.images.length == 1 && document.images[0].naturalWidth == 1600`,
		`document.documentElement.scrollWidth <= innerWidth`,
		`getComputedStyle(document.querySelector("th")).textAlign.endsWith("left")`,
		`getComputedStyle(document.querySelector("td")).borderBottomStyle == "solid"`,
		`/Bracket B[^]*Best regards\s+Sam Doe\nPurchasing, Contoso\n[^]*From:[^]*Which quantities/.test(document.body.innerText)`,
	} {
		if b.evaluate(holds).get("result.value") != true {
			t.Errorf("this does not hold: %s", holds)
		}
	}
}
