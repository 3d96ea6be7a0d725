package imap

import (
	"bytes"
	"io"
	"os"
	"testing"
	"testing/iotest"
)

func TestALargeSpoolLeavesMemoryAndThenTheDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	want := noise(2 * spoolMemory)
	s := must(spoolOf(iotest.HalfReader(bytes.NewReader(want))))(t)
	equal(t, "bytes in memory", len(s.memory), 0)
	equal(t, "read back", bytes.Equal(must(io.ReadAll(s.reader()))(t), want), true)
	s.close()
	equal(t, "files left", len(must(os.ReadDir(dir))(t)), 0)
}
