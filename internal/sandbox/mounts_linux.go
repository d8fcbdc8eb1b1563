package sandbox

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// settings are the parts of /etc that programs need in order to start.
// Files that may hold a password, such as Maven's settings.xml, are left out.
var settings = []string{
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts", "/etc/java*", "/etc/protocols", "/etc/services",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ca-certificates/extracted", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
	"/etc/chromium.d", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/libreoffice", "/etc/ImageMagick-*",
	"/etc/ghostscript", "/var/lib/ghostscript", "/etc/texmf", "/var/lib/texmf", "/etc/groff", "/etc/matplotlibrc",
	"/etc/R/ldpaths", "/etc/R/Renviron", "/etc/php/*/mods-available", "/etc/php/*/cli/conf.d",
}

// Bash starts nothing for a program that it cannot find, so the witness would not
// see that it was tried. This hook fails as Bash does, after a start that must fail.
const (
	notFoundFile = "/etc/bash_env"
	notFoundName = "command_not_found_handle"
	notFoundHook = `() {
	printf '%s: line %s: %s: command not found\n' "$0" "${BASH_LINENO[0]}" "$1" >&2
	exec -a "$1" /not-installed "${@:2}" 2>/dev/null
}`
)

// writeSettings writes the box's own /etc, and makes its /dev/shm.
func (b *Box) writeSettings() error {
	err := errors.Join(os.Mkdir(b.root+"/shm", 0o700), os.Mkdir(b.root+"/etc", 0o700))
	for name, text := range map[string]string{
		"/etc/passwd": "user:x:1000:1000::" + b.Inside(b.Home) + ":/bin/bash\n",
		"/etc/group":  "user:x:1000:\n",
		"/etc/hosts":  "127.0.0.1 localhost sandbox\n::1 localhost\n",
		notFoundFile:  notFoundName + notFoundHook,
	} {
		err = errors.Join(err, os.WriteFile(b.root+name, []byte(text), 0o600))
	}
	return err
}

// mounts returns the arguments with which bubblewrap builds the box's file system.
func (b *Box) mounts() (args []string) {
	mounts := map[string][]string{
		"/proc": {"--proc"}, "/dev": {"--dev"}, "/dev/shm": {"--bind", b.root + "/shm"},
		"/etc": {"--bind", b.root + "/etc"}, "/tmp": {"--bind", b.temp()},
		"/node_modules": {"--symlink", filepath.Join(b.Inside(b.Home), nodeModules)},
	}
	maps.Copy(mounts, b.machineMounts())
	for _, dir := range []string{b.Home, b.Workspace, b.temp()} {
		mounts[b.Inside(dir)] = []string{"--bind", dir}
	}
	// A folder of /tmp that leads to a mount must be a mount too, which cannot be renamed. /tmp is
	// writable, so a command could otherwise leave a symlink for bubblewrap to follow at the next start.
	for _, path := range slices.Collect(maps.Keys(mounts)) {
		below, inTemp := strings.CutPrefix(path, "/tmp/")
		if first, _, _ := strings.Cut(below, "/"); inTemp && mounts["/tmp/"+first] == nil {
			mounts["/tmp/"+first] = []string{"--tmpfs"}
		}
	}
	sealed := []string{"--remount-ro", "/", "--remount-ro", "/dev", "--remount-ro", "/etc"}
	for _, path := range slices.Sorted(maps.Keys(mounts)) { // a folder comes before what lies in it
		args = append(append(args, mounts[path]...), path)
		if mounts[path][0] == "--tmpfs" {
			sealed = append(sealed, "--remount-ro", path)
		}
	}
	return append(args, sealed...)
}

// machineMounts gives, by path, the options that show what a box may read of the machine.
func (b *Box) machineMounts() map[string][]string {
	mounts, shown := map[string][]string{}, b.shown()
	for path, show := range shown {
		above := filepath.Dir(path)
		for _, known := shown[above]; !known && above != "/"; _, known = shown[above] {
			above = filepath.Dir(above)
		}
		target, notLink := os.Readlink(path)
		switch {
		case show == shown[above] || !filetree.Exists(path):
		case !show:
			mounts[path] = []string{"--tmpfs"}
		case notLink == nil && slices.Contains(system, path):
			mounts[path] = []string{"--symlink", target}
		default:
			mounts[path] = []string{"--ro-bind", path}
		}
	}
	patterns := settings
	if b.sandbox.network { // these let programs find other hosts
		patterns = append(slices.Clip(settings), "/etc/resolv.conf", "/etc/hosts")
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			mounts[path] = []string{"--ro-bind-try", path}
		}
	}
	return mounts
}

// shown says of some paths whether a box sees them. Any other is like the nearest above it.
func (b *Box) shown() map[string]bool {
	shown := map[string]bool{}
	programs := []string{
		"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
		"/usr/local/bin", "/usr/local/lib",
	}
	for _, dir := range userFolders() {
		holds := func(path string) bool { return within(path, filetree.Real(dir)) }
		if dir != "" && !slices.ContainsFunc(programs, holds) {
			shown[filetree.Real(dir)] = false
		}
	}
	for _, path := range slices.Concat(system, b.read) {
		shown[path] = true
	}
	return shown
}
