package main

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/testkit/testenv"
)

// TestWithoutPeers shares one build among the checks that need the program.
func TestWithoutPeers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is read from /proc")
	}
	testenv.DependOnSources(t)
	b := bench{binary: os.Getenv("M365MAIL_TEST_BINARY"), rounds: 1, calls: 20, out: io.Discard, trace: io.Discard}
	b.prepare(t, nil)
	cache := b.compilePDFEngine(t)

	t.Run("token budgets", func(t *testing.T) {
		t.Parallel()
		for _, u := range b.budgets(t) {
			if u.used > u.most {
				t.Errorf("%s: %d tokens, over the budget of %d", u.title, u.used, u.most)
			}
		}
	})
	for _, on := range backends {
		t.Run("tasks on "+on.title, func(t *testing.T) {
			t.Parallel()
			if on == onIMAP {
				testenv.Program(t, "dovecot")
			}
			for i, result := range b.playRound(t, b.ours, on, cache).outcomes {
				if verdict := result.verdict(""); verdict != "right" || result.requests == 0 || result.tokensOut == 0 {
					t.Errorf("%s: %s, at a cost of %+v", tasks()[i].title, verdict, result.cost)
				}
			}
		})
	}
	t.Run("the other parts, in small", func(t *testing.T) {
		t.Parallel()
		testenv.Program(t, "dovecot")
		var report strings.Builder
		small := b
		small.out = &report
		small.measureStart(t)
		small.compareSizes(t, 20, 40)
		small.measureGrowth(t)
		small.moveFiles(t, 4_000_000, 1_000_000)
		if strings.Count(report.String(), "| Dovecot |") != 3 || strings.Contains(report.String(), "NaN") {
			t.Error(report.String())
		}
	})
	t.Run("the gateway, in small", func(t *testing.T) {
		t.Parallel()
		var report strings.Builder
		small := b
		small.out, small.people, small.shift = &report, 20, 3
		small.peers = []server{b.ours} // The real ones need npm.
		small.loadGateway(t)
		if !strings.Contains(report.String(), "| Calls for each CPU-second of the replica, times m365mail's |") {
			t.Error(report.String())
		}
		if !strings.Contains(report.String(), "| m365mail | 2 / 20 | 6 |") || strings.Contains(report.String(), "NaN") {
			t.Error(report.String())
		}
	})
}

func TestPeersTablesAreWhole(t *testing.T) {
	b := bench{binary: "unused", peersDir: "unused"}
	b.prepare(t, nil)
	if len(b.peers) != 2 || b.peers[0].on() != onGraph || b.peers[1].on() != onIMAP || b.peers[0].Gateway == nil {
		t.Errorf("the peers are %+v", b.peers)
	}
}

func TestIdsAreSpreadOverCalls(t *testing.T) {
	got := step{Arguments: "[{{batch}}]", Batch: 2, Item: "{{n}}:{{id}}"}.calls([]string{"a", "b", "c"})
	if want := []string{"[1:a,2:b]", "[1:c]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWrongMailboxIsNoticed(t *testing.T) {
	unread, copyInSent := sim.Listed{MessageID: "a", Role: "inbox"}, sim.Listed{MessageID: "b", Role: "sent"}
	for want, c := range map[string]struct {
		task
		left  int
		after []sim.Listed
	}{
		"right":             {task{sends: 1}, 1, []sim.Listed{unread, copyInSent}},
		"2 sent":            {task{sends: 1}, 2, []sim.Listed{unread, copyInSent}},
		"0 in Sent":         {task{sends: 1}, 1, []sim.Listed{unread}},
		"1 stray":           {task{}, 0, []sim.Listed{unread, {MessageID: "b", Role: "drafts"}}},
		"1 marked read":     {task{}, 0, []sim.Listed{{MessageID: "a", Role: "inbox", Read: true}}},
		"1 moved":           {task{}, 0, []sim.Listed{{MessageID: "a", Role: "trash"}}},
		"1 lost or doubled": {task{}, 0, nil},
	} {
		flaws := c.flaws(aftermath{before: []sim.Listed{unread}, after: c.after, left: make([]departure, c.left)})
		if got := (outcome{done: true, flaws: flaws}).verdict(""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, k := range tasks() {
		if k.done(aftermath{}) {
			t.Errorf("%s is done when nothing happened", k.title)
		}
	}
}
