package render

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/m365mail/m365mail/internal/mail"
)

// maxPhrases bounds what a Thread remembers. Text past it counts as new.
const maxPhrases = 1_000_000

// usualPhrases is the room that it has at first.
const usualPhrases = 256

// A Thread reads the messages of one conversation, oldest first, so that each text is given once.
// It leaves out only quoted lines that it has seen. So unlike [Read], it finds answers that were typed into
// an Outlook quote, and keeps the history of messages that are not in the mailbox. The zero value is ready.
type Thread struct {
	seed maphash.Seed
	// seen holds whole lines, and pairs and runs of neighbouring words, which survive rewrapping.
	seen map[uint64]bool
}

// Read gives the next message's text, as [Interpret] does.
func (t *Thread) Read(m mail.Message) Text {
	text := Interpret(m)
	lines := strings.Split(text.Full, "\n")
	t.start()
	if in, found := findIntro(lines, 0); found {
		kept, _ := t.newText(lines, in)
		text.New = cmp.Or(kept, text.Full)
	}
	t.remember(text.Full)
	return text
}

// WithAnswers gives a reply's text with whatever its writer typed into the quote, which shows by comparing that with the parent.
func WithAnswers(reply Text, parent mail.Message) Text {
	lines := strings.Split(reply.Full, "\n")
	in, found := findIntro(lines, 0)
	if !found {
		return reply
	}
	var t Thread
	t.start()
	t.remember(fullText(parent, true, new(notes)))
	if !slices.ContainsFunc(lines[in.end:], t.knowsStart) {
		reply.New = reply.Full // It quotes something else, which its writer has pasted in.
		return reply
	}
	if kept, changed := t.newText(lines, in); changed {
		reply.New = kept
	}
	return reply
}

func (t *Thread) start() {
	if t.seen == nil {
		t.seed, t.seen = maphash.MakeSeed(), make(map[uint64]bool, usualPhrases)
	}
}

// remember takes a text with its marks and without, since a quote may have lost them. A mark that a quote has gained is new.
func (t *Thread) remember(text string) {
	t.rememberWords(text)
	if strings.Contains(text, "~~") || colourMark().MatchString(text) {
		t.rememberWords(strings.ReplaceAll(colourMark().ReplaceAllString(text, ""), "~~", ""))
	}
}

func (t *Thread) rememberWords(text string) {
	previous := ""
	var latest wordRun
	for line := range strings.SplitSeq(text, "\n") {
		if len(t.seen) >= maxPhrases {
			return
		}
		words := plainWords(line)
		t.seen[t.key(strings.Join(words, " "), "")] = true
		for _, word := range words {
			if len(t.seen) >= maxPhrases {
				return
			}
			latest.add(maphash.String(t.seed, word))
			// Most words of a thread are quoted, and a long run that was seen has brought the shorter ones.
			if long := latest.key(t.seed, longRun); !t.seen[long] {
				t.seen[long], t.seen[latest.key(t.seed, shortRun)], t.seen[t.key(previous, word)] = true, true, true
			}
			previous = word
		}
	}
}

func (t *Thread) key(first, second string) uint64 {
	return maphash.Comparable(t.seed, [2]string{first, second})
}

// leastPhrase is how many words it takes to know a line without the one before it.
const leastPhrase = 3

func (t *Thread) knowsPhrase(words []string) bool {
	for i := 1; i < len(words); i++ {
		if !t.seen[t.key(words[i-1], words[i])] {
			return false
		}
	}
	return true
}

func (t *Thread) knowsLine(words []string) bool {
	return t.seen[t.key(strings.Join(words, " "), "")] || len(words) >= leastPhrase && t.knowsPhrase(words)
}

// knowsStart reports whether a line starts with words that were seen.
func (t *Thread) knowsStart(line string) bool {
	words := plainWords(line)
	for n := 1; n <= min(len(words), leastPhrase); n++ {
		if t.knowsLine(words[:n]) {
			return true
		}
	}
	return false
}

// knows reports whether a quoted line was seen in this place: after one of the words before. An answer such as "Yes"
// may well have been said elsewhere. But people shorten a marked quote, so there a phrase is known in any place.
func (t *Thread) knows(before, words []string, marked bool) bool {
	if len(before) == 0 || marked && len(words) >= leastPhrase {
		return t.knowsLine(words)
	}
	return t.knowsPhrase(words) && slices.ContainsFunc(before, func(word string) bool { return t.seen[t.key(word, words[0])] })
}

// follow gives the run that ends with a line's words, if they were seen in that order, after the run before.
// In a marked quote, which may have been shortened, a line that is whole or long may start a new run.
func (t *Thread) follow(before wordRun, words []string, marked bool) (after wordRun, ok bool) {
	after = before
	for _, word := range words {
		after.add(maphash.String(t.seed, word))
		for _, length := range [...]int{shortRun, longRun} {
			if after.length < length || t.seen[after.key(t.seed, length)] {
				continue
			}
			if marked && before.length > 0 && (len(words) >= longRun || t.seen[t.key(strings.Join(words, " "), "")]) {
				return t.follow(wordRun{}, words, false)
			}
			return wordRun{}, false
		}
	}
	return after, true
}

func (t *Thread) knowsInPlace(before, words []string) bool {
	return len(before) == 1 && len(words) > 0 && t.knowsLine(words) && t.knows(before, words, false)
}

// newText keeps what is above the first intro. Below it, it keeps what is new, under the intro that says whose text it stands in.
// It reports whether there was any.
func (t *Thread) newText(lines []string, first intro) (text string, changed bool) {
	kept := slices.Clone(trimRules(lines[:first.start]))
	stressed := speaksOfStars(kept)
	for in, more := first, true; more; {
		var next intro
		if next, more = findIntro(lines, in.end); !more {
			next.start = len(lines)
		}
		body := min(nextText(lines, in.end), next.start)
		unseen := t.unseenLines(lines[body:next.start], stressed)
		stressed = stressed || speaksOfStars(unseen)
		// An intro with nothing at all below it may be the writer's own words.
		if len(unseen) > 0 || body == len(lines) {
			kept, changed = append(kept, slices.Concat([]string{""}, lines[in.start:body], unseen)...), true
		}
		in = next
	}
	return tidy(strings.Join(trimRules(kept), "\n")), changed
}

// maxWordsBefore bounds the words that a line is tried after.
const maxWordsBefore = 500

// unseenLines gives what is new in a quoted message, each piece under the known line that it follows.
// With stressed, which is for a writer who says "mine are in bold", so is every line that has bold or italics.
func (t *Thread) unseenLines(lines []string, stressed bool) (unseen []string) {
	inQuote := isQuoted(item(lines, 0))
	// before has the last known word and the new ones since, among which the quoted text may have ended.
	var context, before []string
	var known wordRun
	keeping := false
	last := len(trimRules(lines)) - 1
	for i, line := range lines {
		words := plainWords(line)
		isAnswer := inQuote && !isQuoted(line) && !isRule(line)
		next, follows := t.follow(known, words, inQuote)
		isStressed := stressed && strings.Contains(line, "*")
		switch {
		case !isAnswer && len(words) == 0:
			if keeping {
				unseen = append(unseen, line)
			}
		// An earlier writer's answer below a quote comes back unmarked, in the place where it was.
		case !isAnswer && !isStressed && follows && t.knows(before, words, inQuote), isAnswer && t.knowsInPlace(before, words):
			context, keeping, before, known = []string{line}, false, words[len(words)-1:], next
		case !isAnswer && isAddedInTransit(line, len(before) == 0, i == last):
			keeping = false
		default:
			unseen = append(append(unseen, context...), line)
			context, keeping, known = nil, true, wordRun{}
			before = append(before, words[:min(len(words), max(0, maxWordsBefore-len(before)))]...)
		}
	}
	return unseen
}

// isAddedInTransit reports whether a quoted line is one that gateways put above or below a message, so that its sender's copy lacks it.
func isAddedInTransit(line string, first, last bool) bool {
	return !colourMark().MatchString(line) && (first && isBanner(line) || last && isDisclaimer(line))
}

// decoration is what differs between the HTML and the plain form of the same words.
var decoration = lazyPattern(`\]\([^()\s]*\)|<br>|<(?:https?|mailto|tel):[^<>\s]*>|\[(?:image|cid)[^\]]*\]`)

var (
	// figureSign is a sign before a figure. At the start of a line and before a space, it may be a bullet or the mark of a quote.
	figureSign = lazyPattern(`\S[\s\p{Zs}]+[-+−±<>≤≥]\p{Zs}?\d|^[-+−±]\d|\d\p{Zs}?%|\p{Sc}`)
	signWords  = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("-", " minus ", "−", " minus ", "+", " plus ", "±", " about ", "<", " below ", "≤", " below ",
			">", " above ", "≥", " above ", "%", " percent ", "€", " euro ", "$", " dollar ", "£", " pound ", "¥", " yen ")
	})
)

// spellSigns makes words of the signs that belong to figures, so that changing one in a quote changes its line.
func spellSigns(line string) string {
	if !strings.ContainsAny(line, "0123456789") {
		return line
	}
	line = line[quoteMarks(line):]
	if printableLength(line) == len(line) && !strings.ContainsAny(line, "-+<>%$") { // The pattern is slow to fail.
		return line
	}
	return figureSign().ReplaceAllStringFunc(line, signWords().Replace)
}

// plainWords counts the mark of struck text as a word, and so too a line of signs such as "?".
func plainWords(line string) []string {
	if strings.Contains(line, "]") || strings.Contains(line, "<") {
		line = decoration().ReplaceAllString(line, " ")
	}
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(spellSigns(line), "~~", " struck ")), partsWords)
	if len(words) == 0 && strings.ContainsAny(line, "?!+") {
		return []string{strings.Trim(line, "> ")}
	}
	return words
}

func partsWords(r rune) bool {
	if r <= unicode.MaxASCII {
		return !isASCIILetter(r) && (r < '0' || r > '9')
	}
	return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.So)
}
