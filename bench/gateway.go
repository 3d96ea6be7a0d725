package main

import (
	"fmt"
	"testing"
	"time"
)

// The gateway's targets.
const (
	mostMemory       = 300 // MiB
	mostSlowdown     = 1.5
	mostMemoryGrowth = 1.2
	leastLead        = 2.0
)

// active is how many of the tenant's people are at work.
func (b *bench) active() int { return b.people / 10 }

// gatewayRun is one replica's life.
type gatewayRun struct {
	// few is the active people's work before the rest of the tenant has come, and all is that after.
	alone, few, all shift
	arrival         cpuUse
	peak            float64
	// peers are those that have an HTTP mode.
	peers []peerRun
}

// peerRun is a peer's shift, and then the CPU time that a call took it and the gateway while they took turns.
type peerRun struct {
	name string
	shift
	ours, theirs cpuUse
}

// measureGateway runs one replica for a tenant, and then gives the active people's work to each peer.
func (b *bench) measureGateway(t testing.TB) { within(t, b.loadGateway) }

func (b *bench) loadGateway(t testing.TB) {
	n := b.openTenant(t)
	var run gatewayRun
	n.withReplica(b.ours, func(r *replica) {
		active := r.signIn(1, b.active())
		r.arrive(active[:1])
		run.alone = r.work(active[:1], 2*b.shift*len(routine), 0)
		r.arrive(active[1:])
		run.few = r.work(active, b.shift, b.pace)
		run.arrival = r.arrive(r.signIn(b.active()+1, b.people))
		r.arrive(active)
		run.all = r.work(active, b.shift, b.pace)
		for _, peer := range b.peers {
			n.withReplica(peer, func(other *replica) { run.peers = append(run.peers, b.compareReplicas(peer.Name, r, other, active)) })
		}
		run.peak = r.peak()
	})
	b.reportGateway(run)
}

// compareReplicas has the two take turns, with one call of each person to a turn. A shared machine's speed can drift
// by a third in a minute, and this way it does so for both. What either uses while it waits counts too.
func (b *bench) compareReplicas(name string, ours, theirs *replica, ourPeople []*person) peerRun {
	theirPeople := theirs.signIn(1, b.active())
	theirs.arrive(theirPeople)
	// Node compiles what it runs often, so it first gets a round that does not count.
	theirs.work(theirPeople, b.shift, b.pace/3)
	run := peerRun{name: name, shift: theirs.work(theirPeople, b.shift, b.pace)}

	turns, oursBefore, theirsBefore := 3*b.shift, ours.cpuUse(), theirs.cpuUse()
	for range turns {
		ours.work(ourPeople, 1, b.pace)
		theirs.work(theirPeople, 1, b.pace)
	}
	run.ours, run.theirs = ours.cpuUse().since(oursBefore, turns*b.active()), theirs.cpuUse().since(theirsBefore, turns*b.active())
	return run
}

// withReplica does nothing for a server that has no HTTP mode.
func (n *tenant) withReplica(s server, use func(*replica)) {
	if s.Gateway != nil {
		r := n.startReplica(s.Gateway)
		defer r.stop()
		use(r)
	}
}

func (b *bench) reportGateway(run gatewayRun) {
	active, people := number(b.active()), number(b.people)
	b.table(fmt.Sprintf("%s people, %s of them active", people, active), "Server", "Active / seen", "Calls", "List, median ms",
		"List, 95th percentile ms", "Graph requests a call", "CPU a call, ms", "PostgreSQL's, ms", "Memory, MiB")
	row := func(name, who string, s shift) {
		b.row(name, who, number(s.calls), milliseconds(s.percentile(50)), milliseconds(s.percentile(95)),
			fmt.Sprintf("%.1f", ratio(s.requests, s.calls)), milliseconds(s.cpu.server), milliseconds(s.cpu.database), fmt.Sprintf("%.0f", s.memory))
	}
	row(b.ours.Name, "1 / 1", run.alone)
	row(b.ours.Name, active+" / "+active, run.few)
	row(b.ours.Name, active+" / "+people, run.all)
	for _, peer := range run.peers {
		peer.cpu.database = 0
		row(peer.name, active+" / "+active, peer.shift)
	}
	fmt.Fprintf(b.out, "\nA newcomer's first list and read took %s ms of CPU together, and %s ms of PostgreSQL's.\n",
		milliseconds(run.arrival.server), milliseconds(run.arrival.database))
	for _, peer := range run.peers {
		fmt.Fprintf(b.out, "\nIn turns, a call took %s ms of the replica's CPU and %s ms of PostgreSQL's, against %s ms of %s's.\n",
			milliseconds(peer.ours.server), milliseconds(peer.ours.database), milliseconds(peer.theirs.server), peer.name)
	}

	b.table("The gateway's targets", "Measure", "Target", "Figure", "Result")
	target := func(measure, bound string, figure float64, met bool) {
		b.row(measure, bound, fmt.Sprintf("%.2f", figure), map[bool]string{true: "Met", false: "**Missed**"}[met])
	}
	slowdown, growth := ratio(run.all.percentile(95), run.alone.percentile(95)), ratio(run.all.memory, run.few.memory)
	target("Peak memory, MiB", fmt.Sprint("Under ", mostMemory), run.peak, run.peak < mostMemory)
	target("A list's 95th percentile, times that of one person alone",
		fmt.Sprint("At most ", mostSlowdown), slowdown, slowdown <= mostSlowdown)
	target(fmt.Sprintf("Memory with %s seen, times that with %s", people, active),
		fmt.Sprint("At most ", mostMemoryGrowth), growth, growth <= mostMemoryGrowth)
	for _, peer := range run.peers {
		for _, ours := range []struct {
			whose string
			cpu   time.Duration
		}{{"the replica", peer.ours.server}, {"the replica and PostgreSQL", peer.ours.server + peer.ours.database}} {
			lead := ratio(peer.theirs.server, ours.cpu)
			target(fmt.Sprintf("Calls for each CPU-second of %s, times %s's", ours.whose, peer.name),
				fmt.Sprint("At least ", leastLead), lead, lead >= leastLead)
		}
	}
}
