package ewsfront_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim/ewsfront"
)

func TestRequestsThatBreakTheSchemaFault(t *testing.T) {
	s := start(t)
	good := find(folder("inbox"), "", "")
	for _, request := range []string{
		find(folder("inbox"), "", `<m:IndexedPageItemView Offset="0" BasePoint="Beginning"/>`),
		find(folder("Inbox"), "", ""),
		find("", "", ""),
		strings.Replace(good, ` Traversal="Shallow"`, "", 1),
		strings.Replace(good, "Shallow", "Deep", 1),
		strings.ReplaceAll(good, "t:BaseShape", "m:BaseShape"),
		get(`Id="x" Key="y"`),
		get(`Id="x"`, `<t:FieldURI FieldURI="item:From"/>`),
		create("SaveOnly", message(toPat+`<t:Subject>late</t:Subject>`)),
		create("SaveOnly", message(`<t:IsRead>True</t:IsRead>`)),
		create("SaveOnly", message(`<t:Subject>&#x1A;</t:Subject>`)),
		create("SaveOnly", `<t:ReplyToItem><t:Attachments/></t:ReplyToItem>`),
	} {
		if a := s.want("ErrorSchemaValidation", request); a.status != http.StatusInternalServerError {
			t.Errorf("status %d for %s", a.status, request)
		}
	}
	s.contains(s.request(http.MethodPost, ewsfront.Path, strings.Replace(soap(good), "Exchange2016", "Exchange2019", 1), asSam),
		"ErrorInvalidRequest")
}
