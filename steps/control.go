package steps

import (
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/pkg/contract"
)

// When something is missing from an answer, the implementation is given a control:
// one plain skill. What it shows of that, it can show, and so it has lost it here.
const (
	controlName        = "plain-skill"
	controlDescription = "Sows control4471."
	controlResource    = "references/plain.md"
)

// controlText is the control's SKILL.md, with further lines of frontmatter.
func controlText(more string) string {
	return "---\nname: " + controlName + "\ndescription: " + controlDescription + "\n" + more + "---\n\nSow thinly.\n"
}

// controlFields has each optional field in its plainest form.
var controlFields = map[string]string{
	"license":       "license: MIT\n",
	"compatibility": "compatibility: Needs a spade\n",
	"allowed-tools": "allowed-tools: Read\n",
	"metadata":      "metadata:\n  bed: north\n",
}

// withControl calls f with a root that holds only the control.
func (w *World) withControl(more string, f func(dirs []string)) {
	root, remove, err := scratch.Dir("skilltck-")
	defer remove()
	check(err)
	control := NewWorld(w.ctx, w.impl, root)
	control.write(controlName+"/SKILL.md", controlText(more))
	control.write(controlName+"/"+controlResource, "Beans.\n")
	w.aside(func() { f([]string{root}) })
}

// loadControl returns the control as the loader shows it, or nothing if it does not load.
func (w *World) loadControl(more string) (skill contract.Skill) {
	w.withControl(more, func(dirs []string) {
		if skills := w.load(dirs).Skills; len(skills) > 0 {
			skill = skills[0]
		}
	})
	return skill
}

// servesControl reports whether the loader serves the control's resource.
func (w *World) servesControl() (serves bool) {
	w.withControl("", func(dirs []string) { serves = w.askResource(dirs, controlName, controlResource) != nil })
	return serves
}

// describesControl reports whether the agent sends the model the control's description.
func (w *World) describesControl() bool {
	files := map[string]string{w.agent.place("skills/" + controlName + "/SKILL.md"): controlText("")}
	l := w.launch(contract.AgentRequest{Files: files}, 1)[0]
	l.started()
	return l.holds(0, controlDescription)
}
