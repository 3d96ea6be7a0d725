package main

import (
	"strings"
	"testing"
)

func TestExitCodes(t *testing.T) {
	newComputer(t)
	for line, want := range map[string]int{
		"--version": 0, "help resume": 0, "undo nosuch": 1,
		"nosuch": 2, "help nosuch": 2, "completion": 2, "completion nosuch": 2, "version now": 2, "sandbox": 2, "sandbox --dir=": 2,
		"setup sam --auto": 2,
	} {
		if got := run(t.Context(), strings.Fields(line)); got != want {
			t.Errorf("m365mail %s exited with %d, want %d", line, got, want)
		}
	}
}
