package main

import (
	"fmt"
	"testing"
)

// footprint is what a process holds after some calls.
type footprint struct {
	memory                  float64
	heap, goroutines, files int
}

// measureGrowth compares a process that has answered many calls with one that has answered a fifth as many.
func (b *bench) measureGrowth(t testing.TB) {
	quick := *b
	quick.latency, quick.imapLatency = 0, 0
	b.table(fmt.Sprintf("After %s calls / after %s", number(b.calls), number(b.calls/5)),
		"Backend", "Memory, MiB", "Live heap, MiB", "Goroutines", "Open files")
	for _, on := range backends {
		many, few := quick.footprintAfter(t, on, b.calls), quick.footprintAfter(t, on, b.calls/5)
		b.row(on.title, fmt.Sprintf("%.1f / %.1f", many.memory, few.memory), fmt.Sprint(many.heap, " / ", few.heap),
			fmt.Sprint(many.goroutines, " / ", few.goroutines), fmt.Sprint(many.files, " / ", few.files))
	}
}

// footprintAfter makes an agent's mix of calls. Memory is the median of the last tenth, since each collection changes it.
func (b *bench) footprintAfter(t testing.TB, on backend, calls int) (f footprint) {
	within(t, func(t testing.TB) {
		traced := b.ours
		traced.Env = map[string]string{"GODEBUG": "gctrace=1"}
		s := b.open(t, on, unlimited()).start(traced)
		ids := matches(t, `"id":"(.*?)"`, s.call("search_messages", `{"folder":"inbox"}`).answer)
		var memory []float64
		for n := range calls {
			id := ids[n/10%len(ids)]
			switch {
			case n%100 == 0:
				s.sendNote(n)
			case n%10 < 3:
				s.call("search_messages", `{"folder":"inbox","limit":5}`)
			case n%10 < 7:
				s.call("read_messages", `{"ids":[%q]}`, id)
			case n%10 == 7:
				s.call("read_threads", `{"ids":[%q]}`, id)
			case n%10 == 8:
				s.call("update_messages", `{"ids":[%q],"flagged":%t}`, id, n/10%2 == 0)
			default:
				s.call("list_folders", `{}`)
			}
			if n >= calls*9/10 {
				memory = append(memory, s.memory())
			}
		}
		f.memory, f.heap, f.files = median(memory), s.liveHeap(), s.openFiles()
		f.goroutines = s.goroutines()
	})
	return f
}
