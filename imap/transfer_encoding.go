package imap

import (
	"bufio"
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"strings"
)

// decoder undoes a Content-Transfer-Encoding.
func decoder(encoded io.Reader, encoding string) io.Reader {
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "base64":
		return base64.NewDecoder(base64.RawStdEncoding, &base64Alphabet{source: encoded})
	case "quoted-printable":
		return quotedprintable.NewReader(bufio.NewReaderSize(encoded, 64<<10)) // The buffer bounds a line's length.
	}
	return encoded
}

// base64Alphabet drops other characters and ends at padding, as RFC 2045 section 6.8 tells readers to.
type base64Alphabet struct {
	source io.Reader
	ended  bool
}

func (a *base64Alphabet) Read(p []byte) (kept int, err error) {
	for kept == 0 && err == nil {
		if a.ended {
			return 0, io.EOF
		}
		var n int
		n, err = a.source.Read(p)
		for _, char := range p[:n] {
			if char == '=' {
				a.ended = true
				break
			}
			if isBase64(char) {
				p[kept] = char
				kept++
			}
		}
	}
	return kept, err
}

func isBase64(char byte) bool {
	return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' || '0' <= char && char <= '9' || char == '+' || char == '/'
}
