package ews

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// legalXML drops the characters that Exchange copies from mail into its replies although XML forbids them,
// such as &#x0; (OfficeDev/ews-java-api#156). One of them would make a whole listing unreadable.
func legalXML(reply []byte) []byte {
	if !utf8.Valid(reply) {
		reply = bytes.ToValidUTF8(reply, []byte("\uFFFD"))
	}
	legal := reply[:0]
	for len(reply) > 0 {
		r, size := nextCharacter(reply)
		if isLegal(r) {
			legal = append(legal, reply[:size]...)
		}
		reply = reply[size:]
	}
	return legal
}

// isLegal follows XML 1.0, section 2.2.
func isLegal(r rune) bool {
	if r < ' ' {
		return r == '\t' || r == '\n' || r == '\r'
	}
	return r <= utf8.MaxRune && r != 0xFFFE && r != 0xFFFF
}

// longestReference is the length of &#x0010FFFF;.
const longestReference = 12

// nextCharacter decodes one character of XML text, which may be written as a numeric reference.
func nextCharacter(text []byte) (r rune, size int) {
	if text[0] != '&' || !bytes.HasPrefix(text, []byte("&#")) {
		return utf8.DecodeRune(text)
	}
	digits, _, closed := bytes.Cut(text[2:min(len(text), longestReference)], []byte(";"))
	size, base := len("&#;")+len(digits), 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	number, err := strconv.ParseUint(string(digits), base, 31)
	if !closed || err != nil {
		return '&', 1
	}
	return rune(number), size
}
