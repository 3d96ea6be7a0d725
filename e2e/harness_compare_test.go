package e2e

import (
	"slices"
	"strings"
	"testing"
)

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %.3000s", part, text)
		}
	}
}

func wantEachOnceInOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	last := -1
	for _, part := range parts {
		at := strings.Index(text, part)
		if strings.Count(text, part) != 1 || at < last {
			t.Fatalf("want %q once each, in that order, in %s", parts, text)
		}
		last = at
	}
}

func wantList(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

// wantSameSet compares two lists in any order, counting repeats.
func wantSameSet(t testing.TB, what string, got, want []string) {
	t.Helper()
	if extra, missing := without(got, want), without(want, got); len(extra)+len(missing) > 0 {
		t.Fatalf("%s has too many:\n%.2000s\nand lacks:\n%.2000s", what, strings.Join(extra, "\n"), strings.Join(missing, "\n"))
	}
}

// without takes each of others out of list once.
func without(list, others []string) (rest []string) {
	counts := map[string]int{}
	for _, entry := range others {
		counts[entry]++
	}
	for _, entry := range list {
		if counts[entry]--; counts[entry] < 0 {
			rest = append(rest, entry)
		}
	}
	return rest
}
