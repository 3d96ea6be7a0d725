package render

import (
	"strings"
	"testing"
)

func TestPreview(t *testing.T) {
	for source, want := range map[string]string{
		`<h1>Hi</h1><hr><a href="https://a.test">there</a><img alt=Logo src=a><div style="displ`: "Hi there",
		`Hi<!-- cut off inside a comment`:                                                      "Hi",
		`Yes<div>On 4 May 2026 at 09:30, Kim wrote:</div><blockquote>Price?`:                   "Yes",
		"Hi<p>MARKER</p>" + strings.Repeat("<br>", 100_000) + "<style>p{display:none}</STYLE>": "Hi",
		strings.Repeat("<br>", 10_000) + "Late":                                                "Late",
		strings.Repeat("é", 500):                                                               strings.Repeat("é", 99) + "…",
	} {
		if got := Preview(htmlMessage(source)); got != want {
			t.Errorf("%.50s gave %q, want %q", source, got, want)
		}
	}
}

func BenchmarkPreview(b *testing.B) {
	m := htmlMessage(`<style>p.MsoNormal{margin:0;font-size:11pt}</style>` +
		strings.Repeat(`<p class=MsoNormal>`+
			`<span style="font-family:Calibri;color:#1F497D">Thanks for the figures, which look right.</span></p>`, 150))
	b.SetBytes(int64(len(m.Body.HTML)))
	for b.Loop() {
		Preview(m)
	}
}

func TestAPreviewKeepsSignsAndDropsLayout(t *testing.T) {
	for _, line := range []string{
		"Balance is - 450 EUR", "tolerance + / - 2 mm", "10 - 12 pallets", "3 * 4 = 12", "load > 5 t, or >= 4 m", "about ~ 40",
		"Lyon -> Paris --> Lille", "Sam - no", "- 450 EUR", "17 | 250",
		"> 500 pcs", ">= 48 h", "> EUR 500", "~ 40 people",
	} {
		for _, body := range []string{line, "<p>" + line + "</p>"} {
			if got := previewAlone(body); got != line {
				t.Errorf("%q gave %q", body, got)
			}
		}
	}
	for body, want := range map[string]string{
		"Balance is -\n450 EUR":                 "Balance is - 450 EUR",
		"*** Note ***\n=====\n# Plan\n- Bolts":  "Note Plan Bolts",
		"| Bolts | 1000 |\n|---|---|\n-- \nKim": "Bolts 1000 Kim",
		"Total ---------- 40":                   "Total 40",
	} {
		if got := previewAlone(body); got != want {
			t.Errorf("%q gave %q, want %q", body, got, want)
		}
	}
}

func TestAPreviewKeepsValuesUnderTheirHeadings(t *testing.T) {
	const head = "<table><tr><th>Name<th>Sick<th>Leave"
	for rows, want := range map[string]string{
		"<tr><td>Kim<td><td>5<tr><td>Pat<td>5<td>": "Name | Sick | Leave ¶ Kim | | 5 ¶ Pat | 5 |",
		"<tr><td>Kim<td>1<td>5":                    "Name Sick Leave Kim 1 | 5",
	} {
		if got := Preview(htmlMessage(head + rows + "</table>")); got != want {
			t.Errorf("%s gave %q, want %q", rows, got, want)
		}
	}
}

func TestTheMessagesOfAListKeepTheirOwnStyles(t *testing.T) {
	const text = `<p class=a>One</p><p class=b style="margin:0">Two</p>`
	costly := `<style>` + strings.Repeat("p{margin:0}", 1000) + `.b{display:none}</style>` + text + strings.Repeat("<p></p>", 500)
	bodies := []struct{ source, want string }{
		{`<style>.a{display:none}</style>` + text, "Two"}, {`<style>.b{display:none}</style>` + text, "One"}, {text, "One Two"},
		{`<style media=print>.a{display:none}</style>` + text, "One Two"},
		{`<style>.a{display:</style><style>none}</style>` + text, "One Two"},
		{costly, "One"}, // A few of these would use up one budget of work.
	}
	var styles StyleCache
	for round := range 6 {
		for _, body := range bodies {
			if got, _ := ReadOpening(Incoming{Message: htmlMessage(body.source), Styles: &styles}).Preview(new(Banners)); got != body.want {
				t.Fatalf("round %d: %.60s gave %q, want %q", round, body.source, got, body.want)
			}
		}
	}
}
