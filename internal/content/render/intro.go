package render

import "strings"

const (
	// maxIntroLine is the longest line, and maxLabel the longest label in it, in bytes.
	maxIntroLine = 400
	maxLabel     = 48
	// maxHistorySearch is how many lines are searched for the start of history.
	maxHistorySearch = 20_000
	// A header block has at most maxBlockLines lines, and ends at maxBlockGap in a row that have no label.
	maxBlockLines = 40
	maxBlockGap   = 4
)

// An intro is the lines that a mail program writes above an earlier message.
type intro struct {
	start, end int
	// block is set for a block of header lines, dated if one of them is a date, and subject is as it stands in it.
	block, dated bool
	subject      string
	// sender is the text that names who wrote the earlier message.
	sender string
}

func (in intro) bareSubject() string {
	bare, _ := readSubject(in.subject)
	return bare
}

// findIntro gives the first intro. There is none after a line that announces a forward.
func findIntro(lines []string, from int) (intro, bool) {
	for i := from; i < min(len(lines), maxHistorySearch); i++ {
		line := strings.Trim(lines[i], "> \t")
		if line == "" || len(line) > maxIntroLine {
			continue
		}
		ruled := strings.HasPrefix(line, "--") || strings.HasPrefix(line, "__")
		if (ruled || endsInColon(line)) && containsAny(line, forwardWords) {
			break
		}
		if ruled && containsAny(line, originalWords) {
			in, _ := headerBlock(lines, nextText(lines, i+1))
			in.start, in.end = i, max(i+1, in.end)
			return in, true
		}
		if in, ok := headerBlock(lines, i); ok && !startsInNewText(lines, in) {
			return in, true
		}
		if in, ok := attribution(lines, from, i); ok {
			return in, true
		}
	}
	return intro{}, false
}

func endsInColon(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

// readLabel splits a line such as "From: Kim" into its meaning and its value.
func readLabel(line string) (label, string) {
	start := clip(line, maxLabel)
	name, _, _ := strings.Cut(start, ":")
	name, _, _ = strings.Cut(name, "：")
	at := len(name)
	if at == len(start) {
		return noLabel, ""
	}
	return labels()[strings.ToLower(strings.TrimFunc(name, surroundsLabel))], strings.TrimLeftFunc(line[at:], followsLabel)
}

func surroundsLabel(r rune) bool {
	return r == '>' || r == '*' || r == '|' || r == ' ' || r == '\t' || r == '\u00a0'
}

func followsLabel(r rune) bool {
	return r == ':' || r == '：' || r == '*' || r == '|' || r == ' ' || r == '\t'
}

// headerBlock reads the From, Sent, To and Subject lines that start at a line.
func headerBlock(lines []string, start int) (intro, bool) {
	in := intro{start: start, block: true}
	if first, value := readLabel(item(lines, start)); first == noLabel || first == otherLabel && !strings.Contains(value, "@") {
		return in, false
	}
	var seen [otherLabel + 1]bool
	addressed, gap := false, 0
	for i := start; i < min(len(lines), start+maxBlockLines); i++ {
		meaning, value := readLabel(lines[i])
		if meaning == noLabel {
			gap++
			if gap == maxBlockGap || seen[subjectLabel] {
				break
			}
			continue
		}
		if seen[meaning] && meaning != otherLabel {
			break
		}
		seen[meaning], gap, in.end = true, 0, i+1
		switch meaning {
		case fromLabel:
			addressed, in.sender = strings.Contains(value, "@"), value
		case dateLabel:
			in.dated = true
		case subjectLabel:
			in.subject = value
		}
	}
	return in, isHeader(seen, addressed)
}

// startsInNewText reports whether a block's first line, such as "Date: 5 May", is the writer's own. It is if other text
// stands between it and the From line, or if the header has a date and a subject from that line on.
func startsInNewText(lines []string, in intro) bool {
	from := in.start
	for ; from < in.end; from++ {
		meaning, _ := readLabel(lines[from])
		if meaning == fromLabel {
			break
		}
		if meaning == noLabel && strings.Trim(lines[from], "> ") != "" {
			return true
		}
	}
	if from == in.start {
		return false
	}
	rest, _ := headerBlock(lines, from)
	return rest.dated && rest.bareSubject() != ""
}

// isHeader reports whether labels make a message's header. An itinerary has From, To and Date too,
// so it takes a subject or the sender's address as well.
func isHeader(seen [otherLabel + 1]bool, addressed bool) bool {
	if seen[dateLabel] {
		return seen[fromLabel] && (seen[subjectLabel] || addressed)
	}
	return addressed && seen[subjectLabel] && seen[otherLabel]
}
