package sandbox

import (
	"cmp"
	"errors"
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

// networkSettings are what programs need to find other hosts.
var networkSettings = []string{"/etc/resolv.conf", "/etc/hosts"}

// mount is bubblewrap's arguments for one path.
type mount struct {
	path string
	args []string
}

func bind(option, from, to string) mount { return mount{to, []string{option, from, to}} }

func empty(path string) mount { return mount{path, []string{"--tmpfs", path}} }

// layOut writes the box's own /etc, and returns the arguments that build its file system.
func (b *Box) layOut() ([]string, error) {
	etc, shared := filepath.Join(b.root, "etc"), filepath.Join(b.root, "shm")
	err := errors.Join(
		os.Mkdir(shared, 0o700), os.Mkdir(etc, 0o700),
		os.WriteFile(filepath.Join(etc, "passwd"), []byte("user:x:1000:1000::"+b.Inside(b.Home)+":/bin/bash\n"), 0o600),
		os.WriteFile(filepath.Join(b.root, notFoundFile), []byte(notFoundName+notFoundHook), 0o600),
		os.WriteFile(filepath.Join(etc, "group"), []byte("user:x:1000:\n"), 0o600),
		os.WriteFile(filepath.Join(etc, "hosts"), []byte("127.0.0.1 localhost sandbox\n::1 localhost\n"), 0o600),
	)
	mounts := []mount{
		{"/proc", []string{"--proc", "/proc"}}, {"/dev", []string{"--dev", "/dev"}},
		bind("--bind", shared, "/dev/shm"), bind("--bind", b.temp(), "/tmp"), bind("--bind", etc, "/etc"),
		bind("--bind", b.Home, b.Inside(b.Home)), bind("--bind", b.Workspace, b.Inside(b.Workspace)),
	}
	mounts = append(mounts, mount{"/node_modules", []string{"--symlink", filepath.Join(b.Inside(b.Home), nodeModules), "/node_modules"}})
	if b.inside == nil {
		mounts = append(mounts, bind("--bind", b.temp(), b.temp()))
	}
	covered := b.private()
	mounts = append(mounts, b.readOnlyMounts(covered)...)
	sealed := []string{"/", "/dev", "/etc"}
	for _, dir := range slices.Concat(covered, anchors(mounts)) {
		if !slices.ContainsFunc(mounts, func(m mount) bool { return m.path == dir }) {
			mounts, sealed = append(mounts, empty(dir)), append(sealed, dir)
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return strings.Compare(a.path, b.path) })
	var args []string
	for _, m := range mounts {
		args = append(args, m.args...)
	}
	for _, dir := range sealed {
		args = append(args, "--remount-ro", dir)
	}
	return args, err
}

func (b *Box) readOnlyMounts(covered []string) []mount {
	var mounts []mount
	for _, dir := range system {
		target, err := os.Readlink(dir)
		if err == nil {
			mounts = append(mounts, mount{dir, []string{"--symlink", target, dir}})
		} else if filetree.Exists(dir) {
			mounts = append(mounts, bind("--ro-bind", dir, dir))
		}
	}
	patterns := settings
	if b.sandbox.network {
		patterns = slices.Concat(settings, networkSettings)
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			mounts = append(mounts, bind("--ro-bind-try", path, path))
		}
	}
	for i, path := range b.read {
		// A path within another is there already, unless a covered folder lies between them.
		if !withinAny(path, slices.Concat(system, b.read[:i])) || uncovered(path, b.read[:i], covered) {
			mounts = append(mounts, bind("--ro-bind", path, path))
		}
	}
	return mounts
}

// uncovered reports whether a path lies in a covered folder, and no readable folder in there holds it.
func uncovered(path string, read, covered []string) bool {
	return slices.ContainsFunc(covered, func(dir string) bool {
		return within(path, dir) && !slices.ContainsFunc(read, func(outer string) bool { return within(outer, dir) && within(path, outer) })
	})
}

// private returns the user's folders that lie within a readable one, such as a
// repository in /usr/src, and so must be covered.
func (b *Box) private() []string {
	needed := []string{"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib"}
	home, _ := os.UserHomeDir()
	var dirs []string
	for _, dir := range []string{home, repository(), os.TempDir()} {
		if dir == "" {
			continue
		}
		dir = filetree.Real(dir)
		holdsPrograms := slices.ContainsFunc(needed, func(path string) bool { return within(path, dir) })
		if !holdsPrograms && (withinAny(dir, system) || withinAny(dir, b.read)) && filetree.Exists(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// repository returns the root of the repository that we work in, or else the working folder.
func repository() string {
	here, _ := os.Getwd()
	return cmp.Or(filetree.Repository(here), here)
}

// anchors returns the folders directly in /tmp that lead to a mount. They must be
// mounts too, which cannot be renamed: /tmp is writable and outlasts a command, so
// one command could otherwise leave a symlink for bubblewrap to follow in the next.
func anchors(mounts []mount) []string {
	var dirs []string
	for _, m := range mounts {
		if below, ok := strings.CutPrefix(m.path, "/tmp/"); ok {
			first, _, _ := strings.Cut(below, "/")
			dirs = append(dirs, "/tmp/"+first)
		}
	}
	return dirs
}
