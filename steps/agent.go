package steps

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/pkg/contract"
)

// agentPrompt is the user's message in every scenario. It names no skill.
const agentPrompt = "Tend the garden, please."

// agentRun is the state of a scenario of the agent profile.
//
// Its paths start with a scope, so that they name no agent's own folder:
// skills/ is wherever the agent takes skills, project-skills/ and user-skills/
// are its folder in that scope, and project/ and home/ are the scopes themselves.
type agentRun struct {
	skills []markedSkill
	turns  []contract.AgentTurn
	layout contract.AgentLayout
	// seen is nil until the agent has run, and stays so if it gives no way to.
	seen       *transcript
	unobserved bool
}

// markedSkill is a skill whose description and body hold texts that stand nowhere else.
type markedSkill struct {
	name, folder      string
	about, start, end string // the marks of the description, and of the body's first and last line
	body              string
}

// String names the skill in a message: by its folder, if that says more than its name.
func (s markedSkill) String() string {
	if s.folder == "skills/"+s.name {
		return s.name
	}
	return s.folder
}

func agentSteps() []step {
	return []step{
		{`the marked skills {name}`, func(w *World, names string) error {
			for _, name := range splitList(names) {
				if err := w.mark(map[string]string{"name": name}); err != nil {
					return err
				}
			}
			return nil
		}},
		{`these marked skills:`, (*World).markTable},
		{`{int} marked skills`, (*World).markMany},
		{`the model will activate {name}`, func(w *World, names string) error {
			for _, name := range splitList(names) {
				state[agentRun](w).activate(name)
			}
			return nil
		}},
		{`the model will activate each skill`, func(w *World) error {
			run := state[agentRun](w)
			for _, skill := range run.skills {
				run.activate(skill.name)
			}
			return nil
		}},
		{`the model will read {name}`, func(w *World, paths string) error {
			run := state[agentRun](w)
			for _, path := range splitList(paths) {
				run.turns = append(run.turns, contract.AgentTurn{Path: path})
			}
			return nil
		}},
		{`the agent runs`, (*World).runAgent},
	}
}

// mark writes a marked skill. In the cells of a row, {about} stands for the
// description's mark, {name} for the name, and {lines N} for N lines of prose.
func (w *World) mark(row map[string]string) error {
	s := markedSkill{name: row["name"], folder: row["folder"]}
	if s.folder == "" {
		s.folder = "skills/" + s.name
	}
	if s.name == "" {
		return errors.New("a marked skill needs a name")
	}
	// The marks do not hold the name, so that finding one is not finding the other.
	id := fmt.Sprintf("%.4x", sha256.Sum256([]byte(s.folder)))
	s.about, s.start, s.end = "about"+id, "start"+id, "end"+id
	frontmatter := row["frontmatter"]
	if frontmatter == "" {
		frontmatter = "name: {name}\ndescription: Use for garden work of the kind {about}."
	}
	frontmatter = strings.TrimSuffix(frontmatter+"\n"+row["more frontmatter"], "\n")
	frontmatter = strings.NewReplacer("{name}", s.name, "{about}", s.about).Replace(frontmatter)
	s.body = fmt.Sprintf("Begin at %s.\n\n%s\n\nStop at %s.\n", s.start, prose(row["body"]), s.end)
	run := state[agentRun](w)
	run.skills = append(run.skills, s)
	return w.write(path.Join(s.folder, "SKILL.md"), "---\n"+frontmatter+"\n---\n\n"+s.body)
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

func (w *World) markTable(table *godog.Table) error {
	rows, err := records(table, "name", "folder", "frontmatter", "more frontmatter", "body")
	if err != nil {
		return err
	}
	for _, row := range rows {
		for column, cell := range row {
			if row[column], err = unescape(cell); err != nil {
				return err
			}
		}
		if err := w.mark(row); err != nil {
			return err
		}
	}
	return nil
}

// markMany writes skills whose entries have the size that the client guide expects.
func (w *World) markMany(n int) error {
	const frontmatter = "name: {name}\ndescription: Plans the sowing, watering and harvest of one bed. Use when the user asks about that bed, which is {about}."
	for i := range min(n, 10_000) {
		if err := w.mark(map[string]string{"name": fmt.Sprintf("bed-%02d-planner", i+1), "frontmatter": frontmatter}); err != nil {
			return err
		}
	}
	return nil
}

// find returns the marked skill in that folder, or else the first of that name.
func (r *agentRun) find(key string) (markedSkill, error) {
	i := slices.IndexFunc(r.skills, func(s markedSkill) bool { return s.folder == key || s.name == key })
	if i < 0 {
		return markedSkill{}, fmt.Errorf("no step has made the marked skill %q", key)
	}
	return r.skills[i], nil
}

// activate adds a turn. The skill need not be a marked one, or exist.
func (r *agentRun) activate(key string) {
	skill, err := r.find(key)
	if err != nil {
		skill = markedSkill{name: key, folder: "skills/" + key}
	}
	r.turns = append(r.turns, contract.AgentTurn{Skill: skill.name, Path: skill.folder + "/SKILL.md"})
}

// unobservable is what a scenario needs and the agent's layout lacks.
type unobservable string

func (u unobservable) Error() string { return string(u) }

// place turns a scenario's path into one of a request.
func (r *agentRun) place(name string) (string, error) {
	scope, below, _ := strings.Cut(path.Clean(name), "/")
	project, user := r.layout.ProjectSkills, r.layout.UserSkills
	switch {
	case scope == contract.AgentProject || scope == contract.AgentHome:
		return path.Join(scope, below), nil
	case !slices.Contains([]string{"skills", "project-skills", "user-skills"}, scope):
		return "", fmt.Errorf("the path %q must start with skills/, project-skills/, user-skills/, project/ or home/", name)
	case scope != "user-skills" && project != "":
		return path.Join(contract.AgentProject, project, below), nil
	case scope != "project-skills" && user != "":
		return path.Join(contract.AgentHome, user, below), nil
	case scope == "skills":
		return "", errors.New("the agent names no folder for skills")
	}
	return "", unobservable("a folder for " + strings.ReplaceAll(scope, "-", " "))
}

// agentRequest gathers the scenario's files and turns.
func (w *World) agentRequest() (contract.AgentRequest, error) {
	run := state[agentRun](w)
	req := contract.AgentRequest{Files: map[string]string{}, Prompt: agentPrompt}
	for _, name := range state[fixture](w).paths {
		place, err := run.place(name)
		if err != nil {
			return req, err
		}
		file, _ := w.path(name) // the file was made at this path
		data, err := os.ReadFile(file)
		if err != nil {
			return req, err
		}
		req.Files[place] = string(data)
	}
	for _, turn := range run.turns {
		if turn.Skill == "" && !run.layout.Reads {
			return req, unobservable("a tool that reads a file")
		}
		place, err := run.place(turn.Path)
		if err != nil {
			return req, err
		}
		req.Turns = append(req.Turns, contract.AgentTurn{Skill: turn.Skill, Path: place})
	}
	return req, nil
}

func (w *World) runAgent() error {
	run := state[agentRun](w)
	agent, err := profile[contract.Agent](w)
	if err != nil {
		return err
	}
	run.layout, err = call(w, agent.Layout)
	if err != nil {
		return err
	}
	req, err := w.agentRequest()
	if lack, ok := errors.AsType[unobservable](err); ok {
		run.unobserved = true
		w.unobserved(string(lack))
		return nil
	}
	if err != nil {
		return err
	}
	result, err := call(w, func(ctx context.Context) (contract.AgentResult, error) { return agent.Converse(ctx, req) })
	if err != nil {
		return err
	}
	run.seen = newTranscript(result, len(req.Turns))
	switch {
	case result.Fault != "":
		return w.blame(errors.New(run.seen.hidePaths(result.Fault)))
	case len(result.Requests) == 0:
		return w.blame(errors.New("the agent never called the model"))
	}
	return nil
}

// blame readies a scenario's folder for the reader of a failure: it saves the
// requests there, and narrows the files that are shown to those of the skills at fault.
func (w *World) blame(err error, skills ...markedSkill) error {
	files := state[fixture](w)
	shown := slices.Clone(files.paths)
	// In a small fixture the cause may well be a neighbour.
	if len(skills) > 0 && len(shown) > 3 {
		shown = slices.DeleteFunc(shown, func(name string) bool {
			return !slices.ContainsFunc(skills, func(s markedSkill) bool { return strings.HasPrefix(name, s.folder+"/") })
		})
	}
	result := state[agentRun](w).seen.AgentResult
	// The verdict stands even if a request cannot be saved.
	for i, request := range result.Requests {
		_ = w.write(fmt.Sprintf("requests/%d.json", i+1), request.Body)
	}
	for i, body := range result.Asides {
		_ = w.write(fmt.Sprintf("requests/aside-%d.json", i+1), body)
	}
	files.paths = shown
	return err
}
