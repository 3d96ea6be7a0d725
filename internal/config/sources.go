package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Sources is all that a configuration is read from.
type Sources struct {
	Getenv func(string) string
	// Machine reads the machine policy, and gives nil where there is none. It may itself be nil.
	Machine func() (*Document, error)

	// personal finds Desktop, Documents and Downloads, where they need not be in the home folder.
	personal func() []string
}

// System is this computer's variables and machine policy. No variable has a say in where that policy is.
func System() Sources {
	return Sources{Getenv: systemGetenv, Machine: systemPolicy, personal: personalFolders}
}

// Isolated is only the given variables, with no machine policy. It is for simulated servers.
func Isolated(env map[string]string) Sources {
	return Sources{Getenv: func(name string) string { return env[name] }}
}

// MachineFile reads a machine policy from a file, which need not exist.
func MachineFile(path string) func() (*Document, error) {
	return func() (*Document, error) { return readOptional(path) }
}

// Home is the person's home folder, or "".
func (s Sources) Home() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(s.Getenv("USERPROFILE"), s.Getenv("HOME"))
	}
	return s.Getenv("HOME")
}

func (s Sources) underHome(names ...string) string {
	if s.Home() == "" {
		return ""
	}
	return filepath.Join(s.Home(), filepath.Join(names...))
}

// UserConfigDir is os.UserConfigDir for these variables, or "".
func (s Sources) UserConfigDir() string {
	switch runtime.GOOS {
	case "windows":
		return cmp.Or(s.Getenv("APPDATA"), s.underHome("AppData", "Roaming"))
	case "darwin":
		return s.underHome("Library", "Application Support")
	}
	return cmp.Or(s.Getenv("XDG_CONFIG_HOME"), s.underHome(".config"))
}

// userStateDir does not roam between computers, because a database must not.
func (s Sources) userStateDir() string {
	switch runtime.GOOS {
	case "windows":
		return cmp.Or(s.Getenv("LOCALAPPDATA"), s.underHome("AppData", "Local"))
	case "darwin":
		return s.UserConfigDir()
	}
	return cmp.Or(s.Getenv("XDG_STATE_HOME"), s.underHome(".local", "state"))
}

// ourFolder is the folder m365mail in base, or a path inside that. It is "" without a base.
func ourFolder(base string, names ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(base, "m365mail", filepath.Join(names...))
}

// personalDirs gives Desktop, Documents and, last, Downloads.
func (s Sources) personalDirs() []string {
	if s.personal != nil {
		if dirs := s.personal(); dirs != nil {
			return dirs
		}
	}
	if s.Home() == "" {
		return nil
	}
	return []string{s.underHome("Desktop"), s.underHome("Documents"), s.underHome("Downloads")}
}

// absoluteFrom expands a leading ~, and takes a relative path from base.
func (s Sources) absoluteFrom(base, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		if s.Home() == "" {
			return "", errors.New("~ cannot be used, because the home folder is not known")
		}
		return s.underHome(strings.ReplaceAll(path[1:], `\`, "/")), nil
	}
	if strings.HasPrefix(path, "$") || strings.HasPrefix(path, "%") {
		return "", errors.New("variables are not expanded in paths; write ~ for the home folder")
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	if base == "" {
		return "", errors.New("the path must be absolute, or start with ~")
	}
	return filepath.Join(base, path), nil
}

// Absolute expands a leading ~, and takes a relative path from the working folder.
func (s Sources) Absolute(path string) (string, error) {
	dir, _ := os.Getwd() // Without it, a relative path is refused.
	return s.absoluteFrom(dir, path)
}

// pathVariable reads a variable that holds a path.
func (s Sources) pathVariable(name string) (string, error) {
	path, err := s.Absolute(s.Getenv(name))
	if err != nil {
		return "", invalid("%s: %w", name, err)
	}
	return path, nil
}

// ConfigPath is where the user's config is or would be. It is "" where there is no home folder.
func (s Sources) ConfigPath() (string, error) {
	path, err := s.pathVariable("M365MAIL_CONFIG")
	return cmp.Or(path, ourFolder(s.UserConfigDir(), "config.toml")), err
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func realPaths(paths ...string) []string {
	resolved := make([]string, 0, len(paths))
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, realPath(path))
		}
	}
	return resolved
}
