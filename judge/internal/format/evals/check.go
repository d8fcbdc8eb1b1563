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
	read, known := types[kind]
	if !known {
		o.SetAside(entry, "no rule grades a check of type %q: write it as a sentence, or use a type that the docs list", typed)
		return []scenario.Item{{Text: cmp.Or(text, typed), Kind: scenario.KindOf(list.Not)}}
	}
	text = cmp.Or(text, o.Text("name"))
	items := read(o)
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
	if required && list.Not && len(items) == 1 && !strings.HasSuffix(kind, "exists") && searchesFile(items[0].Rule) {
		there := &scenario.Rule{Kind: check.Exists, Target: items[0].Rule.Target}
		items = append(items, scenario.Item{Kind: scenario.Must, Text: "file_exists " + there.Target, Rule: there})
	}
	return items
}

func searchesFile(r *scenario.Rule) bool {
	return r != nil && r.Kind == check.Exists && r.Pattern != ""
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

// A reader makes the items of one type of check. Their Text is what they look
// for, and is empty if the check does not say.
type reader func(*fields.Object) []scenario.Item

var types = byName(map[string]reader{
	"contains contains_phrase contains_text contains_any":       anyPhrase("", "pattern"),
	"icontains icontains_any":                                   anyPhrase("i", "pattern"),
	"contains_all":                                              allPhrases,
	"contains_pattern regex regex_match matches output_matches": regex,
	"output_contains response_contains":                         phraseOrRegex,
	"file_exists dir_exists directory_exists file_matches_glob": exists,
	"file_created":                                             created,
	"file_contains file_matches":                               fileContains,
	"max_file_count":                                           maxFiles,
	"command_succeeds command_passes":                          command(check.Passes),
	"command_run command_ran command_executed":                 command(check.Runs),
	"tool_called tool_used tool_call tool_call_count":          toolCalled,
	"tool_sequence":                                            toolSequence,
	"skill_invoked skill_triggered skill_activated skill_used": skillUsed,
})

func byName(grouped map[string]reader) map[string]reader {
	all := map[string]reader{}
	for names, read := range grouped {
		for name := range strings.FieldsSeq(names) {
			all[name] = read
		}
	}
	return all
}

var valueKeys = []string{"phrase", "value", "values", "substring"}

func anyPhrase(flags string, moreKeys ...string) reader {
	return func(o *fields.Object) []scenario.Item {
		isList := o.Peek("value") != nil && len(o.Peek("value").Items) > 1 || o.Peek("values") != nil && len(o.Peek("values").Items) > 1
		if kind := o.Get("type"); isList && kind != nil && !strings.HasSuffix(fields.Key(kind.Text), "_any") {
			o.SetAside(o.Node, `a list of values may ask for one of them or for all: use the type "contains_any" or "contains_all"`)
		}
		values := o.Texts(valueKeys...)
		if values == nil {
			values = o.Texts(moreKeys...)
		}
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = regexp.QuoteMeta(value)
		}
		return []scenario.Item{search(o, strings.Join(values, ", "), strings.Join(quoted, "|"), flagsOf(o, flags))}
	}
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

func regex(o *fields.Object) []scenario.Item {
	pattern := o.Exact("pattern", "regex", "value")
	return []scenario.Item{search(o, pattern, pattern, flagsOf(o, ""))}
}

// phraseOrRegex goes by the key: only a "pattern" is a regular expression.
func phraseOrRegex(o *fields.Object) []scenario.Item {
	if !o.Peek("pattern").IsNull() || !o.Peek("regex").IsNull() {
		return regex(o)
	}
	return anyPhrase("")(o)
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

func ruled(shown string, rule scenario.Rule) []scenario.Item {
	return []scenario.Item{{Text: shown, Rule: &rule}}
}

func exists(o *fields.Object) []scenario.Item {
	file := o.Text("path", "glob", "file", "value")
	return ruled(file, scenario.Rule{Kind: check.Exists, Target: path.Clean(file), Pattern: o.Exact("content_pattern"), Flags: flagsOf(o, "")})
}

func created(o *fields.Object) []scenario.Item {
	items := exists(o)
	items[0].Rule.Kind = check.Creates
	return items
}

func fileContains(o *fields.Object) []scenario.Item {
	items := phraseOrRegex(o)
	if rule := items[0].Rule; rule == nil || rule.Kind != check.Exists {
		items[0].Text = ""
	}
	return items
}

func maxFiles(o *fields.Object) []scenario.Item {
	folder, most := o.Text("path"), o.Count(-1, "max")
	if most < 0 {
		o.Refuse(o.Node, `a check of type "max_file_count" needs a "max"`)
	}
	return ruled(folder, scenario.Rule{Kind: check.Exists, Target: path.Join(folder, "**"), Count: &scenario.Range{Max: most}})
}

func command(kind string) reader {
	return func(o *fields.Object) []scenario.Item {
		line := o.Text("command", "value")
		return ruled(line, scenario.Rule{Kind: kind, Target: line})
	}
}

func toolCalled(o *fields.Object) []scenario.Item {
	tool := o.Text("tool", "tool_name", "value")
	it := item.Calls(o, tool)
	it.Text, it.Rule.Commands = tool, it.Rule.Target == "Bash" && it.Rule.Pattern != ""
	if it.Rule.Target == "Bash" && it.Rule.Pattern == "" && o.Peek("command") != nil {
		it.Text = o.Text("command")
		it.Rule.Kind, it.Rule.Target = check.Runs, it.Text
	}
	return []scenario.Item{it}
}

// toolSequence makes an item of each two tools that follow each other.
func toolSequence(o *fields.Object) (items []scenario.Item) {
	tools := o.Texts("sequence", "tools")
	if len(tools) < 2 || len(slices.Compact(slices.Sorted(slices.Values(tools)))) < len(tools) {
		o.SetAside(o.Node, "a sequence goes by the first call of each tool: name two tools or more, each once")
	}
	for i := 1; i < len(tools); i++ {
		then := &scenario.Rule{Kind: check.Calls, Target: item.Tool(tools[i])}
		items = append(items, ruled(tools[i-1]+", "+tools[i], scenario.Rule{Kind: check.Calls, Target: item.Tool(tools[i-1]), Then: then})...)
	}
	return items
}

func skillUsed(o *fields.Object) []scenario.Item {
	name := o.Text("skill", "skill_name", "value")
	return ruled(name, scenario.Rule{Kind: check.Activates, Skills: []string{name}})
}
