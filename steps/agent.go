package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cucumber/godog"
	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/textsearch"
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
	// settings has what the scenario says of the launch, beside its files and turns.
	settings contract.AgentRequest
	// hidesDescriptions is set once the control has shown that the agent lists none.
	hidesDescriptions bool

	ran      bool
	launches []*launch // none if the agent gives no way to run the scenario
}

var errNoLaunch = errors.New("no step has run the agent")

var agentSteps = []step{
	{`the marked skills {name}`, func(w *World, names string) {
		for _, name := range splitList(names) {
			w.mark(map[string]string{"name": name})
		}
	}},
	{`these marked skills:`, func(w *World, table *godog.Table) {
		for _, row := range records(table, "name", "folder", "description", "frontmatter", "more frontmatter", "body") {
			for column, cell := range row {
				row[column] = unescape(cell)
			}
			w.mark(row)
		}
	}},
	{`{int} marked skills`, func(w *World, n int) { w.markMany(n, "skills", usualDescription) }},
	{`{int} marked skills with short descriptions`, func(w *World, n int) {
		w.markMany(n, "skills", "Plans {about}.")
	}},
	{`{int} marked skills in both scopes`, func(w *World, n int) {
		w.markMany(n, "project-skills", usualDescription)
		w.markMany(n, "user-skills", usualDescription)
	}},
	{`the model will activate {name}`, func(w *World, names string) {
		for _, key := range w.agent.expand(names) {
			w.agent.activate(key)
		}
	}},
	{`the model will activate each skill`, func(w *World) {
		for _, skill := range w.agent.skills {
			w.agent.activate(skill.name)
		}
	}},
	{`the model will read {name}`, func(w *World, paths string) {
		for _, path := range splitList(paths) {
			w.agent.turns = append(w.agent.turns, contract.AgentTurn{Path: path})
		}
	}},
	{`the user will activate {name}`, func(w *World, name string) { w.agent.settings.Invoke = name }},
	{`the project is not trusted`, func(w *World) { w.agent.settings.Untrusted = true }},
	{`the context will fill up`, func(w *World) { w.agent.settings.Full = true }},
	{`the agent runs`, func(w *World) { w.runAgent(1) }},
	{`the agent runs {int} times`, (*World).runAgent},
}

// activate adds a turn. The skill need not be a marked one, or exist.
func (r *agentRun) activate(key string) {
	skill := cmp.Or(r.find(key), markedSkill{name: key, folder: "skills/" + key})
	r.turns = append(r.turns, contract.AgentTurn{Skill: skill.name, Path: skill.folder + "/SKILL.md"})
}

// place turns a scenario's path into one of a request.
func (r *agentRun) place(name string) string {
	scope, below, _ := strings.Cut(path.Clean(name), "/")
	project, user := r.layout.ProjectSkills, r.layout.UserSkills
	switch {
	case scope == contract.AgentProject || scope == contract.AgentHome:
	case !slices.Contains([]string{"skills", "project-skills", "user-skills"}, scope):
		errorf("the path %q must start with skills/, project-skills/, user-skills/, project/ or home/", name)
	case scope != "user-skills" && project != "":
		scope = path.Join(contract.AgentProject, project)
	case scope != "project-skills" && user != "":
		scope = path.Join(contract.AgentHome, user)
	case scope == "skills":
		errorf("the agent names no folder for skills")
	default:
		unobserved("a folder for " + strings.ReplaceAll(scope, "-", " "))
	}
	return path.Join(scope, below)
}

// agentRequest gathers the scenario's files and turns.
func (w *World) agentRequest() contract.AgentRequest {
	run, req := &w.agent, w.agent.settings
	switch {
	case req.Invoke != "" && !run.layout.Invokes:
		unobserved("a way for the user to activate a skill")
	case req.Full && len(run.turns) < 3:
		errorf("the model needs three calls or more to fill the context")
	}
	req.Files = map[string]string{}
	for _, name := range w.paths {
		req.Files[run.place(name)] = w.read(name)
	}
	for _, turn := range run.turns {
		if turn.Skill == "" && !run.layout.Reads {
			unobserved("a tool that reads a file")
		}
		for _, s := range run.skills {
			if file, inside := strings.CutPrefix(turn.Path, s.folder+"/"); inside && turn.Skill == "" {
				turn.Owner, turn.File = s.name, file
			}
		}
		turn.Path = run.place(turn.Path)
		req.Turns = append(req.Turns, turn)
	}
	return req
}

// runAgent launches the agent some times over. Each later check has to hold in every launch.
func (w *World) runAgent(times int) {
	if times < 1 || times > 100 {
		errorf("an agent can run from 1 to 100 times")
	}
	w.agent.ran, w.agent.launches = true, nil
	w.agent.layout = call(w, as[contract.Agent](w).Layout)
	launches := w.launch(w.agentRequest(), times)
	for _, l := range launches {
		if l.settings.Untrusted && len(l.Requests) == 0 && l.Unfinished != "" {
			unobserved("a project that is not trusted, since it does not start in one")
		}
	}
	w.agent.launches = launches
	w.eachLaunch((*launch).started, "")
}

// launch starts the agent several times, side by side.
func (w *World) launch(req contract.AgentRequest, times int) (launches []*launch) {
	agent := as[contract.Agent](w)
	var group errgroup.Group
	for i := range times {
		own := req
		own.Prompt = agentPrompt
		if i > 0 { // equal requests may share a launch
			own.Prompt += fmt.Sprintf(" This is day %d.", i+1)
		}
		l := &launch{agentRun: &w.agent, w: w, texts: map[int]*textsearch.Text{}}
		launches = append(launches, l)
		group.Go(func() (err error) {
			converse := func(ctx context.Context) (contract.AgentResult, error) { return agent.Converse(ctx, own) }
			l.AgentResult, err = guard.Call(w.ctx, converse)
			return err
		})
	}
	do(w, func(context.Context) error { return group.Wait() })
	return launches
}

// eachLaunch makes a check of what the model was sent, if the agent could be run.
// If the check is of one skill, folder is that skill's.
func (w *World) eachLaunch(f func(*launch), folder string) {
	if !w.agent.ran {
		check(errNoLaunch)
	}
	for _, l := range w.agent.launches {
		if err := w.try(func() { f(l) }); err != nil {
			w.blame(l, folder)
			check(err)
		}
	}
}

// blame readies a scenario's folder for the reader of a failure: it saves the
// requests there, and narrows the files that are shown to those of the skill at fault.
func (w *World) blame(l *launch, folder string) {
	shown := slices.Clone(w.paths)
	// In a small fixture the cause may well be a neighbour.
	if folder != "" && len(shown) > 3 {
		shown = slices.DeleteFunc(shown, func(name string) bool { return !strings.HasPrefix(name, folder+"/") })
	}
	// The verdict stands even if a request cannot be saved.
	for i, request := range l.Requests {
		_ = w.WriteFile(fmt.Sprintf("requests/%d.json", i+1), request.Body)
	}
	for i, body := range l.Asides {
		_ = w.WriteFile(fmt.Sprintf("requests/aside-%d.json", i+1), body)
	}
	w.paths = shown
}
