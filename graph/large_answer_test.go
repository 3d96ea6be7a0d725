package graph

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/iotest"
)

func TestAnAnswerOfAnySizeIsReadWhole(t *testing.T) {
	var sent, got [][]byte
	for i, size := range []int{0, 10, usualAnswer - 1, usualAnswer, usualAnswer + 1, 10} {
		content := bytes.Repeat([]byte{byte(i)}, size)
		b := canned(t, "https://graph.test", transportFunc(func(*http.Request) (*http.Response, error) {
			return respond(http.StatusOK, string(content))
		}))
		read := b.call(t.Context(), b.askIdentity(t.Context()))
		if read.Err != nil {
			t.Fatal(read.Err)
		}
		sent, got = append(sent, content), append(got, read.Value)
		broken := io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := readAll(broken, new(bytes.Buffer)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("an answer that breaks after %d bytes gives %v", size, err)
		}
	}
	for i := range sent {
		if !bytes.Equal(got[i], sent[i]) {
			t.Errorf("the answer of %d bytes was changed", len(sent[i]))
		}
	}
}

func TestAMessageWithBrokenTextIsDecoded(t *testing.T) {
	m, err := decodeWire[wireMessage](answer{Value: []byte(`{"Id":"a","subject":"cut \ud83d","body":{"content":"` + "\xff" + `"},` +
		`"receivedDateTime":null,"from":null,"categories":null,"importance":"low","importance":"high"}`)})
	if err != nil || m.ID != "a" || m.Subject != "cut \uFFFD" || m.Body.Content != "\uFFFD" || m.Importance != "high" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestABodyIsDecodedLikeAnyOtherText(t *testing.T) {
	for written, want := range map[string]string{
		`"\u003cp>a\r\n\"b\" \ud83d\ude00"`: "<p>a\r\n\"b\" 😀", `"cut \ud83d here"`: "cut \uFFFD here", "\"a\xffb\"": "a\uFFFDb", `null`: "",
	} {
		m, err := decodeWire[wireMessage](answer{Value: []byte(`{"body":{"content":` + written + `},"subject":` + written + `}`)})
		if err != nil || string(m.Body.Content) != want || m.Subject != want {
			t.Errorf("%s gave %+v, %v", written, m, err)
		}
	}
	for _, written := range []string{`7`, `"\x"`, `"open`} {
		if _, err := decodeWire[wireMessage](answer{Value: []byte(`{"body":{"content":` + written + `}}`)}); err == nil {
			t.Errorf("%s was taken for a body", written)
		}
	}
}

func TestWhatIsDecodedKeepsNothingOfTheAnswer(t *testing.T) {
	decoded := func(text string, overwrite bool) string {
		data := []byte(text)
		var wire struct {
			wireMessage
			Responses []batchItem
			Size      int8
		}
		err := unmarshalLarge(data, &wire)
		if overwrite {
			clear(data)
		}
		return fmt.Sprint(wire, err)
	}
	for _, text := range []string{
		`{"subject":"plain","body":{"content":"plain"},"responses":[{"id":"1","body":{"a":"b"}}]}`,
		`{"size":12345}`, `{"receivedDateTime":"soon"}`, `{"subject":oops}`,
	} {
		if got, want := decoded(text, true), decoded(text, false); got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
}
