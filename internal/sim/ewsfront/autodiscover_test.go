package ewsfront_test

import (
	"net/http"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
)

func TestAutodiscover(t *testing.T) {
	s := start(t)
	const v2, host = "/autodiscover/autodiscover.json/v1.0/sam@plant.example?Protocol=EWS", "autodiscover.plant.example"
	pox := func(address string, prepare func(*http.Request)) answer {
		return s.request(http.MethodPost, "/Autodiscover/Autodiscover.xml",
			`<Autodiscover xmlns="http://schemas.microsoft.com/exchange/autodiscover/outlook/requestschema/2006"><Request><EMailAddress>`+address+
				`</EMailAddress><AcceptableResponseSchema>http://schemas.microsoft.com/exchange/autodiscover/outlook/responseschema/2006a`+
				`</AcceptableResponseSchema></Request></Autodiscover>`, prepare)
	}
	s.contains(s.request(http.MethodGet, v2, "", anonymous), `"Url":"`+s.URL+ewsfront.Path)
	s.contains(pox("sam@plant.example", asSam), "<EwsUrl>"+s.URL+ewsfront.Path)
	s.contains(pox("nobody@plant.example", asSam), "<ErrorCode>500<")
	if a := pox("sam@plant.example", anonymous); a.status != http.StatusUnauthorized {
		t.Errorf("anonymous POX gave %d", a.status)
	}

	s.front.Configure(func(o *ewsfront.Options) {
		o.Autodiscover = ewsfront.Autodiscover{
			NoV2: true, MovedTo: map[string]string{"plant.example": "https://" + host},
			RedirectURL:     map[string]string{host: "https://other.example/x"},
			RedirectAddress: map[string]string{"old@plant.example": "sam@plant.example"},
		}
	})
	s.contains(pox("old@plant.example", asSam), "<RedirectAddr>sam@plant.example<")
	s.contains(pox("sam@plant.example", func(r *http.Request) { asSam(r); r.Host = host }), "<RedirectUrl>https://other.example/x<")
	moved := s.request(http.MethodGet, v2, "", func(r *http.Request) { r.Host = "plant.example" })
	old := s.request(http.MethodGet, v2, "", anonymous)
	if old.status != http.StatusNotFound || moved.header.Get("Location") != "https://"+host+v2 {
		t.Errorf("v2 gave %d, and the moved host %v", old.status, moved.header)
	}
}
