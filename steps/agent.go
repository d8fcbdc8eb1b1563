package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/base/guard"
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
	// request has what the scenario says of the launch, beside its files and turns.
	request contract.AgentRequest
	// hidesDescriptions is set once the control has shown that the agent lists none.
	hidesDescriptions bool
	// launches is empty until the agent has run, and stays so if it gives no way to.
	launches   []*transcript
	seen       *transcript // the one that is being checked
	unobserved bool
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
		{`{int} marked skills`, func(w *World, n int) error { return w.markMany(n, "skills", usualDescription) }},
		{`{int} marked skills with short descriptions`, func(w *World, n int) error {
			return w.markMany(n, "skills", "Plans {about}.")
		}},
		{`{int} marked skills in both scopes`, func(w *World, n int) error {
			return errors.Join(w.markMany(n, "project-skills", usualDescription),
				w.markMany(n, "user-skills", usualDescription))
		}},
		{`the model will activate {name}`, func(w *World, names string) error {
			run := state[agentRun](w)
			for _, key := range run.expand(names) {
				run.activate(key)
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
		{`the user will activate {name}`, func(w *World, name string) error {
			state[agentRun](w).request.Invoke = name
			return nil
		}},
		{`the project is not trusted`, func(w *World) error {
			state[agentRun](w).request.Untrusted = true
			return nil
		}},
		{`the context will fill up`, func(w *World) error {
			state[agentRun](w).request.Full = true
			return nil
		}},
		{`the agent runs`, func(w *World) error { return w.runAgent(1) }},
		{`the agent runs {int} times`, (*World).runAgent},
	}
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
	req := run.request
	req.Files, req.Prompt = map[string]string{}, agentPrompt
	switch {
	case req.Invoke != "" && !run.layout.Invokes:
		return req, unobservable("a way for the user to activate a skill")
	case req.Full && len(run.turns) < 3:
		return req, errors.New("the model needs three calls or more to fill the context")
	}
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
		for _, s := range run.skills {
			if file, inside := strings.CutPrefix(turn.Path, s.folder+"/"); inside && turn.Skill == "" {
				turn.Owner, turn.File = s.name, file
			}
		}
		turn.Path = place
		req.Turns = append(req.Turns, turn)
	}
	return req, nil
}

// runAgent launches the agent some times over. Each later check has to hold in every launch.
func (w *World) runAgent(times int) error {
	if times < 1 || times > 100 {
		return errors.New("an agent can run from 1 to 100 times")
	}
	run := state[agentRun](w)
	run.launches = nil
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
		return w.unobserved(string(lack))
	}
	if err != nil {
		return err
	}
	results, err := call(w, func(ctx context.Context) ([]contract.AgentResult, error) {
		return launchSideBySide(ctx, agent, req, times)
	})
	for i := 0; err == nil && i < times; i++ {
		err = w.keepLaunch(results[i], len(req.Turns))
	}
	return err
}

func launchSideBySide(ctx context.Context, agent contract.Agent, req contract.AgentRequest, times int) ([]contract.AgentResult, error) {
	results := make([]contract.AgentResult, times)
	var group errgroup.Group
	for i := range times {
		own := req
		if i > 0 { // equal requests may share a launch
			own.Prompt = fmt.Sprintf("%s This is day %d.", agentPrompt, i+1)
		}
		group.Go(func() (err error) {
			results[i], err = guard.Call(ctx, func(ctx context.Context) (contract.AgentResult, error) { return agent.Converse(ctx, own) })
			return err
		})
	}
	return results, group.Wait()
}

// keepLaunch takes in what an agent sent, unless it broke.
func (w *World) keepLaunch(result contract.AgentResult, turns int) error {
	run := state[agentRun](w)
	run.seen = newTranscript(result, turns)
	run.launches = append(run.launches, run.seen)
	if run.request.Untrusted && len(result.Requests) == 0 && result.Unfinished != "" {
		run.unobserved = true
		return w.unobserved("a project that is not trusted, since it does not start in one")
	}
	if err := run.seen.broke(); err != nil {
		return w.blame(err)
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
