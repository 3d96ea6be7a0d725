package sim_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/policy"
	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/simtest"
)

func TestSandboxFilesConfigureTheProduct(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's ü")
	simtest.Start(t, sim.Options{Dir: dir, Toolsets: []string{"calendar"}})
	var sandbox sim.Sandbox
	if data, err := os.ReadFile(filepath.Join(dir, "sandbox.json")); err != nil || json.Unmarshal(data, &sandbox) != nil {
		t.Fatalf("sandbox.json is %s, %v", data, err)
	}
	cfg, err := config.Load(config.Isolated(sandbox.Env))
	if err != nil {
		t.Fatal(err)
	}
	if cfg.DownloadDir != sandbox.FilesDir || cfg.Accounts[0].GraphURL != sandbox.Accounts["cloud"].URL || !cfg.Policy.Has(policy.Calendar) {
		t.Errorf("the config is %+v", cfg)
	}
}

func TestStartKeepsAConfigThatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := simtest.Start(t, sim.Options{Dir: dir}).Env()["M365MAIL_CONFIG"]
	simtest.Start(t, sim.Options{Dir: dir})
	if err := os.WriteFile(file, []byte("# mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := sim.Start(sim.Options{Dir: dir})
	if kept, _ := os.ReadFile(file); err == nil || string(kept) != "# mine" {
		t.Errorf("got %v, and the config is now %q", err, kept)
	}
}

func TestSeedIsTheSameEachTime(t *testing.T) {
	t.Parallel()
	first, second := simtest.Start(t, sim.Options{}), simtest.Start(t, sim.Options{})
	for _, account := range []string{"cloud", "onprem", "imap"} {
		a, _ := first.Mailbox(account)
		b, _ := second.Mailbox(account)
		if diff := cmp.Diff(a, b); diff != "" {
			t.Errorf("%s: %s", account, diff)
		}
		if inbox, _ := first.Store.Mailbox(account).FindFolder("inbox"); inbox.Total != 60 || inbox.Unread == 0 {
			t.Errorf("%s has the inbox %+v", account, inbox)
		}
	}
	if left := first.Store.Outbound(); len(left) != 0 {
		t.Errorf("seeding sent %d messages", len(left))
	}
}

func BenchmarkLargeMailbox(b *testing.B) {
	var before, after runtime.MemStats
	for b.Loop() {
		runtime.GC()
		runtime.ReadMemStats(&before)
		s, err := sim.Start(sim.Options{Dir: b.TempDir(), Messages: 100_000, Fill: []string{"cloud"}})
		if err != nil {
			b.Fatal(err)
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		s.Close()
	}
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/(1<<20), "MiB")
}
