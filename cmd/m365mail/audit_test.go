package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/m365mail/m365mail/internal/audit"
)

func TestAuditFiltersAndKeepsTextAsText(t *testing.T) {
	c := newComputer(t)
	log := audit.Open(c.home, nil)
	err := errors.Join(
		log.Write(audit.Record{
			Mailbox: "sam@contoso.example", Tool: "send_message", Decision: audit.Deny,
			Recipients: []string{"x@out.example"}, Reason: "no\nforged\x1b[2J",
		}),
		log.Write(audit.Record{Mailbox: "help@contoso.example", Tool: "move_messages", Decision: audit.Allow, Count: 3}))
	if err != nil {
		t.Fatal(err)
	}
	printed, err := c.run(auditCommand(), "--account", "work", "--since", "1h")
	if err != nil || strings.Count(printed, "\n") != 2 || !strings.Contains(printed, "to x@out.example; no forged [2J") {
		t.Errorf("got %q, %v", printed, err)
	}
	if printed, err := c.run(auditCommand(), "--json"); err != nil || printed != c.read("audit.jsonl") {
		t.Errorf("got %q, %v", printed, err)
	}
	for _, flag := range []string{"--since=soon", "--decision=denied", "--account=wrok", "--limit=-1"} {
		if _, err := c.run(auditCommand(), flag); !errors.As(err, new(usageError)) {
			t.Errorf("%s: %v", flag, err)
		}
	}
}
