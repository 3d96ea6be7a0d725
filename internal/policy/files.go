package policy

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// CheckAttach refuses a file outside attach_dirs. The path is absolute, with links resolved.
func (p Policy) CheckAttach(realPath string) error {
	return p.checkPath(realPath, "attach_dirs", "attached", func(l Layer) []string { return l.AttachDirs })
}

// CheckSave refuses a folder outside save_dirs. The path is absolute, with links resolved.
func (p Policy) CheckSave(realDir string) error {
	return p.checkPath(realDir, "save_dirs", "saved to", func(l Layer) []string { return l.SaveDirs })
}

func (p Policy) checkPath(path, rule, verb string, field func(Layer) []string) error {
	for _, protected := range p.protected {
		if _, inside := below(fold(protected), fold(path)); inside {
			return Layer{Name: "every policy"}.refuse(rule, "%s may not be %s: it is part of m365mail's config, state or secrets", path, verb).
				WithHint("No setting allows this.")
		}
	}
	for _, l := range p.layers() {
		dirs := field(l)
		if dirs == nil || slices.ContainsFunc(dirs, func(dir string) bool { return visibleBelow(dir, path) }) {
			continue
		}
		return l.refuse(rule, "%s may not be %s: it is hidden, or outside the allowed folders", path, verb).
			WithHint("The allowed folders are: %s. Names that start with a dot are never allowed.", cmp.Or(strings.Join(dirs, ", "), "none"))
	}
	return nil
}

// below gives the names that lead from dir down to path.
func below(dir, path string) (names []string, inside bool) {
	if runtime.GOOS == "darwin" { // Its disks ignore letter case. On Windows, filepath.Rel does so itself.
		dir, path = fold(dir), fold(path)
	}
	rel, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsAbs(path) {
		return nil, false
	}
	if rel == "." {
		return nil, true
	}
	names = strings.Split(rel, string(filepath.Separator))
	return names, names[0] != ".."
}

// visibleBelow looks only at the names under dir, which may itself lie in a dot folder.
func visibleBelow(dir, path string) bool {
	names, inside := below(dir, path)
	return inside && !slices.ContainsFunc(names, func(name string) bool {
		// On Windows, "key::$DATA" and "key." are other names for the file "key".
		alias := runtime.GOOS == "windows" && (strings.Contains(name, ":") || strings.TrimRight(name, ". ") != name)
		return alias || strings.HasPrefix(name, ".")
	})
}

// CheckURLHost refuses a host, given without its port, that attach_url_hosts leaves out.
func (p Policy) CheckURLHost(host string) error {
	domain, ok := asciiDomain(host)
	for _, l := range p.layers() {
		if l.AttachURLHosts != nil && (!ok || !allows(l.AttachURLHosts, address{domain: domain})) {
			return l.refuse("attach_url_hosts", "attachments may not be fetched from %q", host)
		}
	}
	return nil
}
