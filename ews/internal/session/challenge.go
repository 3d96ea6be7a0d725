package session

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

// challenge gives the word that follows scheme in a 401's offers. A proxy may have joined those with commas.
func challenge(response *http.Response, scheme string) (parameter string, offered bool) {
	for offer := range strings.SplitSeq(strings.Join(response.Header.Values("WWW-Authenticate"), ","), ",") {
		name, parameter, _ := strings.Cut(strings.TrimSpace(offer), " ")
		if strings.EqualFold(name, scheme) {
			return parameter, true
		}
	}
	return "", false
}

func (s *Session) notOffered(response *http.Response, scheme string) error {
	var offered []string
	for _, value := range response.Header.Values("WWW-Authenticate") {
		name, _, _ := strings.Cut(value, " ")
		offered = append(offered, strings.TrimSuffix(name, ","))
	}
	return mail.Unsent(mail.Errorf(mail.PermissionDenied, "%s did not take up %s authentication; it offers %.100s",
		s.Host(), scheme, cmp.Or(strings.Join(slices.Compact(offered), ", "), "nothing")).
		WithHint("Set ews_auth to ntlm, basic or oauth (for Bearer), whichever the server offers."))
}

func credentials(scheme string, secret []byte) string {
	return scheme + " " + base64.StdEncoding.EncodeToString(secret)
}
