package check

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Reads asks whether a file whose path ends in the rule's Target was read.
const Reads = "reads"

func init() {
	register(kind{name: Reads, verb: "read", validate: validGlob, decide: findRead})
}

func findRead(f *scenario.Finding, ep episode.Episode) error {
	var all []string
	for number, action := range actions(ep, f.Forbidden()) {
		paths := action.Read
		if f.Forbidden() {
			paths = slices.Concat(paths, action.Named)
		}
		for _, name := range paths {
			for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
				if names(f.Rule, rest) {
					foundAt(f, number, name)
					return nil
				}
			}
		}
		all = append(all, paths...)
	}
	f.Note = "read: " + listed(all)
	return offered(ep, "Read", "Bash")
}
