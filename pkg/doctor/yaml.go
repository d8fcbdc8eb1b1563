package doctor

import (
	"strings"

	"github.com/skilltck/conformance/internal/discover"
	"github.com/skilltck/conformance/internal/textfile"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillmd"
)

func examineYAML(entry discover.Entry, env map[string]string) examined {
	if !entry.IsRoot {
		// A file that is not text is read as far as it goes, so that it is reported.
		data, _ := textfile.Read(entry.Location, skillmd.MaxSize)
		if text, _, err := textfile.Decode(data); err == nil {
			data = text
		}
		if !isSkillYAML(textfile.LF(string(data))) {
			return examined{}
		}
	}
	e := examined{checked: true}
	for _, fault := range skillconfig.Check(entry.Location, env) {
		e.findings = append(e.findings, Finding{Diagnostic: fault})
	}
	return e
}

// isSkillYAML tells skill YAML from a repository's other YAML by its top-level
// keys. It reads lines, not YAML, since the file may be the broken one.
func isSkillYAML(text string) bool {
	var known, unknown int
	var wrapped, named, namespaced, sections, telling bool
	for line := range strings.Lines(text) {
		key, value, ok := strings.Cut(line, ":")
		if !ok || key == "" || strings.ContainsAny(key[:1], " \t#-") {
			continue
		}
		value, _, _ = strings.Cut(value, " #")
		value = strings.TrimSpace(value)
		known++
		switch strings.ToLower(strings.ReplaceAll(strings.Trim(key, `"' `), "_", "")) {
		case "skill":
			wrapped = value == "" || value[0] == '{'
		case "name":
			named, namespaced = true, strings.Contains(value, "/") && !strings.ContainsAny(value, " .")
		case "tools", "includes", "mcpservers":
			sections = true
		case "inlinetools", "agentskillfolders":
			telling = true
		case "description", "cleveragents":
		case "instructions":
			return false // a package
		default:
			known, unknown = known-1, unknown+1
		}
	}
	return telling || unknown == 0 && (wrapped || named && sections) || namespaced && known >= unknown
}
