package config

import (
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/policy"
)

func (t table) unknown(name string, valid []string) error {
	in := ""
	if len(t.path) > 0 {
		in = " in [" + strings.Join(t.path, ".") + "]"
	}
	lower := strings.ToLower(name)
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(lower, a) - distance(lower, b) })
	err := invalid("%s: unknown key %q%s; the nearest valid key is %q", t.doc.place(t.pathTo(name)), name, in, nearest)
	named := func(f field) bool { return f.name == name }
	switch {
	case name == "defaults" || name == "require":
		return err.WithHint("Only the machine policy has the tables [defaults] and [require]. The config and M365MAIL_POLICY cannot set them.")
	case slices.Contains([]string{"password", "client_secret", "secret", "token"}, lower):
		return err.WithHint("No key holds a secret. Run `m365mail login`, or use password_env, password_file or password_command.")
	case name == "policy" || slices.ContainsFunc(policy.Keys(), func(k policy.Key) bool { return k.Name == name }):
		return err.WithHint("Policy keys stand under [policy] in the config, and at the top of a policy file, above any table.")
	case slices.ContainsFunc(t.accountFields(new(Account)), named):
		return err.WithHint("%s is a key of an account, under [accounts.NAME] in the config.", name)
	case slices.ContainsFunc(t.configFields(new(Config)), named):
		return err.WithHint("%s stands at the top of the config, above any table.", name)
	}
	return err
}

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
