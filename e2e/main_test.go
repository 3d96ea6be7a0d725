// Package e2e tests the built program, in processes of its own, against the simulator and outside judges.
// Tests assert on the mailbox and on what left, not only on a tool's answer.
//
// The files named harness_* hold no tests. Start with harness_world_test.go, which has the sandbox and the
// workstation, and harness_agent_test.go, which has the MCP host; then read main_job_test.go.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

// binary is the program under test: M365MAIL_TEST_BINARY, or a fresh build.
var binary = os.Getenv("M365MAIL_TEST_BINARY")

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	// These tests mostly wait, so more run at once than there are cores, unless -parallel says otherwise.
	_ = flag.Set("test.parallel", strconv.Itoa(max(8, runtime.NumCPU())))
	flag.Parse()
	if binary == "" {
		dir, err := os.MkdirTemp("", "m365mail-e2e-")
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "m365mail.exe")
		if output, err := exec.Command("go", "build", "-o", binary, "../cmd/m365mail").CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "%s%v\n", output, err)
			return 1
		}
	}
	return m.Run()
}
