package steps

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

// markedSkill is a skill whose description and body hold texts that stand nowhere else.
type markedSkill struct {
	name, folder      string
	about, start, end string // the marks of the description, and of the body's first and last line
	description       string // the mark alone, where the scenario writes the frontmatter
	body              string
}

// String names the skill in a message: by its folder, if that says more than its name.
func (s markedSkill) String() string {
	if s.folder == "skills/"+s.name {
		return s.name
	}
	return s.folder
}

// mark writes a marked skill. In the cells of a row, {about} stands for the
// description's mark, {name} for the name, and {lines N} for N lines of prose.
func (w *World) mark(row map[string]string) {
	s := markedSkill{name: row["name"], folder: cmp.Or(row["folder"], "skills/"+row["name"])}
	if s.name == "" {
		errorf("a marked skill needs a name")
	}
	// The marks do not hold the name, so that finding one is not finding the other.
	id := fmt.Sprintf("%.4x", sha256.Sum256([]byte(s.folder)))
	s.about, s.start, s.end = "about"+id, "start"+id, "end"+id
	frontmatter := row["frontmatter"]
	s.description = s.about
	if frontmatter == "" {
		description := cmp.Or(row["description"], "Use for garden work of the kind {about}.")
		s.description = strings.ReplaceAll(description, "{about}", s.about)
		frontmatter = "name: {name}\ndescription: " + description
	}
	frontmatter = strings.TrimSuffix(frontmatter+"\n"+row["more frontmatter"], "\n")
	frontmatter = strings.NewReplacer("{name}", s.name, "{about}", s.about).Replace(frontmatter)
	s.body = fmt.Sprintf("Begin at %s.\n\n%s\n\nStop at %s.\n", s.start, prose(row["body"]), s.end)
	w.agent.skills = append(w.agent.skills, s)
	w.write(path.Join(s.folder, "SKILL.md"), "---\n"+frontmatter+"\n---\n\n"+s.body)
}

// prose writes out a body that is {lines N}, and returns any other as it is.
// Each line is different, and has 40 bytes or about 11 tokens.
func prose(body string) string {
	var n int
	if _, err := fmt.Sscanf(body, "{lines %d}", &n); err != nil {
		return body
	}
	lines := make([]string, min(max(n, 0), 100_000))
	for i := range lines {
		lines[i] = fmt.Sprintf("Water the plants in the garden row %03d.", i+1)
	}
	return strings.Join(lines, "\n")
}

// usualDescription gives an entry the size that the client guide expects.
const usualDescription = "Plans the sowing, watering and harvest of one bed. " +
	"Use when the user asks about that bed, which is {about}."

func (w *World) markMany(n int, scope, description string) {
	for i := range min(n, 10_000) {
		name := fmt.Sprintf("bed-%02d-planner", i+1)
		w.mark(map[string]string{"name": name, "folder": scope + "/" + name, "description": description})
	}
}

// find returns the first marked skill with that folder or name, or one with no name.
func (r *agentRun) find(key string) markedSkill {
	for _, s := range r.skills {
		if s.folder == key || s.name == key {
			return s
		}
	}
	return markedSkill{}
}

// expand splits a list of skills. A folder that ends in * stands for each marked
// skill whose folder starts so.
func (r *agentRun) expand(list string) (keys []string) {
	for _, key := range splitList(list) {
		start, isPattern := strings.CutSuffix(key, "*")
		before := len(keys)
		for _, skill := range r.skills {
			if isPattern && strings.HasPrefix(skill.folder, start) {
				keys = append(keys, skill.folder)
			}
		}
		if len(keys) == before && key != everySkill {
			keys = append(keys, key)
		}
	}
	return keys
}
