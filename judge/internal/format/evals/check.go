package evals

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/scenario"
)

var judgedTypes = []string{"", "semantic", "llm", "llm_rubric", "llm_judge", "rubric", "judge", "qualitative"}

// readCheck reads a sentence, or an object with a type. Some types give more
// than one item.
func readCheck(entry *yamldoc.Node, list item.List, problems *fields.Problems) []scenario.Item {
	o := fields.Open(entry, problems)
	defer refuseOthers(o, "a check")
	o.Skip("passed", "evidence") // a grader fills these in
	required := !list.Not
	typed := o.Text("type", "kind")
	kind, negated := positive(fields.Key(typed))
	for _, turns := range []bool{negated, o.Bool(false, "negate", "negated", "not", "invert", "negative"), !o.Bool(true, "exists", "present")} {
		list.Not = list.Not != turns
	}
	text := cmp.Or(strings.TrimSpace(entry.Text), o.Text("text", "assertion", "check", "criterion", "criteria", "description"))
	if slices.Contains(judgedTypes, kind) {
		return sentence(o, text, list)
	}
	items, known := typedItems(o, kind)
	if !known {
		o.SetAside(entry, "no rule grades a check of type %q: write it as a sentence, or use a type that the docs list", typed)
		return []scenario.Item{{Text: cmp.Or(text, typed), Kind: scenario.KindOf(list.Not)}}
	}
	text = cmp.Or(text, o.Text("name"))
	for i := range items {
		it := &items[i]
		if it.Text == "" {
			o.SetAside(entry, `the check of type %q does not say what to look for: give it a "value", a "pattern" or a "path"`, typed)
		}
		if text == "" || len(items) > 1 {
			it.Text = strings.TrimSpace(fields.Key(typed) + " " + it.Text)
		} else {
			it.Text = text
		}
		it.Kind = scenario.KindOf(it.Forbidden() != list.Not)
	}
	if list.Not && len(items) > 1 {
		o.SetAside(entry, `a negated %q may forbid each of its parts or only all together: give each part a check of its own`, kind)
	}
	// That a file lacks a text is no success if there is no such file.
	if required && list.Not && len(items) == 1 && !strings.HasSuffix(kind, "exists") {
		if r := items[0].Rule; r != nil && r.Kind == check.Exists && r.Pattern != "" {
			there := &scenario.Rule{Kind: check.Exists, Target: r.Target}
			items = append(items, scenario.Item{Kind: scenario.Must, Text: "file_exists " + r.Target, Rule: there})
		}
	}
	return items
}

// positive takes the negation out of a type, as in "file_not_contains".
func positive(kind string) (name string, negated bool) {
	words := strings.Split(kind, "_")
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "not" || word == "no" })
	return strings.Join(kept, "_"), (len(words)-len(kept))%2 == 1
}

func sentence(o *fields.Object, text string, list item.List) []scenario.Item {
	if text == "" {
		text = o.Text("value", "name")
	}
	if text == "" || o.Kind == yamldoc.Scalar && o.Tag == yamldoc.Bool {
		o.SetAside(o.Node, `a check has no text: write a sentence, or an object with "text"`)
		return nil
	}
	it, err := item.Read(text, list)
	if err != nil {
		o.Refuse(o.Node, "%v", err)
	}
	return []scenario.Item{it}
}

// typedItems makes the items of one type of check. Their Text is what they look
// for, and is empty if the check does not say.
func typedItems(o *fields.Object, kind string) (items []scenario.Item, known bool) {
	var it scenario.Item
	switch kind {
	case "contains", "contains_phrase", "contains_text", "contains_any":
		it = anyPhrase(o, "")
	case "icontains", "icontains_any":
		it = anyPhrase(o, "i")
	case "contains_all":
		return allPhrases(o), true
	case "contains_pattern", "regex", "regex_match", "matches", "output_matches":
		it = regex(o)
	case "output_contains", "response_contains":
		it = phraseOrRegex(o)
	case "file_contains", "file_matches":
		if it = phraseOrRegex(o); it.Rule == nil || it.Rule.Kind != check.Exists {
			it.Text = "" // it names no file
		}
	case "file_exists", "dir_exists", "directory_exists", "file_matches_glob":
		it = onFile(o, check.Exists)
	case "file_created":
		it = onFile(o, check.Creates)
	case "max_file_count":
		folder, most := o.Text("path"), o.Count(-1, "max")
		if most < 0 {
			o.Refuse(o.Node, `a check of type "max_file_count" needs a "max"`)
		}
		it = ruled(check.Exists, folder)
		it.Rule.Target, it.Rule.Count = path.Join(folder, "**"), &scenario.Range{Max: most}
	case "command_succeeds", "command_passes":
		it = ruled(check.Passes, o.Text("command", "value"))
	case "command_run", "command_ran", "command_executed":
		it = ruled(check.Runs, o.Text("command", "value"))
	case "tool_called", "tool_used", "tool_call", "tool_call_count":
		it = toolCalled(o)
	case "tool_sequence":
		return toolSequence(o), true
	case "skill_invoked", "skill_triggered", "skill_activated", "skill_used":
		it.Text = o.Text("skill", "skill_name", "value")
		it.Rule = &scenario.Rule{Kind: check.Activates, Skills: []string{it.Text}}
	default:
		return nil, false
	}
	return []scenario.Item{it}, true
}

var valueKeys = []string{"phrase", "value", "values", "substring"}

func anyPhrase(o *fields.Object, flags string) scenario.Item {
	isList := func(key string) bool { return o.Has(key) && len(o.Peek(key).Items) > 1 }
	kind := o.Get("type")
	if (isList("value") || isList("values")) && kind != nil && !strings.HasSuffix(fields.Key(kind.Text), "_any") {
		o.SetAside(o.Node, `a list of values may ask for one of them or for all: `+
			`use the type "contains_any" or "contains_all"`)
	}
	values := o.Texts(valueKeys...)
	if values == nil {
		values = o.Texts("pattern")
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	return search(o, strings.Join(values, ", "), strings.Join(quoted, "|"), flagsOf(o, flags))
}

func allPhrases(o *fields.Object) (items []scenario.Item) {
	flags := flagsOf(o, "")
	for _, value := range o.Texts(valueKeys...) {
		it := item.Matching(regexp.QuoteMeta(value), flags)
		it.Text = value
		items = append(items, it)
	}
	if items == nil {
		return make([]scenario.Item, 1)
	}
	return items
}

func regex(o *fields.Object) scenario.Item {
	pattern := o.Exact("pattern", "regex", "value")
	return search(o, pattern, pattern, flagsOf(o, ""))
}

// phraseOrRegex goes by the key: only a "pattern" is a regular expression.
func phraseOrRegex(o *fields.Object) scenario.Item {
	if !o.Peek("pattern").IsNull() || !o.Peek("regex").IsNull() {
		return regex(o)
	}
	return anyPhrase(o, "")
}

func flagsOf(o *fields.Object, implied string) string {
	flags := strings.ReplaceAll(o.Text("flags"), "g", "")
	ignoresCase := o.Bool(false, "ignore_case", "case_insensitive") || !o.Bool(true, "case_sensitive") || implied == "i"
	if ignoresCase && !strings.Contains(flags, "i") {
		flags += "i"
	}
	return flags
}

// search looks for a pattern in the answer, or in the file that the check names.
func search(o *fields.Object, shown, pattern, flags string) scenario.Item {
	it := item.Matching(pattern, flags)
	if file := o.Text("path", "file", "glob"); file != "" {
		it = scenario.Item{Rule: &scenario.Rule{Kind: check.Exists, Target: path.Clean(file), Pattern: pattern, Flags: flags}}
	}
	it.Text = shown
	return it
}

func ruled(kind, target string) scenario.Item {
	return scenario.Item{Text: target, Rule: &scenario.Rule{Kind: kind, Target: target}}
}

func onFile(o *fields.Object, kind string) scenario.Item {
	it := ruled(kind, o.Text("path", "glob", "file", "value"))
	it.Rule.Target, it.Rule.Pattern, it.Rule.Flags = path.Clean(it.Text), o.Exact("content_pattern"), flagsOf(o, "")
	return it
}

func toolCalled(o *fields.Object) scenario.Item {
	tool := o.Text("tool", "tool_name", "value")
	it := item.Calls(o, tool)
	it.Text, it.Rule.Commands = tool, it.Rule.Target == "Bash" && it.Rule.Pattern != ""
	if it.Rule.Target == "Bash" && it.Rule.Pattern == "" && o.Peek("command") != nil {
		it.Text = o.Text("command")
		it.Rule.Kind, it.Rule.Target = check.Runs, it.Text
	}
	return it
}

// toolSequence makes an item of each two tools that follow each other.
func toolSequence(o *fields.Object) (items []scenario.Item) {
	tools := o.Texts("sequence", "tools")
	if len(tools) < 2 || len(slices.Compact(slices.Sorted(slices.Values(tools)))) < len(tools) {
		o.SetAside(o.Node, "a sequence goes by the first call of each tool: name two tools or more, each once")
	}
	for i := 1; i < len(tools); i++ {
		it := ruled(check.Calls, item.Tool(tools[i-1]))
		it.Text, it.Rule.Then = tools[i-1]+", "+tools[i], ruled(check.Calls, item.Tool(tools[i])).Rule
		items = append(items, it)
	}
	return items
}
