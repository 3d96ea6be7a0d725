package graph

import (
	"bytes"
	"io"
	"sync"

	json "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// usualAnswer is the most bytes that are gathered in a buffer that is used again. A page of mail with its bodies mostly fits.
const usualAnswer = 1 << 20

var answerBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// borrowBuffer gives one that belongs back in answerBuffers.
func borrowBuffer() *bytes.Buffer {
	buffer, _ := answerBuffers.Get().(*bytes.Buffer)
	buffer.Reset()
	return buffer
}

// readAll is [io.ReadAll], but what is under usualAnswer stays in the buffer.
func readAll(r io.Reader, buffer *bytes.Buffer) ([]byte, error) {
	buffer.Reset()
	switch n, err := buffer.ReadFrom(io.LimitReader(r, usualAnswer)); {
	case err != nil:
		return nil, err
	case n == usualAnswer:
		return io.ReadAll(io.MultiReader(buffer, r))
	}
	return buffer.Bytes(), nil
}

// lenient accepts what encoding/json does. A subject that the server cut off may end in half a surrogate pair.
var lenient = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.MatchCaseInsensitiveNames(true))
})

// unmarshalLarge decodes an answer that holds bodies. The module is Go 1.27's encoding/json/v2, which does so twice as fast.
func unmarshalLarge(data []byte, into any) error { return json.Unmarshal(data, into, lenient()) }

// longText is a string with many escapes. Decoded as a plain string, it would leave its own size in garbage.
type longText string

func (t *longText) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*string)(t))
	}
	quoted, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	buffer := borrowBuffer()
	defer answerBuffers.Put(buffer)
	// The decoder has checked it. All that can still be reported is a broken character, which is replaced.
	text, _ := jsontext.AppendUnquote(buffer.AvailableBuffer(), quoted)
	*t = longText(text)
	return nil
}
