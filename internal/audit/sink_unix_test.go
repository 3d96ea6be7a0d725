//go:build unix

package audit

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestSyslogGetsTheLine(t *testing.T) {
	daemon, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	defer daemon.Close()
	log := Open(t.TempDir(), []string{"syslog"})
	log.openSink = func(string) (io.WriteCloser, error) { return dialSyslog("udp", daemon.LocalAddr().String()) }
	defer log.Close()
	must(t, log.Write(Record{Tool: "undo"}))

	must(t, daemon.SetReadDeadline(time.Now().Add(10*time.Second)))
	packet := make([]byte, 2048)
	n, _, err := daemon.ReadFrom(packet)
	must(t, err)
	got := string(packet[:n])
	if !strings.HasPrefix(got, "<13>") || !strings.Contains(got, " m365mail[") || !strings.Contains(got, `"tool":"undo"`) {
		t.Errorf("got %q", got)
	}
}
