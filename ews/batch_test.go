package ews_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/mail"
)

func TestThrottlingIsWaitedOutItemByItem(t *testing.T) {
	t.Parallel()
	b, server := play(t,
		fault("ErrorServerBusy", 1),
		answer(found("A", ""), failure("ErrorServerBusy", 1), failure("ErrorItemNotFound", 0), failure("ErrorBatchProcessingStopped", 0)),
		answer(found("B", ""), found("D", "")))
	got := b.Move(t.Context(), []mail.Ref{"a", "b", "c", "d"}, "f")
	if got[0].Value != "A" || got[1].Value != "B" || mail.CodeOf(got[2].Err) != mail.NotFound || got[3].Value != "D" {
		t.Errorf("got %v", got)
	}
	if last := server.seen()[2]; strings.Contains(last, `Id="a"`) || strings.Contains(last, `Id="c"`) {
		t.Errorf("a finished item was asked about again: %s", last)
	}
}

var itemIDs = regexp.MustCompile(`<t:ItemId Id="(\w+)"`)

func TestABatchThatIsCancelledKeepsWhatWasDone(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	b, server := play(t, func(w http.ResponseWriter, request string) {
		cancel()
		var moved []string
		for _, match := range itemIDs.FindAllStringSubmatch(request, -1) {
			moved = append(moved, found("new"+match[1], ""))
		}
		answer(moved...)(w, request)
	})
	refs := refsUpTo(250)
	got := b.Move(ctx, refs, "f")
	done := len(itemIDs.FindAllString(strings.Join(server.seen(), ""), -1))
	if done == 0 || done == len(refs) {
		t.Fatalf("the server moved %d", done)
	}
	for i, result := range got {
		if i < done && result.Value != "new"+refs[i] || i >= done && result.Err == nil {
			t.Fatalf("the server moved %d, but result %d is %v", done, i, result)
		}
	}
}

func refsUpTo(n int) []mail.Ref {
	refs := make([]mail.Ref, n)
	for i := range refs {
		refs[i] = mail.Ref(fmt.Sprint(i))
	}
	return refs
}

func TestABusyServerThatMakesProgressIsWaitedFor(t *testing.T) {
	t.Parallel()
	b, _ := play(t, func(w http.ResponseWriter, request string) {
		passedOver := slices.Repeat([]string{failure("ErrorServerBusy", 1)}, len(itemIDs.FindAllString(request, -1))-1)
		answer(append([]string{found("new", "")}, passedOver...)...)(w, request)
	})
	for i, got := range b.Move(t.Context(), refsUpTo(20), "f") {
		if got.Err != nil {
			t.Fatalf("message %d: %v", i, got.Err)
		}
	}
}

func TestOneBadIDFailsAlone(t *testing.T) {
	t.Parallel()
	b, _ := play(t, func(w http.ResponseWriter, request string) {
		if strings.Contains(request, `Id="2"`) {
			fault("ErrorInvalidIdMalformed", 0)(w, request)
			return
		}
		answer(slices.Repeat([]string{found("new", "")}, len(itemIDs.FindAllString(request, -1)))...)(w, request)
	})
	for i, got := range b.Move(t.Context(), refsUpTo(9), "f") {
		if (got.Err != nil) != (i == 2) {
			t.Errorf("message %d: %v", i, got.Err)
		}
	}
}

func TestAFaultOfNoOneItemIsNotAskedAgainForEach(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"ErrorNonExistentMailbox", "ErrorToFolderNotFound"} {
		b, server := play(t, fault(code, 0))
		got := b.Move(t.Context(), refsUpTo(250), "f")
		wantError(t, got[249].Err, mail.NotFound, code)
		if n := len(server.seen()); n != 1 {
			t.Errorf("%s took %d requests", code, n)
		}
	}
}
