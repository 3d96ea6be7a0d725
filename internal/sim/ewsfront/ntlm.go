package ewsfront

import (
	"bytes"
	"crypto"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"golang.org/x/crypto/md4" //nolint:staticcheck // NTLM is defined on MD4.

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// This is the server's side of NTLMv2, as in MS-NLMP. The bare numbers are offsets into the messages of its section 2.2.1.

const ntlmSignature = "NTLMSSP\x00"

// Message types (section 2.2.1).
const (
	negotiateMessage    = 1
	challengeMessage    = 2
	authenticateMessage = 3
)

// Flags (section 2.2.2.5).
const (
	flagsAlways     = 0x02818205 // Unicode, target, NTLM, always sign, domain, target info, version
	flagsOnRequest  = 0xe0080030 // sign, seal, extended session security, 128, key exchange, 56
	flagKeyExchange = 0x40000000
)

// Attribute ids (section 2.2.2.1).
const (
	avEnd      = 0
	avComputer = 1
	avDomain   = 2
	avFlags    = 6
	avTime     = 7
	avService  = 9
	avBinding  = 10
)

var (
	errBadPassword = errors.New("wrong name or password")
	errHandshake   = errors.New("the handshake is malformed, or not bound to this server")
)

// handshake is the first two messages, which the third answers.
type handshake struct{ negotiate, challenge []byte }

// ntlmRules is what a handshake must prove. An empty binding or service is not checked.
type ntlmRules struct {
	account  func(name string) *mailstore.Mailbox
	binding  []byte
	service  string
	needsMIC bool
}

func isNTLM(token []byte, kind uint32) bool {
	return len(token) >= 16 && bytes.HasPrefix(token, []byte(ntlmSignature)) && binary.LittleEndian.Uint32(token[8:]) == kind
}

func newHandshake(negotiate []byte, now time.Time) *handshake {
	le := binary.LittleEndian
	pair := func(id uint16, value []byte) []byte {
		return append(le.AppendUint16(le.AppendUint16(nil, id), uint16(len(value))), value...)
	}
	const secondsFrom1601 = 11644473600
	target := toUTF16("CORP")
	info := slices.Concat(pair(avDomain, target), pair(avComputer, toUTF16("MBX01")),
		pair(avTime, le.AppendUint64(nil, uint64(now.Unix()+secondsFrom1601)*1e7)), pair(avEnd, nil))

	m := make([]byte, 56)
	locate := func(at, offset, length int) {
		le.PutUint16(m[at:], uint16(length))
		le.PutUint16(m[at+2:], uint16(length))
		le.PutUint32(m[at+4:], uint32(offset))
	}
	copy(m, ntlmSignature)
	le.PutUint32(m[8:], challengeMessage)
	locate(12, len(m), len(target))
	le.PutUint32(m[20:], flagsAlways|le.Uint32(negotiate[12:])&flagsOnRequest)
	rand.Read(m[24:32])
	locate(40, len(m)+len(target), len(info))
	copy(m[48:], []byte{10, 0, 0x63, 0x45, 0, 0, 0, 15}) // Windows Server 2019
	return &handshake{negotiate: negotiate, challenge: slices.Concat(m, target, info)}
}

// finish checks the AUTHENTICATE message (section 3.3.2), and gives who sent it.
func (h *handshake) finish(m []byte, rules ntlmRules) (*mailstore.Mailbox, error) {
	if !isNTLM(m, authenticateMessage) || len(m) < 88 {
		return nil, errHandshake
	}
	field := func(at int) []byte {
		length, offset := uint64(binary.LittleEndian.Uint16(m[at:])), uint64(binary.LittleEndian.Uint32(m[at+4:]))
		if offset+length > uint64(len(m)) {
			return nil
		}
		return m[offset : offset+length]
	}
	response, domain, name := field(20), fromUTF16(field(28)), fromUTF16(field(36))
	if len(response) < 48 { // NTLMv1 has 24 bytes.
		return nil, errHandshake
	}
	user := rules.account(strings.TrimPrefix(domain+`\`+name, `\`))
	if user == nil {
		return nil, errBadPassword
	}
	hash := md4.New()
	hash.Write(toUTF16(user.Password))
	key := hmacMD5(hash.Sum(nil), toUTF16(strings.ToUpper(name)+domain))
	proof, blob := response[:16], response[16:]
	if !hmac.Equal(proof, hmacMD5(key, h.challenge[24:32], blob)) {
		return nil, errBadPassword
	}

	pairs := readPairs(blob[28:])
	hasMIC := len(pairs[avFlags]) == 4 && pairs[avFlags][0]&2 != 0
	switch {
	case rules.binding != nil && !bytes.Equal(pairs[avBinding], rules.binding),
		rules.service != "" && !strings.EqualFold(fromUTF16(pairs[avService]), rules.service),
		rules.needsMIC && !hasMIC,
		hasMIC && !h.intact(m, hmacMD5(key, proof), field(52)):
		return nil, errHandshake
	}
	return user, nil
}

// intact checks the message integrity code (section 3.2.5.1.2).
func (h *handshake) intact(m, sessionKey, encryptedKey []byte) bool {
	if binary.LittleEndian.Uint32(m[60:])&flagKeyExchange != 0 {
		cipher, err := rc4.NewCipher(sessionKey)
		if err != nil {
			return false
		}
		sessionKey = make([]byte, len(encryptedKey))
		cipher.XORKeyStream(sessionKey, encryptedKey)
	}
	return hmac.Equal(m[72:88], hmacMD5(sessionKey, h.negotiate, h.challenge, m[:72], make([]byte, 16), m[88:]))
}

func readPairs(data []byte) map[uint16][]byte {
	pairs := map[uint16][]byte{}
	for len(data) >= 4 {
		id, end := binary.LittleEndian.Uint16(data), 4+int(binary.LittleEndian.Uint16(data[2:]))
		if id == avEnd || end > len(data) {
			break
		}
		pairs[id], data = data[4:end], data[end:]
	}
	return pairs
}

// channelBinding is the MD5 of a gss_channel_bindings_struct for tls-server-end-point (RFC 5929, section 4.1).
func channelBinding(der []byte) []byte {
	algorithm := crypto.SHA256
	if certificate, err := x509.ParseCertificate(der); err == nil {
		switch certificate.SignatureAlgorithm {
		case x509.SHA384WithRSA, x509.ECDSAWithSHA384, x509.SHA384WithRSAPSS:
			algorithm = crypto.SHA384
		case x509.SHA512WithRSA, x509.ECDSAWithSHA512, x509.SHA512WithRSAPSS:
			algorithm = crypto.SHA512
		}
	}
	hash := algorithm.New()
	hash.Write(der)
	data := hash.Sum([]byte("tls-server-end-point:"))
	sum := md5.Sum(append(binary.LittleEndian.AppendUint32(make([]byte, 16), uint32(len(data))), data...))
	return sum[:]
}

func hmacMD5(key []byte, parts ...[]byte) []byte {
	mac := hmac.New(md5.New, key)
	mac.Write(slices.Concat(parts...))
	return mac.Sum(nil)
}

func toUTF16(text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return data
}

func fromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
