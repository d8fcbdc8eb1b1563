package doctor

import (
	"errors"
	"iter"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillpack"
)

// maxYAML is the size of the largest YAML that we read: a package document.
const maxYAML = 16 << 20

func examineYAML(entry discover.Entry, env map[string]string) examined {
	// A file that is not text is read as far as it goes, so that it is reported.
	data, _ := textfile.Read(entry.Location, maxYAML)
	if text, _, err := textfile.Decode(data); err == nil {
		data = text
	}
	var faults diag.List
	switch shape := shapeOf(textfile.LF(string(data))); {
	case entry.IsRoot && shape.isPackage():
		faults = checkPackage(entry.Location)
	case entry.IsRoot, shape.isSkillYAML():
		faults = skillconfig.Check(entry.Location, env)
	default:
		return examined{}
	}
	e := examined{checked: true}
	for _, fault := range faults {
		e.findings = append(e.findings, Finding{Diagnostic: fault})
	}
	return e
}

func checkPackage(path string) diag.List {
	pack, err := skillpack.Load(path)
	if invalid, ok := errors.AsType[*skillpack.ValidationError](err); ok {
		return invalid.Faults
	} else if err != nil {
		return diag.List{rule.FileUnreadable.In(path, "the file cannot be read: "+err.Error(), "check the path")}
	}
	return pack.Warnings
}

// shape is what the top-level keys of a YAML file say of its format.
type shape struct {
	known, unknown    int  // keys that skill YAML has, and lacks
	named, namespaced bool // it has a name, and one such as local/x
	wrapped, sections bool // it has skill:, and one of skill YAML's lists
	telling           bool // it has a key that only skill YAML has
	instructions      bool
	packed            bool // it has another of a package's own keys
}

// isSkillYAML tells skill YAML from a repository's other YAML.
func (s shape) isSkillYAML() bool {
	return s.telling || !s.instructions && (s.unknown == 0 && (s.wrapped || s.named && s.sections) || s.namespaced && s.known >= s.unknown)
}

// isPackage tells a package document from skill YAML, but not from other YAML:
// many agents' settings have a name and instructions too.
func (s shape) isPackage() bool {
	return !s.telling && !s.wrapped && !s.sections && (s.instructions || s.packed && !s.namespaced)
}

func shapeOf(text string) (s shape) {
	for key, value := range topLevel(text) {
		s.known++
		switch strings.ToLower(strings.ReplaceAll(key, "_", "")) {
		case "skill":
			s.wrapped = value == "" || value[0] == '{'
		case "name":
			s.named, s.namespaced = true, strings.Contains(value, "/") && !strings.ContainsAny(value, " .")
		case "tools", "includes", "mcpservers":
			s.sections = true
		case "inlinetools", "agentskillfolders":
			s.telling = true
		case "description", "cleveragents":
		case "instructions":
			s.instructions = true
		case "resources", "safemode":
			s.packed = true
			fallthrough
		default:
			s.known, s.unknown = s.known-1, s.unknown+1
		}
	}
	return s
}

// topLevel gives the keys that start a line, each with the rest of that line. It
// reads lines, not YAML, since the file may be the broken one. The keys of
// indented JSON, which stand as deep as its first, count too.
func topLevel(text string) iter.Seq2[string, string] {
	indent := ""
	if rest, isJSON := strings.CutPrefix(text, "{\n"); isJSON {
		indent = rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	}
	return func(yield func(key, value string) bool) {
		for line := range strings.Lines(text) {
			key, value, ok := strings.Cut(strings.TrimPrefix(line, indent), ":")
			if !ok || key == "" || strings.ContainsAny(key[:1], " \t#-") {
				continue
			}
			value, _, _ = strings.Cut(value, " #")
			if !yield(strings.Trim(key, `"' `), strings.TrimSpace(value)) {
				return
			}
		}
	}
}
