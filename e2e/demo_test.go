package e2e

import (
	"os"
	"testing"
)

func TestDemoShowsOneDeliveryAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	w := bareWorld(t)
	wantParts(t, w.mustRun("demo"), "replayed: true", "1 delivery", "1 copy in Sent", "put back")
	if left, _ := os.ReadDir(w.home); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}
