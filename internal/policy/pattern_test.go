package policy

import "testing"

func TestBadPatterns(t *testing.T) {
	for _, text := range []string{
		"", "a.example, b.example", "*example.com", "ex*.com", "https://example.com", ".example.com", "a*@example.com", "*.a@example.com", "*.",
	} {
		if _, err := ParsePattern(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
