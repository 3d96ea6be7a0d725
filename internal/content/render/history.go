package render

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/m365mail/m365mail/internal/mail"
)

// newText leaves out quoted history, but only under an intro that a mail program wrote,
// and only where nothing suggests that the writer added to it or forwards it.
func newText(full string, m mail.Message) string {
	subject, _ := readSubject(m.Subject)
	lines := strings.Split(full, "\n")
	in, found := historyIntro(lines, subject)
	if !found {
		return full
	}
	relation := relationTo(m, lines, in)
	// Outlook introduces replies and forwards alike, so a header block is history only in a reply.
	isReply := relation == mail.Reply
	if relation == mail.Forward || in.block && (!isReply || hasComments(lines, in, m.From.Name)) {
		return full
	}

	above, quoted := trimRules(lines[:in.start]), lines[nextText(lines, in.end):]
	isMarked := len(quoted) > 0 && (isQuoted(quoted[0]) || isQuoted(lines[in.start]))
	var below []string
	if isMarked {
		var interleaved bool
		if below, interleaved = afterQuote(quoted); interleaved {
			return strings.Join(lines[:len(lines)-len(quoted)+len(below)], "\n")
		}
	} else if !isReply || !in.block && !allIndented(quoted) {
		return full // Nothing marks where this quote ends.
	}
	if len(below) == 0 && pointsBelow(above) {
		return full
	}
	// Answers that are typed into a quote usually have a colour of their own.
	if end := min(endOfQuoted(lines, in), len(lines)-len(below)); slices.ContainsFunc(lines[in.end:end], colourMark().MatchString) {
		above = trimRules(lines[:end])
	}
	return cmp.Or(tidy(strings.Join(slices.Concat(above, []string{""}, below), "\n")), full)
}

// endOfQuoted gives where the message under an intro ends.
func endOfQuoted(lines []string, in intro) int {
	if older, ok := findIntro(lines, in.end); ok {
		return older.start
	}
	return len(lines)
}

// historyIntro gives the intro under which history would start, in a message that has the bare subject.
func historyIntro(lines []string, subject string) (intro, bool) {
	first, found := findIntro(lines, 0)
	// An intro in the middle of a quote is part of something that the writer chose to show.
	if before := item(lines, first.start-1); !found || isQuoted(before) && !isRule(before) {
		return intro{}, false
	}
	if !first.block || sameSubject(first.bareSubject(), subject) {
		return first, true
	}
	// If a later block names the subject and the first does not, the first was pasted in.
	for later, ok := findIntro(lines, first.end); ok; later, ok = findIntro(lines, later.end) {
		if later.block && sameSubject(later.bareSubject(), subject) {
			return later, true
		}
	}
	return first, true
}

func allIndented(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return line != "" && line[0] != ' ' && line[0] != '\t' })
}

func sameSubject(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// pointsBelow reports whether the writer says that there are answers in the quote, or leads up to it with a colon.
// It looks for words only in the opening, since signatures and disclaimers use the same words.
func pointsBelow(above []string) bool {
	const openingLines, openingBytes = 20, 600
	if last := item(above, len(above)-1); endsInColon(last) && !strings.Contains(last[:len(last)-1], ":") { // Not ":+1:".
		return true
	}
	opening := clip(strings.Join(above[:min(len(above), openingLines)], " "), openingBytes)
	return containsAny(strings.ReplaceAll(opening, "in line with", ""), inlineWords)
}

// hasComments reports whether the message that is quoted first holds the writer's name or initials in
// brackets. Outlook's "Preface comments with" puts that before whatever is typed into a quote.
func hasComments(lines []string, in intro, writer string) bool {
	tags := nameTags(writer)
	for _, line := range lines[in.end:endOfQuoted(lines, in)] {
		for _, match := range commentTag().FindAllStringSubmatch(line, -1) {
			if slices.Contains(tags, strings.ToLower(match[1])) {
				return true
			}
		}
	}
	return false
}

// nameTags gives the ways in which a writer signs a comment, in lower case.
func nameTags(writer string) []string {
	names := strings.FieldsFunc(strings.ToLower(writer), func(r rune) bool { return !unicode.IsLetter(r) })
	var initials []rune
	for _, name := range names {
		initials = append(initials, []rune(name)[0])
	}
	tags := slices.Concat(names, []string{strings.ToLower(writer), string(initials)})
	slices.Reverse(initials) // Directories write "Lee, Kim".
	return append(tags, string(initials))
}

// commentTag is "[Kim]" or "[Kim: ...", but not the text of a link.
var commentTag = lazyPattern(`\[([^\[\]:]{2,60})(?::|\](?:[^(<]|$))`)

// afterQuote gives what stays of lines that start with a quote. Quotes between answers stay, as their context.
func afterQuote(lines []string) (kept []string, interleaved bool) {
	isAnswer := func(line string) bool { return line != "" && !isQuoted(line) }
	first := slices.IndexFunc(lines, isAnswer)
	if first < 0 {
		return nil, false
	}
	if !slices.ContainsFunc(lines[first:], isQuoted) {
		return lines[first:], false
	}
	last := len(lines) - 1
	for !isAnswer(lines[last]) {
		last--
	}
	return lines[:last+1], true
}

// isQuoted does not count the ">From " that mbox files write.
func isQuoted(line string) bool {
	return strings.HasPrefix(strings.TrimPrefix(line, " "), ">") && !strings.HasPrefix(line, ">From ")
}

// isRule reports whether a line is empty or only draws a line.
func isRule(line string) bool { return strings.Trim(line, "-_=—> ") == "" }

func trimRules(lines []string) []string {
	for len(lines) > 0 && isRule(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// nextText gives the index of the first line at or after from that is not empty, or len(lines).
func nextText(lines []string, from int) int {
	for from < len(lines) && lines[from] == "" {
		from++
	}
	return from
}
