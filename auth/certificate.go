package auth

import (
	"context"
	"sync"
	"time"

	"github.com/AzureAD/microsoft-authentication-library-for-go/apps/confidential"

	"github.com/m365mail/m365mail/internal/mail"
)

// NewCertificate gives Graph tokens for the app itself, with no person and nothing stored. The file holds
// a certificate and its RSA key in PEM form, and is read for each token, so that a renewal needs no restart.
func NewCertificate(file string, o MicrosoftOptions) mail.TokenSource {
	return &certificate{microsoft: microsoft{o}, file: file}
}

type certificate struct {
	microsoft
	file string

	mu    sync.Mutex
	token accessToken
}

func (c *certificate) Token(ctx context.Context, challenge mail.Challenge) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token.serves(challenge, time.Now()) {
		return c.token.Value, nil
	}
	credential, err := c.credential()
	if err != nil {
		return "", err
	}
	scopes := []string{c.GraphURL + "/.default"}
	client, err := confidential.New(c.authority(), c.ClientID, credential,
		confidential.WithInstanceDiscovery(false),
		confidential.WithHTTPClient(httpClient(c.Transport)),
		confidential.WithClientCapabilities(capabilities))
	if err != nil {
		return "", c.explain(err, scopes)
	}
	result, err := client.AcquireTokenByCredential(ctx, scopes, confidential.WithClaims(challenge.Claims))
	if err != nil {
		return "", c.explain(err, scopes)
	}
	c.token = accessToken{Value: result.AccessToken, Expires: result.ExpiresOn.Round(0)}
	return c.token.Value, nil
}

func (c *certificate) credential() (confidential.Credential, error) {
	var credential confidential.Credential
	content, err := readSecretText(c.file)
	if err != nil {
		return credential, err
	}
	certificates, key, err := confidential.CertFromPEM([]byte(content), "")
	if err == nil {
		credential, err = confidential.NewCredFromCert(certificates, key)
	}
	if err != nil {
		return credential, mail.Errorf(mail.InvalidArgument, "certificate_file %s cannot be used: %w", c.file, err).
			WithHint("It must hold the certificate and its unencrypted RSA key in PEM form. " +
				"To convert a .pfx: openssl pkcs12 -in FILE.pfx -noenc -out FILE.pem")
	}
	return credential, nil
}
