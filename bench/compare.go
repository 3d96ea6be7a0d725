package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/m365mail/m365mail/internal/sim"
)

// cost is what a task took.
type cost struct {
	tokensIn, tokensOut, calls, requests int
	took                                 time.Duration
}

func (c cost) plus(more cost) cost {
	c.tokensIn += more.tokensIn
	c.tokensOut += more.tokensOut
	c.calls += more.calls
	c.requests += more.requests
	c.took += more.took
	return c
}

// outcome is how a task went.
type outcome struct {
	cost
	done  bool
	flaws []string
}

// round is one process doing every task, in order, on a fresh mailbox.
type round struct {
	// start is what the server costs before its first call.
	start    cost
	outcomes []outcome
	peak     float64
}

func (b *bench) playRound(t testing.TB, table server, on backend, cache string) (r round) {
	within(t, func(t testing.TB) {
		o := b.open(t, on, sim.Options{})
		check(t, os.Symlink(cache, o.cacheDir()))
		s := o.start(table)
		r.start = cost{tokensOut: tokens(t, s.toolList+s.instructions), requests: o.requests(), took: s.started}
		for _, k := range tasks() {
			fmt.Fprintf(b.trace, "\n== %s on %s: %s\n", table.Name, on.title, k.title)
			r.outcomes = append(r.outcomes, s.perform(k, table.Tasks[k.key]))
		}
		r.peak = s.peak()
	})
	return r
}

func (s *session) perform(k task, steps []step) (result outcome) {
	o, t := s.office, s.office.t
	if steps == nil {
		return result
	}
	if k.prepare != nil {
		k.prepare(o)
	}
	a := aftermath{before: o.messages()}
	var kept []string
	for _, step := range steps {
		for _, arguments := range step.calls(kept) {
			e := s.try(step.Tool, expand(arguments, o.variables()))
			a.shown += e.answer
			result.cost = result.plus(cost{tokensIn: e.tokensIn(t), tokensOut: tokens(t, e.answer), calls: 1, took: e.took})
			if step.Keep != "" {
				kept = matches(t, step.Keep, e.answer)
			}
		}
	}
	result.requests = o.requests()
	a.left, a.after = o.departures(), o.messages()
	result.done, result.flaws = k.done(a), k.flaws(a)
	return result
}

// compareTasks sets m365mail beside each peer on that peer's backend, the two taking turns.
func (b *bench) compareTasks(t testing.TB) {
	if b.peers == nil {
		fmt.Fprint(b.out, "\nThe tasks are a comparison: give -peers or a table.\n")
		return
	}
	cache := b.compilePDFEngine(t)
	for _, peer := range b.peers {
		var ours, theirs []round
		for range b.rounds {
			ours = append(ours, b.playRound(t, b.ours, peer.on(), cache))
			theirs = append(theirs, b.playRound(t, peer, peer.on(), cache))
		}
		b.reportTasks(peer, typical(ours), typical(theirs))
	}
}

func (s server) on() backend {
	if s.Backend == "imap" {
		return onIMAP
	}
	return onGraph
}

// typical has the median of each figure, and the worst of each result.
func typical(rounds []round) round {
	middle := func(of func(round) cost) cost {
		count := func(field func(cost) int) int { return medianOf(rounds, func(r round) int { return field(of(r)) }) }
		return cost{
			count(func(c cost) int { return c.tokensIn }), count(func(c cost) int { return c.tokensOut }),
			count(func(c cost) int { return c.calls }), count(func(c cost) int { return c.requests }),
			medianOf(rounds, func(r round) time.Duration { return of(r).took }),
		}
	}
	all := round{start: middle(func(r round) cost { return r.start }), peak: medianOf(rounds, func(r round) float64 { return r.peak })}
	for i := range tasks() {
		result := outcome{cost: middle(func(r round) cost { return r.outcomes[i].cost }), done: true}
		for _, r := range rounds {
			result.done, result.flaws = result.done && r.outcomes[i].done, append(result.flaws, r.outcomes[i].flaws...)
		}
		result.flaws = slices.Compact(slices.Sorted(slices.Values(result.flaws)))
		all.outcomes = append(all.outcomes, result)
	}
	return all
}

func (b *bench) reportTasks(peer server, ours, theirs round) {
	b.table(fmt.Sprintf("m365mail / %s, on %s", peer.Name, peer.on().title),
		"Task", "Tokens in", "Tokens out", "Calls", "Requests", "Time, ms", "Result")
	line := func(title string, ours, theirs cost, verdict string) {
		pair := func(a, b int) string { return number(a) + " / " + number(b) }
		b.row(title, pair(ours.tokensIn, theirs.tokensIn), pair(ours.tokensOut, theirs.tokensOut), pair(ours.calls, theirs.calls),
			pair(ours.requests, theirs.requests), pair(int(ours.took.Milliseconds()), int(theirs.took.Milliseconds())), verdict)
	}
	line("Start, tool list and instructions", ours.start, theirs.start, "")
	ourTotal, theirTotal := ours.start, theirs.start
	for i, k := range tasks() {
		our, their := ours.outcomes[i], theirs.outcomes[i]
		line(k.title, our.cost, their.cost, our.verdict(b.ours.Cannot[k.key])+" / "+their.verdict(peer.Cannot[k.key]))
		if our.done && their.done {
			ourTotal, theirTotal = ourTotal.plus(our.cost), theirTotal.plus(their.cost)
		}
	}
	line("Start and the tasks that both did", ourTotal, theirTotal, "")
	fmt.Fprintf(b.out, "\nm365mail took %.2f times the tokens and %.2f times the time, or %.2f without the start. ",
		ratio(ourTotal.tokensIn+ourTotal.tokensOut, theirTotal.tokensIn+theirTotal.tokensOut), ratio(ourTotal.took, theirTotal.took),
		ratio(ourTotal.took-ours.start.took, theirTotal.took-theirs.start.took))
	fmt.Fprintf(b.out, "Peak memory: %.0f / %.0f MiB.\n", ours.peak, theirs.peak)
}

func (o outcome) verdict(excuse string) string {
	switch {
	case excuse != "":
		return "cannot: " + excuse
	case !o.done:
		return "not done"
	}
	return cmp.Or(strings.Join(o.flaws, ", "), "right")
}
