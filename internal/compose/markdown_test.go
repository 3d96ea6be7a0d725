package compose

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"one\r\ntwo":                      "one<br>\ntwo",
		"Dear <Name>,\n\n<div>x</div>":    "Dear &lt;Name&gt;,</p>\n<p>&lt;div&gt;x",
		"Thanks\n-- \nSam":                "<p>Thanks<br>\n--<br>\nSam</p>",
		"```\n-- \n```":                   "<code>-- \n",
		"| a | b |\n|---|--:|\n| 1 | 2 |": `<td align="right" style="border:1px solid`,
		"see https://a.example/x":         `<a href="https://a.example/x">`,
		"[x](javascript:alert(1))":        `<a href="">`,
		"see https://a.example/Größe.":    `>https://a.example/Größe</a>.`,
		"见 https://a.example/x。谢谢":        `>https://a.example/x</a>。谢谢`,
		"„at www.a.example/x“":            `>www.a.example/x</a>“`,
		"~~50~~ 40":                       "<del>50</del> 40",
		"\ufeff# Title":                   "<h1>Title</h1>",
	} {
		if got := mustNew(t, Request{Body: &source}).Body.HTML; !strings.Contains(got, want) {
			t.Errorf("%q lacks %q:\n%s", source, want, got)
		}
	}
	source := "Dear <Name>,\nsee [terms](https://a.example/t).\n\n1. one\n2. two\n\n| a | b |\n|-|-|\n| 12 | 34 |"
	text := mustNew(t, Request{Body: &source}).Body.Text
	wantOnceInOrder(t, text, "Dear <Name>,\nsee", "https://a.example/t", "1. one", "2. two", "12", "34")
	wantNone(t, text, "1234")
}

func TestMarkdownKeepsFiguresAndPaths(t *testing.T) {
	for _, source := range []string{
		"The box is 20*30*40 cm", "10cm*20cm*5cm, and a*b*c", "2**8 or 2**9", `See \\srv\share\a.txt today`,
		`C:\Users\sam\_old_\#1.txt`, `In S:\Line 4\(2026)\.config & more`,
	} {
		if got := mustNew(t, Request{Body: &source}).Body.Text; got != source {
			t.Errorf("%q became %q", source, got)
		}
	}
	for source, want := range map[string]string{
		"*5* of **2*3**":          "<em>5</em> of <strong>2*3</strong>",
		"这是*重要*的":                 "<em>重要</em>",
		`C:\\Users\\sam and \*a`:  `C:\Users\sam and *a`,
		`Note:\*a`:                `Note:*a`,
		"**C:\\a\\_b**\nnext":     "<strong>C:\\a\\_b</strong><br>",
		"C:\\a&b\nnext":           "C:\\a&amp;b<br>",
		"https://a.example/1*2*3": `href="https://a.example/1`,
	} {
		if got := mustNew(t, Request{Body: &source}).Body.HTML; !strings.Contains(got, want) {
			t.Errorf("%q lacks %q:\n%s", source, want, got)
		}
	}
}

func TestInlineImages(t *testing.T) {
	var asked []string
	request := Request{
		Body: new("![](a/chart.png) ![again](a/chart.png) ![](b/chart.png) ![](C:\\My Files (old)\\x y.png) `![](code.png)`"),
		Embed: func(source string) (mail.File, error) {
			asked = append(asked, source)
			return embedAny(source)
		},
	}
	d := mustNew(t, request)
	if diff := cmp.Diff([]string{"a/chart.png", "b/chart.png", `C:\My Files (old)\x y.png`}, asked); diff != "" {
		t.Fatal(diff)
	}
	if len(d.Files) != 3 || d.Files[0].ContentID == d.Files[1].ContentID || strings.Count(d.Body.HTML, `src="cid:`+d.Files[0].ContentID) != 2 {
		t.Errorf("files %v in %s", d.Files, d.Body.HTML)
	}
	wantNone(t, d.Body.HTML+d.Body.Text, "a/chart", "My Files")
	if again := mustNew(t, request); again.Body != d.Body {
		t.Error("the same request gave another body")
	}
}
