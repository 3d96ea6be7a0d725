package tools

import (
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/m365mail/m365mail/internal/audit"
)

func TestACallOfAHiddenToolIsRefusedAndAudited(t *testing.T) {
	cfg := newConfig(t, `mode = "read"`)
	s := serverOn(t, cfg, Options{})
	c, _ := connect(t, s)
	for name, rule := range map[string]string{"send_message": "rule mode", "list_events": "rule toolsets"} {
		if slices.ContainsFunc(listTools(t, s), func(listed listedTool) bool { return listed.Name == name }) {
			t.Errorf("%s is listed", name)
		}
		reply, err := c.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name}})
		if err != nil || !reply.IsError || !strings.Contains(mcp.GetTextFromContent(reply.Content[0]), "policy_denied") {
			t.Errorf("%s gave %+v, %v", name, reply, err)
		}
		found, err := audit.Read(cfg.StateDir, audit.Filter{Tool: name, Decision: audit.Deny})
		if err != nil || found.Total != 1 || !strings.Contains(found.Records[0].Reason, rule) {
			t.Errorf("the audit of %s holds %+v, %v", name, found.Records, err)
		}
	}
}
