package load

import (
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/scenario"
)

// useAgent ends the detail of each scenario that only an agent can run.
const useAgent = "run it with --agent builtin"

// refuseFor stops a scenario for what its reader found.
func refuseFor(s *scenario.Scenario, problems fields.Problems) {
	if problems.Fault != "" {
		s.Refuse(scenario.Invalid, "%s", problems.Fault)
	}
	if problems.Unsupported != "" {
		s.Refuse(scenario.UnknownCheck, "%s", problems.Unsupported)
	}
}
