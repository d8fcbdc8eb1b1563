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
	// evidence. It is the cheaper, and the default unless [Options.SmallJudge] is set.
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

// method is the one that was asked for, or the default.
func (o Options) method() Method {
	switch {
	case o.JudgeMethod != "":
		return o.JudgeMethod
	case o.SmallJudge:
		return MethodPerItem
	}
	return MethodChecklist
}

func (m Method) other() Method {
	if m == MethodPerItem {
		return MethodChecklist
	}
	return MethodPerItem
}

// readingCalls counts the items that the judge is asked to read if it finds none.
func (s session) readingCalls(items []scenario.Item) (calls int) {
	for _, item := range items {
		if check.NeedsJudge(item) && !item.Forbidden() {
			calls++
		}
	}
	return calls
}

// judgeCalls counts the calls that grade a checklist, if nothing is asked twice.
func (s session) judgeCalls(items []scenario.Item) int {
	if s.method() == MethodPerItem {
		return len(slices.DeleteFunc(slices.Clone(items), func(item scenario.Item) bool { return !check.NeedsJudge(item) }))
	}
	return check.JudgeCalls(items)
}
