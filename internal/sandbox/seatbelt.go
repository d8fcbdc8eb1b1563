package sandbox

import (
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// seatbeltProgram is named in full, so that nothing on PATH can stand in for it.
const seatbeltProgram = "/usr/bin/sandbox-exec"

//go:embed seatbelt.sb
var seatbeltBase string

// seatbeltNetwork is for AllowNetwork. Of the machine's Unix sockets it opens only the one that resolves names.
const seatbeltNetwork = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow file-read* (literal "/private/var/run/resolv.conf"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))
`

// seatbeltWords returns the words that confine a command to a box and give it its variables.
func (b *Box) seatbeltWords(env []string) []string {
	rules, parameters := seatbeltBase, []string{}
	// Each %[1]s in a rule stands for the path. That is passed as a parameter, so it is never read as a rule.
	add := func(rule, path string) {
		name := fmt.Sprintf("PATH_%d", len(parameters))
		parameters = append(parameters, "-D"+name+"="+path)
		rules += fmt.Sprintf(rule+"\n", `(param "`+name+`")`)
	}
	reads := map[string]string{} // by real paths, since Seatbelt sees no others
	for _, path := range append(userFolders(), "/opt/homebrew/var", "/usr/local/var") {
		reads[filetree.Real(path)] = "deny"
	}
	for _, path := range slices.Concat(system, b.read) {
		reads[filetree.Real(path)] = "allow"
	}
	for _, path := range slices.Sorted(maps.Keys(reads)) { // a folder comes before what lies in it
		add("("+reads[path]+" file-read* (subpath %[1]s))", path)
	}
	// The dynamic loader lists "/", and some programs every folder above their own.
	add("(allow file-read* (path-ancestors %[1]s))", b.Workspace)
	for _, dir := range []string{b.Home, b.Workspace, b.temp()} {
		add(`(allow file-read* file-write* (subpath %[1]s))
(allow network-bind (local unix-socket (subpath %[1]s)))
(allow network-outbound (remote unix-socket (subpath %[1]s)))`, dir)
		// We would follow a symlink that a command put in the folder's place.
		add("(deny file-write-unlink (literal %[1]s))", dir)
	}
	if b.sandbox.network {
		rules += seatbeltNetwork
	} else if b.server != nil {
		// It must be the remote address: a rule on the local one admits every connection.
		rules += fmt.Sprintf("(allow network-outbound (remote ip \"localhost:%d\"))\n", b.port)
	}
	// There is no private /tmp for Claude Code, and Apple's settings for Git name the keychain.
	own := []string{"/usr/bin/env", "-i", "CLAUDE_CODE_TMPDIR=" + b.temp(), "GIT_CONFIG_NOSYSTEM=1"}
	return slices.Concat([]string{b.sandbox.seatbelt, "-p", rules}, parameters, []string{"--"}, own, env)
}

// addDeveloperTools puts the first of the folders that exists before /usr/bin on PATH.
// On macOS the git and python3 there only look for these, and need a cache outside the box.
func (s *Sandbox) addDeveloperTools(folders ...string) {
	if i := slices.IndexFunc(folders, filetree.Exists); i >= 0 {
		tools, dirs := filetree.Real(folders[i]), filepath.SplitList(s.path)
		s.read = append(s.read, strings.TrimSuffix(tools, "/Contents/Developer"))
		s.path = strings.Join(slices.Insert(dirs, slices.Index(dirs, "/usr/bin"), tools+"/usr/bin"), ":")
	}
}
