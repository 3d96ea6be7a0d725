package main

import (
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
)

func TestTheSandboxTakesToolsetsInAnyCase(t *testing.T) {
	options := sim.Options{Dir: "dir", Toolsets: []string{"Calendar", " people"}, MaxMessageSize: 1, UploadAllowance: 1, RequestAllowance: 1}
	if err := checkSandboxFlags(&options); err != nil || strings.Join(options.Toolsets, ",") != "calendar,people" {
		t.Errorf("got %v and %q", err, options.Toolsets)
	}
}
