package mailbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/m365mail/m365mail/internal/mail"
)

const (
	// MaxResult is the most characters in a result, but for base64 that was asked for.
	MaxResult = 40_000
	// resultRoom is what is filled with content. The rest is for warnings, cursors and labels.
	resultRoom = MaxResult - 4_000
	// leastText is the least text that each entry of a result gets; past that, ids are put off to another call.
	leastText = 300
	// failureSize is about what one entry of a result's failed list takes.
	failureSize = 100
)

var errNoRoom = mail.Errorf(mail.TooLarge, "no room in this result; ask for it again")

// Encode gives a result's JSON: compact, and without the escapes for HTML, which cost tokens.
func Encode(result any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		panic(err) // Results are plain structs of ours.
	}
	return bytes.TrimSpace(encoded.Bytes())
}

// sizeOf is how many characters value takes up in a list in a result.
func sizeOf(value any) int { return utf8.RuneCount(Encode(value)) + 1 }

// fitting gives how many of entries fit in a result. It is at least one, so that paging always gets on.
func fitting[T any](entries []T) int {
	room := resultRoom
	for i, entry := range entries {
		room -= sizeOf(entry)
		if room < 0 && i > 0 {
			return i
		}
	}
	return len(entries)
}

// textRoom shares one result between entries that each carry a text, which is paged.
type textRoom struct {
	// taken is the size of the entries without their texts.
	taken int
	texts []string
}

// fits reports whether there is room for an entry and a little of its text. There is always room for the first.
func (r *textRoom) fits(entry any) bool {
	needed := r.taken + sizeOf(entry) + leastText*(len(r.texts)+1)
	return len(r.texts) == 0 || needed <= resultRoom-mostFailures*failureSize
}

func (r *textRoom) add(entry any, text string) {
	r.taken += sizeOf(entry)
	r.texts = append(r.texts, text)
}

// pages gives what fits of each text, beside the entries and the failures. The texts each begin at offset.
func (r *textRoom) pages(offset int, failures Failures, notes *Notes) []textPage {
	pages := paginate(r.texts, offset, resultRoom-r.taken-sizeOf(failures.Failed))
	if slices.ContainsFunc(pages, func(page textPage) bool { return page.next > 0 }) {
		notes.warn("long text was cut; give an entry's next_offset as offset for the rest")
	}
	return pages
}

// textPage is part of a text, with the offset of the rest, or 0.
type textPage struct {
	text string
	next int
}

// paginate shares room between texts that each begin at offset.
func paginate(texts []string, offset, room int) []textPage {
	const fieldNames = len(`,"body":"","next_offset":10000000`)
	sizes := make([]int, len(texts))
	for i, text := range texts {
		start, _ := cut(text, MaxResult)
		sizes[i] = sizeOf(start)
	}
	pages := make([]textPage, len(texts))
	for i, size := range share(sizes, room-fieldNames*len(texts)) {
		text, length := cut(texts[i], size)
		pages[i].text = text
		if length > 0 {
			pages[i].next = offset + length
		}
	}
	return pages
}

// share divides room between texts of these sizes: short ones get all they need, and long ones the rest, evenly.
func share(sizes []int, room int) []int {
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	shares := make([]int, len(sizes))
	for done, i := range order {
		shares[i] = min(sizes[i], max(0, room)/(len(sizes)-done))
		room -= shares[i]
	}
	return shares
}

// skip drops the first offset characters of text. It fails for an offset past the end.
func skip(text string, offset int) (string, error) {
	seen := 0
	for i := range text {
		if seen == offset {
			return text[i:], nil
		}
		seen++
	}
	if offset > seen || offset < 0 {
		return "", mail.Errorf(mail.InvalidArgument, "offset %d is outside the text, which has %d characters", offset, seen).
			WithHint("Give the next_offset of the last call, with the same format.")
	}
	return "", nil
}

// cut gives as much of text as takes up room characters in JSON, and how many characters that is, or 0 if it is all.
func cut(text string, room int) (page string, length int) {
	for i, r := range text {
		switch {
		case strings.ContainsRune("\"\\\n\r\t\b\f", r):
			room -= 2
		case r < ' ' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			room -= len(`\u0000`)
		default:
			room--
		}
		if room < 0 && length > 0 {
			return text[:i], length
		}
		length++
	}
	return text, 0
}

// clip shortens text to about limit characters, and shows that it did.
func clip(text string, limit int) string {
	if page, length := cut(text, limit); length > 0 {
		return page + "…"
	}
	return text
}
