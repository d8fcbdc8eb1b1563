package judge

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/scenario"
)

// Method is a way to ask a judge. [CompareMethods] tells which suits a judge.
type Method string

// The methods.
const (
	// MethodChecklist asks about all items in one call, and takes a quote as
	// evidence. It is the default, and the cheaper.
	MethodChecklist Method = "checklist"
	// MethodPerItem asks about one item in each call, and takes the number of a
	// sentence as evidence. Small models do better with it.
	MethodPerItem Method = "per-item"
)

func (m Method) validate() error {
	if m != "" && m != MethodChecklist && m != MethodPerItem {
		return fmt.Errorf("there is no judge method %q: use %s or %s", m, MethodChecklist, MethodPerItem)
	}
	return nil
}

// judgeCalls counts the calls that grade a checklist, if nothing is asked twice.
func (s session) judgeCalls(items []scenario.Item) int {
	if s.JudgeMethod == MethodPerItem {
		return len(slices.DeleteFunc(slices.Clone(items), func(item scenario.Item) bool { return !check.NeedsJudge(item) }))
	}
	return check.JudgeCalls(items)
}
