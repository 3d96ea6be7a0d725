package main

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/config"
)

func TestPauseAndResumeReachALoadedConfig(t *testing.T) {
	c := newComputer(t)
	running, err := config.Load(config.System())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.run(pauseCommand()); err != nil || running.CheckPaused() == nil {
		t.Errorf("not paused: %v", err)
	}
	if _, err := c.run(resumeCommand()); err != nil || running.CheckPaused() != nil {
		t.Errorf("not resumed: %v", err)
	}
	c.write("config.toml", "[policy]\npaused = true")
	if printed, err := c.run(resumeCommand()); printed != "" || err == nil || !strings.Contains(err.Error(), "rule paused") {
		t.Errorf("under a paused policy: %q, %v", printed, err)
	}
}
