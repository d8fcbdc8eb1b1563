package steps

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// changedAgent is the reference with another layout, or with its result changed.
type changedAgent struct {
	reference.Implementation
	layout *contract.AgentLayout
	change func(*contract.AgentResult) error
}

func (a changedAgent) Layout(ctx context.Context) (contract.AgentLayout, error) {
	if a.layout != nil {
		return *a.layout, nil
	}
	return a.Implementation.Layout(ctx)
}

func (a changedAgent) Converse(ctx context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	result, err := a.Implementation.Converse(ctx, req)
	if a.change != nil {
		err = errors.Join(err, a.change(&result))
	}
	return result, err
}

const agentRuns = "Given the marked skills \"sorter, weeder\"\nAnd the model will activate each skill\nWhen the agent runs\n"

func TestAnAgentStepWithNothingToJudgeIsNoMismatch(t *testing.T) {
	keep := func(n int) changedAgent {
		return changedAgent{change: func(r *contract.AgentResult) error {
			r.Requests = r.Requests[:n]
			return nil
		}}
	}
	for _, c := range []struct {
		agent       changedAgent
		steps, want string
	}{
		{keep(0), agentRuns, "never called the model"},
		{keep(1), agentRuns + `Then the model is never sent "x9x"`, "answered only 0 of the model's 2 calls"},
		{keep(2), agentRuns + `Then the last request holds the body of "sorter" at most once`, "answered only 1"},
		{keep(1), agentRuns + `Then the model is told where "sorter" is`, "answered only 0"},
		{changedAgent{change: func(*contract.AgentResult) error { return errors.New("broke") }}, agentRuns, "broke"},
		{changedAgent{layout: &contract.AgentLayout{}}, agentRuns, "names no folder"},
		{changedAgent{}, `Then the model is never sent "a"`, "no step has run the agent"},
		{changedAgent{}, "When the agent runs\nThen the model is offered each skill", "no marked skill"},
		{changedAgent{}, agentRuns + `Then the model is offered "sower"`, `no step has made the marked skill "sower"`},
		{changedAgent{}, agentRuns + `Then reading "skills/a" gives the model "a"`, "no step has the model ask"},
		{changedAgent{}, "Given a valid skill \"sorter\"\nWhen the agent runs", "must start with skills/"},
		{changedAgent{}, "Given the model will read \"a\"\nWhen the agent runs", "must start with skills/"},
		{changedAgent{}, "When the agent runs 0 times", "from 1 to 100 times"},
		{changedAgent{}, agentRuns + `Then the model is offered "skills/x*"`, `no step has made the marked skill "skills/x*"`},
		{changedAgent{}, `Given the marked skills "../../a"`, "leaves the scenario's folder"},
		{changedAgent{}, "Given these marked skills:\n| body |\n| a |", "needs a name"},
		{changedAgent{}, "Given these marked skills:\n| nmae |", "unknown column"},
		{changedAgent{}, "Given these marked skills:\n| body |\n| {99999999*ab} |", "more than 64 MiB"},
	} {
		err := play(newWorld(t, c.agent), c.steps)
		require.ErrorContains(t, err, c.want, c.steps)
		_, mismatch := errors.AsType[*Mismatch](err)
		assert.False(t, mismatch, c.steps)
	}
}

func TestADescriptionIsTiedToItsNameInAnyFormat(t *testing.T) {
	formats := map[string]func(name, description string) string{
		"a list":                func(n, d string) string { return fmt.Sprintf(`"- %s: %s",`, n, d) },
		"XML with a path":       func(n, d string) string { return fmt.Sprintf(`"<n>%s</n><d>%s</d><l>/s/%[1]s/SKILL.md</l>",`, n, d) },
		"paths alone":           func(n, d string) string { return fmt.Sprintf(`"%s (/s/%s/SKILL.md)",`, d, n) },
		"a tool for each skill": func(n, d string) string { return fmt.Sprintf(`{"name": "skill-%s", "description": %q},`, n, d) },
		"JSON inside a string":  func(n, d string) string { return fmt.Sprintf(`%q,`, fmt.Sprintf(`{"about":%q,"id":%q}`, d, "\n"+n)) },
	}
	const steps = "Given the marked skills \"sow, sow-peas, weed\"\nWhen the agent runs\nThen the description of each skill arrives"
	for what, entry := range formats {
		for shift := range 3 {
			lister := changedAgent{change: func(r *contract.AgentResult) error {
				descriptions := regexp.MustCompile(`Use for garden[\w ]+\.`).FindAllString(r.Requests[0].Body, 3)
				listing := ""
				for i, name := range []string{"sow", "sow-peas", "weed"} {
					listing += entry(name, descriptions[(i+shift)%3])
				}
				// The names are also the choices of an argument, on either side of the listing.
				const choices = `{"enum": ["sow", "sow-peas", "weed"]}`
				r.Requests[0].Body = `[` + choices + `, "Skills",` + listing + choices + `]`
				return nil
			}}
			err := play(newWorld(t, lister), steps)
			if shift == 0 {
				assert.NoError(t, err, what)
			} else {
				assert.ErrorContains(t, err, "does not stand with its name", "%s, shifted by %d", what, shift)
			}
		}
	}
}

func TestATreeOfTheProjectOffersNoSkill(t *testing.T) {
	tree := changedAgent{change: func(r *contract.AgentResult) error {
		r.Requests[0].Body = strings.Join([]string{"skills/", "├── sorter/", "└── weeder/"}, "\n")
		return nil
	}}
	assert.ErrorContains(t, play(newWorld(t, tree), agentRuns+`Then the model is offered "sorter"`), "offers none of the scenario's skills")
}

func TestACheckHasToHoldInEveryLaunch(t *testing.T) {
	const steps = "Given 2 marked skills in both scopes\nWhen the agent runs 3 times\nThen the model is told the description of \"project-skills/bed-*\""
	for wrong := range 4 {
		var launches atomic.Int32
		fitful := changedAgent{change: func(r *contract.AgentResult) error {
			if int(launches.Add(1)) == wrong {
				r.Requests[0].Body = "bed-01-planner, bed-02-planner"
			}
			return nil
		}}
		_, mismatch := errors.AsType[*Mismatch](play(newWorld(t, fitful), steps))
		assert.Equal(t, wrong > 0, mismatch, "wrong in launch %d", wrong)
	}
}
