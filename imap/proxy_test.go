package imap

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"
)

// serve handles each connection to a new loopback address.
func serve(t testing.TB, handle func(net.Conn)) (address string) {
	listener := listen(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// tamper puts a proxy before the IMAP server, which rewrites each line that the server sends.
func (w *world) tamper(rewrite func(line string) string) {
	address := serve(w.t, func(conn net.Conn) {
		client := tls.Server(conn, serverTLS())
		server, err := tls.Dial("tcp", strings.TrimPrefix(w.options.IMAPURL, "imaps://"), clientTLS())
		if err != nil {
			return
		}
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client)
		}()
		for lines := bufio.NewReader(server); err == nil; {
			var line string
			if line, err = lines.ReadString('\n'); err == nil {
				_, err = io.WriteString(client, rewrite(line))
			}
		}
	})
	w.backend = w.connect(func(o *Options) { o.IMAPURL = "imaps://" + address })
}
