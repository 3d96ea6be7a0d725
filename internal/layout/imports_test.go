// Package layout holds the repository to the shape that docs/architecture.md describes.
package layout

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/m365mail/m365mail/"

// layers run from the top down. A package may import only what stands in a lower layer, or inside its own folder.
var layers = [][]string{
	{"cmd", "e2e", "bench", "packaging"},
	{"internal/demo", "internal/doctor", "internal/setup", "internal/admin", "internal/app/apptest"},
	{"internal/app", "tools"},
	{"internal/mailbox", "graph", "ews", "imap", "auth"},
	{"internal/outbox"},
}

// importers names all that may import a package and what is below it.
var importers = map[string][]string{
	"graph": {"internal/app"},
	"ews":   {"internal/app"},
	"imap":  {"internal/app"},
	// Product code must not know that it talks to a simulator.
	"internal/sim": {"cmd", "internal/demo", "e2e", "bench", "internal/mail/mailtest", "internal/app/apptest", "internal/testenv"},
	// The SDK takes minutes to compile, so only one package's tests wait for it.
	"github.com/microsoftgraph":   {"graph"},
	"github.com/mark3labs/mcp-go": {"tools"},
	"modernc.org/sqlite":          {"internal/store"},
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

// layerOf puts what is not listed at the bottom.
func layerOf(path string) int {
	if i := slices.IndexFunc(layers, func(layer []string) bool { return within(path, layer...) }); i >= 0 {
		return i
	}
	return len(layers)
}

func runsDownwards(from, to string) bool {
	if layerOf(to) != layerOf(from) {
		return layerOf(to) > layerOf(from)
	}
	top, _, _ := strings.Cut(from, "/")
	inOwnFolder := top != "internal" && within(to, top)
	return inOwnFolder || layerOf(to) == len(layers)
}

// objection says why from may not import to, or gives "".
func objection(from, to string, ours bool) string {
	for guarded, allowed := range importers {
		if within(to, guarded) && !within(from, guarded) && !within(from, allowed...) {
			return "only " + strings.Join(allowed, ", ") + " may"
		}
	}
	switch {
	case to == "github.com/microsoftgraph/msgraph-sdk-go":
		return "the SDK's root package doubles the time of a cold build"
	case !ours:
	case from == "internal/mail":
		return "the vocabulary imports nothing of ours"
	case within(from, "internal/sim") && !within(to, "internal/sim", "internal/when", "internal/testenv"):
		return "the simulator shares no code with what it judges"
	case !runsDownwards(from, to):
		return "imports run downwards"
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		for _, path := range paths[1:] {
			to, ours := strings.CutPrefix(path, module)
			if why := objection(from, to, ours); why != "" {
				t.Errorf("%s imports %s: %s", from, to, why)
			}
		}
	}
}

func TestWrongImportsAreCaught(t *testing.T) {
	for _, wrong := range [][2]string{
		{"tools", "graph"}, {"internal/mailbox", "tools"}, {"ews", "internal/mailbox"}, {"imap", "ews"}, {"internal/render", "internal/outbox"},
		{"internal/mail", "internal/version"}, {"graph", "internal/sim/mailstore"}, {"internal/sim/graphfront", "internal/mail"},
	} {
		if objection(wrong[0], wrong[1], true) == "" {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
