package steps

import (
	"context"
	"os"
	"path"
	"path/filepath"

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
func withControl(more string, f func(dirs []string) error) error {
	root, remove, err := scratch.Dir("skilltck-")
	if err != nil {
		return err
	}
	defer remove()
	dir := filepath.Join(root, controlName)
	err = os.MkdirAll(filepath.Join(dir, path.Dir(controlResource)), 0o755)
	for name, text := range map[string]string{"SKILL.md": controlText(more), controlResource: "Beans.\n"} {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
		}
	}
	if err != nil {
		return err
	}
	return f([]string{root})
}

// loadControl returns the control as the loader shows it, or nothing if it does not load.
func (w *World) loadControl(more string) (skill contract.Skill, err error) {
	shown := w.requests
	defer func() { w.requests = shown }() // a failure's report is about the scenario's own request
	err = withControl(more, func(dirs []string) error {
		result, err := ask(w, contract.Loader.Load, contract.LoadRequest{Dirs: dirs})
		if len(result.Skills) > 0 {
			skill = result.Skills[0]
		}
		return err
	})
	return skill, err
}

// servesControl reports whether the loader serves the control's resource.
func (w *World) servesControl() (serves bool, err error) {
	err = withControl("", func(dirs []string) error {
		answer, err := w.askResource(contract.ResourceRequest{Dirs: dirs, Name: controlName, Path: controlResource})
		serves = answer != nil
		return err
	})
	return serves, err
}

// describesControl reports whether the agent sends the model the control's description.
func (w *World) describesControl() (bool, error) {
	run := state[agentRun](w)
	file, _ := run.place("skills/" + controlName + "/SKILL.md") // the scenario's launch has used the layout
	req := contract.AgentRequest{Files: map[string]string{file: controlText("")}, Prompt: agentPrompt}
	result, err := call(w, func(ctx context.Context) (contract.AgentResult, error) {
		return w.impl.(contract.Agent).Converse(ctx, req)
	})
	seen := newTranscript(result, 0)
	if err == nil {
		err = seen.broke()
	}
	return err == nil && seen.holds(0, controlDescription), err
}
