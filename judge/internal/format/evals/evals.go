// Package evals reads evals.json files and trigger sets, in the shapes that
// published skills use. A key that may carry a check is either read, or is the
// problem of its case.
package evals

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/scenario"
)

// File is one file of evals, of trigger queries, or of both.
type File struct {
	Skill   string // the name or path that it gives, if any
	Cases   []Case
	Queries []Query
	Tool    string // set, alone, for the suite of another tool, which is not read
}

// Case is one eval.
type Case struct {
	ID, Name string
	Line     int
	Prompt   string
	Inputs   []Input
	Items    []scenario.Item
	Expected string // a description of a good answer

	Skill     string // the skill that it expects to be used, if it names one
	Activates bool   // it expects its own skill to be
	NoSkill   bool   // it expects its own skill not to be
	Script    string // a script that it expects to be run
	fields.Problems
}

// Input is a file that a case gives the model.
type Input struct {
	Path    string
	Content string // the file's text, if Inline
	Inline  bool
}

var (
	caseLists  = []string{"evals", "cases", "test_cases", "tests", "output_evals", "quality_evals"}
	promptKeys = []string{"prompt", "question", "task", "query", "input", "user_prompt"}
	skillKeys  = []string{"skill_name", "skill", "component", "skill_path"}
	inputKeys  = []string{"files", "input_files", "fixture", "fixtures"}

	requiredKeys = []string{
		"assertions", "expectations", "expected_behavior", "expected_behaviour", "expected_chat_output", "expected_behaviors", "expected_behaviours",
		"must", "must_contain", "must_include", "should", "should_contain", "should_include", "criteria", "success_criteria", "checks", "rubric",
	}
	forbiddenKeys = []string{
		"must_not", "must_not_contain", "must_not_include", "should_not", "should_not_contain", "should_not_include",
		"forbidden", "forbidden_behaviors", "forbidden_behaviours", "anti_patterns",
	}
)

// Parse reads one case, a list of cases, or an object with such a list. Entries
// that only say whether a skill is triggered become queries. The error is a
// [diag.Diagnostic].
func Parse(root *yamldoc.Node) (*File, error) {
	var shared Case // what stands beside the list holds for each case
	top := fields.Open(root, &shared.Problems)
	f := &File{Skill: top.Text(skillKeys...)}
	entries, found := root.Items, root.Kind == yamldoc.Sequence
	f.Queries = queriesOf(top)
	for _, key := range caseLists {
		if list := top.Peek(key); list != nil && list.Kind == yamldoc.Sequence {
			entries, found = append(entries, top.List(key)...), true
		}
	}
	switch {
	case found || f.Queries != nil:
		shared.readChecks(top)
		shared.readInputs(top)
		refuseUnread(top, false)
	case slices.ContainsFunc(promptKeys, func(key string) bool { return top.Peek(key) != nil }):
		entries = []*yamldoc.Node{root}
	default:
		return nil, diag.Diagnostic{Line: 1, Message: `it holds no case, no list of cases, and no list under "evals" or "cases"`}
	}
	for _, entry := range entries {
		if isQuery(entry) {
			f.Queries = append(f.Queries, readQuery(entry, nil))
		} else {
			f.Cases = append(f.Cases, readCase(entry, shared))
		}
	}
	return f, nil
}

func readCase(entry *yamldoc.Node, shared Case) Case {
	c := Case{Line: entry.Line, Problems: shared.Problems, Inputs: slices.Clip(shared.Inputs)}
	c.Items = slices.Clone(shared.Items)
	o := fields.Open(entry, &c.Problems)
	if entry.Kind != yamldoc.Mapping {
		o.Refuse(entry, "the case is %s: write an object with a prompt and its checks", entry.Describe())
	}
	c.ID, c.Name = o.Text("id", "eval_id"), o.Text("name", "eval_name", "title")
	c.Prompt = o.Text(promptKeys...)
	if c.Prompt == "" {
		o.Refuse(entry, `it has no "prompt", "question", "task" or "query" with a text`)
	}
	for _, key := range []string{"expected_output", "ground_truth", "expected", "expected_answer", "expected_outcome", "expected_result"} {
		c.Expected = cmp.Or(c.Expected, o.Text(key))
	}
	expectsNone := o.Peek("expected_skill") != nil && o.Peek("expected_skill").IsNull()
	c.Activates, _ = fields.Truth(o.Peek("should_trigger"))
	c.NoSkill = !o.Bool(true, "should_trigger") || expectsNone
	c.Skill, c.Script = o.Text("expected_skill"), o.Text("expected_script")
	c.readInputs(o)
	c.readChecks(o)
	for i := range c.Items {
		c.Items[i].FinalOnly = c.Items[i].Pattern != ""
	}
	o.Skip(skillKeys...)
	refuseUnread(o, true)
	return c
}

func (c *Case) readInputs(o *fields.Object) {
	for _, key := range inputKeys {
		for _, entry := range o.List(key) {
			c.readInput(o, key, entry)
		}
	}
}

// readInput reads a path, an object with a path and perhaps its content, or a
// mapping from paths to contents.
func (c *Case) readInput(o *fields.Object, key string, entry *yamldoc.Node) {
	file := fields.Open(entry, o.Problems)
	inline := file.Peek("content") != nil && !file.Peek("content").IsNull()
	path := file.Text("path", "name", "filename")
	switch {
	case entry.Tag == yamldoc.Str && strings.TrimSpace(entry.Text) != "":
		c.Inputs = append(c.Inputs, Input{Path: strings.TrimSpace(entry.Text)})
	case path != "":
		c.Inputs = append(c.Inputs, Input{path, file.Exact("content"), inline})
		refuseOthers(file, "an input file")
	case len(entry.Pairs) > 0 && !inline && !slices.ContainsFunc(entry.Pairs, func(p yamldoc.Pair) bool { return p.Value.Tag != yamldoc.Str }):
		for _, pair := range entry.Pairs {
			c.Inputs = append(c.Inputs, Input{pair.Key.Text, pair.Value.Text, true})
		}
	default:
		o.Refuse(entry, `%q has %s: give a path, or an object with "path" and "content"`, key, entry.Describe())
	}
}

func (c *Case) readChecks(o *fields.Object) {
	for _, entry := range o.List(requiredKeys...) {
		c.Items = append(c.Items, readCheck(entry, item.List{}, o.Problems)...)
	}
	for _, entry := range o.List(forbiddenKeys...) {
		c.Items = append(c.Items, readCheck(entry, item.List{Not: true}, o.Problems)...)
	}
	for _, entry := range o.List("expected_repo_state") {
		c.Items = append(c.Items, readCheck(entry, item.List{Do: true}, o.Problems)...)
	}
	for _, entry := range o.List("process_assertions") {
		if entry.Get("type") == nil {
			o.SetAside(entry, `"process_assertions" is read only as checks with a "type": move this one to "assertions" or "must_not"`)
		}
		c.Items = append(c.Items, readCheck(entry, item.List{Do: true}, o.Problems)...)
	}
}

var (
	// These keys are for people, or for the bookkeeping of other tools.
	remark = lazy.Regexp(`^(?:[_$/].*|x_.*|(?:.*_)?(?:id|name|title|label|description|summary|notes?|comments?|reason|reasoning|rationale|why|purpose|trap|tags|keywords|category|categories|version|author|date|url|metadata|meta|weight|severity|priority|difficulty|confidence|license|sources?|references)|verified_against|covers)$`)
	// A key with one of these words may carry a check, or a part of the task.
	telling = lazy.Regexp(`(?:^|_)(?:expect|assert|check|must|should|forbid|requir|criteri|rubric|grade|verify|valid|not(?:_|$)|negat|anti|avoid|accept|pass|fail|match|contain|regex|pattern|golden|answer|output|context|input|setup|system|file|fixture|message|turns?$|prompt|skip|disabled|enabled)`)
)

// refuseUnread stops a case for a key that was not read and may matter. Beside a
// prompt, any sentence may. A label or a number under another name does not.
func refuseUnread(o *fields.Object, besidePrompt bool) {
	for key, pair := range o.Unread() {
		if remark().MatchString(key) && !strings.HasPrefix(key, "expected") {
			continue
		}
		near, slip := suggest.Nearest(key, slices.Concat(requiredKeys, forbiddenKeys, inputKeys))
		isSentence := besidePrompt && len(strings.Fields(pair.Value.Text)) > 2
		switch {
		case slip && pair.Value.Kind == yamldoc.Sequence:
			o.Refuse(pair.Key, "the key %q is not read: write %q", pair.Key.Text, near)
		case pair.Value.Kind != yamldoc.Scalar || isSentence || telling().MatchString(key):
			o.SetAside(pair.Key, `the key %q is not read, and may hold a check or an input: move that to "assertions", "must_not", "prompt" or "files", or put "_" before a key that is a remark`, pair.Key.Text)
		}
	}
}

// refuseOthers stops a case for any key but a remark, where each key may turn
// the meaning of its object around.
func refuseOthers(o *fields.Object, what string) {
	for key, pair := range o.Unread() {
		if !remark().MatchString(key) {
			o.SetAside(pair.Key, `the key %q of %s is not read: remove it, or put "_" before it if it is a remark`, pair.Key.Text, what)
		}
	}
}
