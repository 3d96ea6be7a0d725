package policy

import (
	"fmt"
	"strings"
)

// Choose gives the choice that text spells, in any letter case, or an error that lists them.
func Choose[T ~string](text string, choices []T) (T, error) {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(text), string(choice)) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%q is not one of %s", text, Join(choices))
}

// Join writes choices for a person, with commas.
func Join[T ~string](choices []T) string { return strings.Join(names(choices), ", ") }

func names[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = string(v)
	}
	return list
}
