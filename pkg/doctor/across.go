package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// compareSkills adds the findings that concern two skills.
func compareSkills(all []*examined) {
	byLocation := map[string]*examined{}
	for _, e := range all {
		byLocation[e.Location] = e
	}
	byName, byDescription := map[string][]*examined{}, map[string][]*examined{}
	// Of two skills that clash, the one among fixtures is to blame.
	var live, fixtures []*examined
	for _, e := range all {
		if e.loads && e.fixtures() != "" {
			fixtures = append(fixtures, e)
		} else if e.loads {
			live = append(live, e)
		}
	}
	for _, e := range append(live, fixtures...) {
		if outer := byLocation[e.Outer]; outer != nil {
			e.checkNesting(outer)
		}
		if winner := firstOf(byName, e.name, e, e.clashesWith); winner != nil {
			e.add(e.nameAt, rule.NameDuplicate,
				fmt.Sprintf("the name %q is taken by %s:%d, whose text differs; only one of the two loads", e.name, winner.Location, winner.nameAt.Line),
				"rename or remove one of the two, or make the copies identical")
			// A translation or a build of a whole folder repeats every name in it.
			e.blame(commonFolder(e.Location, winner.Location), fewFiles)
		}
		if e.description == "" || e.breaks(rule.DescriptionPlaceholder) {
			continue
		}
		rivals := func(other *examined) bool { return other.name != e.name && e.meets(other) }
		if twin := firstOf(byDescription, e.gist, e, rivals); twin != nil {
			e.add(e.descriptionAt, rule.DescriptionDuplicate,
				fmt.Sprintf("the skill %q (%s) has the same description, so a model cannot tell which to use", twin.name, twin.Location),
				"say in each description what only that skill is for")
		}
	}
}

// commonFolder returns the deepest folder that holds two files.
func commonFolder(a, b string) string {
	dir := filepath.Dir(a)
	for !strings.HasPrefix(b, dir+string(filepath.Separator)) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// checkNesting reports a skill inside another. If the outer one sends the model there, it is meant.
func (e *examined) checkNesting(outer *examined) {
	const differ = "some agents list it as a skill of its own, and others never do"
	if outer.text == nil {
		outer.text, _ = textfile.Read(outer.Location, skillmd.MaxSize) // its own findings say why it cannot be read
	}
	if dir := filepath.Base(filepath.Dir(e.Location)); bytes.Contains(outer.text, []byte(dir+"/"+skillmd.FileName)) {
		e.note(start, "where one skill leads to another inside it, "+differ)
		return
	}
	e.add(start, rule.SkillNested, fmt.Sprintf("this lies inside the skill %q, so %s", cmp.Or(outer.name, e.Outer), differ),
		"move it beside that skill; if it is only an example or a template, give the file another name")
	e.blame("nesting", 0)
}

// firstOf returns the first earlier skill under a key that matches. If there is
// none, it files e under the key.
func firstOf(index map[string][]*examined, key string, e *examined, matches func(*examined) bool) *examined {
	const most = 64 // keeps thousands of copies of one skill from taking quadratic time
	if i := slices.IndexFunc(index[key], matches); i >= 0 {
		return index[key][i]
	}
	if len(index[key]) < most {
		index[key] = append(index[key], e)
	}
	return nil
}

func normalised(description string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(description)), " "), ".")
}

func (e *examined) breaks(r rule.Rule) bool {
	return slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Rule == r.ID })
}

func (e *examined) clashesWith(other *examined) bool {
	return e.digest != other.digest && e.meets(other)
}

// meets reports whether one agent could be given both skills under their own
// names. A plugin's skills bear its name too, and an agent reads only its folders.
func (e *examined) meets(other *examined) bool {
	a, b := e.home.folder, other.home.folder
	if e.Plugin != other.Plugin {
		return false
	}
	return a == b || readTogether(a, b)
}
