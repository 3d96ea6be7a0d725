package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
)

// unlimited lets a benchmark do in minutes what the servers and the policy allow in hours.
func unlimited() sim.Options {
	return sim.Options{RequestAllowance: 1 << 30, UploadAllowance: 1 << 30, Policy: "sends_per_hour = 100000"}
}

// errands is a new process listing, reading and sending.
type errands struct {
	firstList, list, read, send time.Duration
	// barestList is Dovecot's own share of firstList.
	barestList time.Duration
	peak       float64
}

// runErrands sends a mail numbered n, so that it is no duplicate.
func (o *office) runErrands(n int) errands {
	s := o.start(o.bench.ours)
	defer s.stop()
	first, list := s.call("search_messages", `{"folder":"inbox"}`), s.call("search_messages", `{"folder":"inbox"}`)
	read := s.call("read_messages", `{"ids":[%q]}`, s.first("id", list))
	send := s.sendNote(n)
	done := errands{firstList: first.took, list: list.took, read: read.took, send: send.took, peak: s.peak()}
	if o.dovecot != nil {
		done.barestList = o.dovecot.barestList(o.t)
	}
	return done
}

func (s *session) sendNote(n int) exchange {
	e := s.call("send_message", `{"to":["pat@fabrikam.example"],"subject":"Note %d","body":"All is well."}`, n)
	if left := len(s.office.departures()); left != 1 {
		s.office.t.Fatalf("%d mails left: %s", left, e.answer)
	}
	return e
}

func (b *bench) measureScale(t testing.TB) { b.compareSizes(t, 10_000, 100_000) }

// compareSizes runs the same errands on two sizes of inbox, in turns.
func (b *bench) compareSizes(t testing.TB, small, large int) {
	b.table(fmt.Sprintf("An inbox of %s / of %s", number(large), number(small)),
		"Backend", "First list, ms", "Next list, ms", "Read, ms", "Send, ms", "Peak memory, MiB")
	for _, on := range backends {
		within(t, func(t testing.TB) {
			var offices [2]*office
			for i, size := range []int{large, small} {
				options := unlimited()
				options.Messages = size
				offices[i] = b.open(t, on, options)
			}
			var samples [2][]errands
			for n := range 2*b.rounds + 1 {
				for i, o := range offices {
					samples[i] = append(samples[i], o.runErrands(n))
				}
			}
			pair := func(figure func(errands) float64) string {
				large, small := medianOf(samples[0], figure), medianOf(samples[1], figure)
				return fmt.Sprintf("%.0f / %.0f = %.2f", large, small, large/small)
			}
			timed := func(took func(errands) time.Duration) string {
				return pair(func(e errands) float64 { return ratio(took(e), time.Millisecond) })
			}
			b.row(on.title,
				timed(func(e errands) time.Duration { return e.firstList }), timed(func(e errands) time.Duration { return e.list }),
				timed(func(e errands) time.Duration { return e.read }), timed(func(e errands) time.Duration { return e.send }),
				pair(func(e errands) float64 { return e.peak }))
			if on == onIMAP {
				b.row("Dovecot, the barest client", timed(func(e errands) time.Duration { return e.barestList }), "", "", "", "")
			}
		})
	}
}
