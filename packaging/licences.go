package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-LICENSES.txt"

// addDocuments adds our licence, and those of Go and of every module in the binary, as they require.
func (r *release) addDocuments(ctx context.Context, t target) error {
	licence, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.staged(t, "LICENSE.txt"), licence, 0o644); err != nil {
		return err
	}
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}{{end}}"
	listing, err := r.goFor(ctx, t, "list", "-deps", "-f", format, r.main)
	if err != nil {
		return err
	}
	var notices []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listing)))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		texts, err := noticesIn(dir)
		if err != nil {
			return err
		}
		notices = fmt.Appendf(notices, "======== %s ========\n\n%s", name, texts)
	}
	return os.WriteFile(r.staged(t, noticesFile), notices, 0o644)
}

var noticeName = regexp.MustCompile(`(?i)^(un)?(licen[cs]e|copying|notice|patents)`)

func noticesIn(moduleDir string) ([]byte, error) {
	entries, err := os.ReadDir(moduleDir)
	if err != nil {
		return nil, err
	}
	var texts []byte
	for _, entry := range entries {
		if entry.IsDir() || !noticeName.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(moduleDir, entry.Name()))
		if err != nil {
			return nil, err
		}
		texts = fmt.Appendf(texts, "%s\n", text)
	}
	return texts, nil
}

// writeSBOM lists the modules that the binary itself records.
func (r *release) writeSBOM(ctx context.Context, t target) error {
	return r.tool(ctx, cyclonedx, "bin", "-json", "-std", "-version", "v"+r.version,
		"-output", r.targetOutput(t, ".cdx.json"), r.staged(t, t.program()))
}
