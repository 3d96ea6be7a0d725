package config

import (
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/policy"
)

// field reads one key into its place.
type field struct {
	name string
	kind policy.Kind
	set  func(policy.Value) error
}

func parsedField[T any](name string, target *T, parse func(string) (T, error)) field {
	return field{name, policy.Text, func(v policy.Value) (err error) {
		if v.Text != "" {
			*target, err = parse(v.Text)
		}
		return err
	}}
}

func textField(name string, target *string) field {
	return parsedField(name, target, func(text string) (string, error) { return text, nil })
}

func choiceField(name string, target *string, choices ...string) field {
	return parsedField(name, target, func(text string) (string, error) { return policy.Choose(text, choices) })
}

func saveSentField(target *string) field {
	return choiceField("save_sent", target, "auto", "always", "never")
}

func addressesField(name string, target *[]string) field {
	return field{name, policy.List, func(v policy.Value) error {
		for _, text := range v.List {
			address, err := bareAddress(text)
			if err != nil {
				return err
			}
			*target = append(*target, address)
		}
		return nil
	}}
}

// urlField never repeats the value in an error, in case it holds a password.
func urlField(name string, target *string, schemes ...string) field {
	return parsedField(name, target, func(text string) (string, error) {
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
			return "", fmt.Errorf("must be a URL that starts with %s://", strings.Join(schemes, ":// or "))
		}
		if u.User != nil {
			return "", errors.New("must not hold a user name or password")
		}
		return strings.TrimRight(u.String(), "/"), nil
	})
}

// proxyField also takes "host:port", as Windows shows a proxy.
func proxyField(target *string) field {
	f := urlField("proxy", target, "http", "https", "socks5")
	return field{f.name, f.kind, func(v policy.Value) error {
		if v.Text != "" && !strings.Contains(v.Text, "://") {
			v.Text = "http://" + v.Text
		}
		return f.set(v)
	}}
}

func bareAddress(text string) (string, error) {
	address, err := parseAddress(text)
	if err != nil {
		return "", err
	}
	return address.Address, nil
}

func parseAddress(text string) (*netmail.Address, error) {
	address, err := netmail.ParseAddress(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a mail address such as sam@example.com", text)
	}
	return address, nil
}

func parseTenant(text string) (string, error) {
	if strings.ContainsAny(text, `/\?#@: `) {
		return "", fmt.Errorf("%q is not a tenant's domain or id", text)
	}
	return strings.ToLower(text), nil
}

// oneLine catches "PLANT\ray" in double quotes, where TOML reads \r as a control character.
func oneLine(text string) (string, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return "", errors.New(`holds a control character; put a value with a backslash in single quotes, as in 'PLANT\sam'`)
	}
	return text, nil
}
