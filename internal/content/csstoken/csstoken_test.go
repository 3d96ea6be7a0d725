package csstoken

import (
	"slices"
	"strings"
	"testing"
)

var splits = []struct {
	source, separators string
	want               []string
}{
	{`a:"b;c"; d:e(f;g) ;; h\;i`, ";", []string{`a:"b;c"`, "d:e(f;g)", `h\;i`}},
	{"a:'open\n;b:c", ";", []string{"a:'open", "b:c"}},
	{"a:url(it's);b:url(/*);c:d/* ; */;e", ";", []string{"a:url(it's)", "b:url(/*)", "c:d", "e"}},
	{"12px/1.5\t\na,b", " /", []string{"12px", "1.5", "a,b"}},
	{`u+div>.\31 0 [a~="+"]`, " +>~", []string{"u", "div", `.\31 0`, `[a~="+"]`}},
}

func TestSplit(t *testing.T) {
	for _, c := range splits {
		if got := Split(ReplaceComments(c.source, ""), c.separators); !slices.Equal(got, c.want) {
			t.Errorf("%q gave %q", c.source, got)
		}
	}
}

func FuzzTokensSpellTheirSource(f *testing.F) {
	for _, c := range splits {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var spelt strings.Builder
		for token := range All(source) {
			spelt.WriteString(token.Text)
		}
		if spelt.String() != source {
			t.Errorf("got %q", spelt.String())
		}
	})
}

func FuzzSplitCutsWhereTheLexerDoes(f *testing.F) {
	for _, source := range []string{"margin:0;font:11pt/1.2 Aptos, sans-serif", "a);b]/c}, ;", "<!-- a --> +5 b~=c"} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		const separators = " ,;/+>~"
		// A comment is not flat, and parts nothing.
		if got, want := Split(source, separators), Split("/**/ "+source, separators)[1:]; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
