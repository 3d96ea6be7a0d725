package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/m365mail/m365mail/internal/sim"
	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

// kind is what is being sent.
type kind string

const (
	newMail     kind = "new mail"
	withFile    kind = "mail with a file"
	largeFile   kind = "mail with a large file"
	withBcc     kind = "mail with Bcc"
	editedDraft kind = "saved draft, adding a file"
	reply       kind = "reply"
	forward     kind = "forward"
	savedDraft  kind = "saved draft"
	scheduled   kind = "scheduled mail"
	recalled    kind = "scheduled mail, then undo"
	invitation  kind = "invitation"
)

// retry is how an agent words the calls after its first.
type retry string

const (
	sameKey       retry = "same key"
	sameKeyReword retry = "same key, reworded"
	newKey        retry = "new key"
	noKey         retry = "no key"
	noKeyReword   retry = "no key, reworded"
)

// plan is one mail that a person wants sent once, and what will go wrong.
type plan struct {
	// subject is the mail's own, by which the checker knows it.
	subject string
	number  int
	kind    kind
	retry   retry
	// racers is how many processes make the first call at once.
	racers int
	// first strikes the first call, and second, if it has an effect, the first retry or the undo.
	first, second fault
	// retrier is the process that retries.
	retrier int
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// drawSwitches leaves a third of the offices with the simulator's plainest behaviour.
func drawSwitches(random *rand.Rand) sim.Switches {
	share := pick(random, 0, 0.3, 0.6)
	return slices.DeleteFunc(sim.SwitchNames(), func(string) bool { return random.Float64() >= share })
}

func drawPlan(random *rand.Rand, backend string, number int) plan {
	kinds := []kind{newMail, withBcc, withFile, reply, reply, forward, savedDraft, editedDraft}
	if backend != "imap" {
		kinds = append(kinds, scheduled, recalled, invitation)
	}
	p := plan{
		subject: fmt.Sprintf("Order %04d", number), number: number, kind: pick(random, kinds...),
		retry:  pick(random, sameKey, sameKey, sameKeyReword, newKey, noKey, noKey, noKeyReword, noKeyReword),
		racers: pick(random, 1, 1, 1, 1, processes), retrier: random.IntN(2),
	}
	if p.kind == withFile && random.IntN(5) == 0 {
		p.kind = largeFile
	}
	p.first = drawFault(random, backend, p.kind)
	if p.kind == recalled || random.IntN(4) == 0 {
		p.second = drawFault(random, backend, p.kind)
	}
	if p.kind == recalled {
		on := pick(random, mailstore.OnMove, mailstore.OnMove, mailstore.OnRead)
		p.second = fault{effect: p.second.effect, variant: p.second.variant, on: on}
	}
	return p
}

func drawFault(random *rand.Rand, backend string, k kind) fault {
	effects := []effect{
		lostRequest, lostReply, errorBefore, errorAfter, throttling, killBefore, killAfter, killAfter, cancellation, closedStdin,
	}
	if canDisturb {
		effects = append(effects, stopAndContinue, failingDisk)
	}
	if backend == "graph" {
		effects = append(effects, expiredToken)
	}
	// The proof that stands in for an answer is a copy in Sent, which these get at once.
	if k != scheduled && k != recalled && k != invitation {
		effects = append(effects, lateSentCopy, silence)
	}
	f := fault{effect: pick(random, effects...), on: mailstore.OnSend, variant: random.IntN(2) == 0}
	if k == invitation {
		f.on = mailstore.OnCalendar
	}
	if f.effect == lateSentCopy || f.effect == silence {
		return f
	}

	// Four in ten strike the submission. The others reach each stage before and after it.
	requests := map[string]int{"graph": 8, "ews": 8, "imap": 30}[backend]
	switch stage := random.IntN(10); {
	case stage < 4:
	case k == largeFile && backend == "graph":
		f.on = mailstore.OnUpload
	case stage == 4:
		f.on = mailstore.OnDraft
	case stage < 7:
		f.on = pick(random, mailstore.OnAttach, mailstore.OnUpdate, mailstore.OnMove)
	case stage < 9:
		f.on, f.skip = mailstore.OnAny, random.IntN(requests)
	default:
		f.on, f.skip, f.afterSubmission = mailstore.OnAny, random.IntN(requests/2), true
	}
	return f
}
