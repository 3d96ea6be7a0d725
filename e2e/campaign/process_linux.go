package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// canDisturb is whether a running process can be stopped, and its disk made to fail.
const canDisturb = true

func freeze(p *os.Process, frozen bool) error {
	if frozen {
		return p.Signal(unix.SIGSTOP)
	}
	return p.Signal(unix.SIGCONT)
}

// failDisk makes every write to a file fail, through the limit on a file's size, which binds root too.
func failDisk(p *os.Process, failing bool) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return err
	}
	limit.Cur = limit.Max
	if failing {
		limit.Cur = 0
	}
	return unix.Prlimit(p.Pid, unix.RLIMIT_FSIZE, &limit, nil)
}
