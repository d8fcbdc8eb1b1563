package evals

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/format/fields"
)

// Query is a prompt that should, or should not, make an agent choose a skill.
type Query struct {
	ID, Text string
	Line     int
	Split    string // the part of its set, such as "train"
	Expected bool

	// In a routing set, each query names its own skills.
	Skill        string   // the one that is expected
	Alternatives []string // those that count as a hit too
	Forbidden    []string // those that must not be chosen
	fields.Problems
}

var (
	queryKeys = slices.Concat(promptKeys, []string{"q", "text", "utterance"})
	labelKeys = []string{"should_trigger", "should_activate", "expect_trigger", "expected_trigger"}
	// These keys hold a word such as "no-trigger", or else something that is no label.
	wordKeys = []string{"expect", "expected", "label"}
	// An entry with one of these keys is the result of a run, and no test.
	resultKeys = []string{"trigger_rate", "triggered", "did_trigger", "actual", "actual_skill", "pass", "passed"}

	labelledList = lazy.Regexp(`^(?:should|must)_(not_)?(?:trigger|activate)(?:_prompts|_queries)?$`)
	labelWord    = lazy.Regexp(`^(?:should_)?(no_|not_)?(?:trigger|activate)$`)
	queryKey     = lazy.Regexp(`(?:should|must|expect|label).*(?:trigger|activate)|expect(?:ed)?(?:.?skill)?["'\s]*$`)
	// On a query, a key with one of these words would change what counts as right.
	demanding = lazy.Regexp(`should|expect|must|accept|forbid|assert|^files$`)
)

// MayHoldQueries is a quick look at the keys of a text, which no trigger set fails. A
// repository may have thousands of other JSON files that speak of triggers.
func MayHoldQueries(text string) bool {
	const reach = 32 // bytes on each side of a colon: room for the longest key or label
	for {
		before, after, found := strings.Cut(text, ":")
		if !found {
			return false
		}
		key := strings.ToLower(before[max(len(before)-reach, 0):])
		if strings.Contains(key, "label") {
			key += strings.ToLower(after[:min(len(after), reach)])
		}
		isTelling := strings.Contains(key, "trigger") || strings.Contains(key, "activate") || strings.Contains(key, "expect")
		if isTelling && queryKey().MatchString(key) {
			return true
		}
		text = after
	}
}

// Route finds the lists in which "expected" is the name of a skill, and renames that
// key to "expected_skill". Elsewhere it is a label or an answer.
func Route(n *yamldoc.Node, isSkill func(name string) bool) {
	for _, pair := range n.Pairs {
		Route(pair.Value, isSkill)
	}
	var expected []yamldoc.Pair
	for _, entry := range n.Items {
		for _, pair := range entry.Pairs {
			switch key := fields.Key(pair.Key.Text); {
			case key != "expected" && key != "expect":
			case hasChecks(entry) || labelWord().MatchString(fields.Key(pair.Value.Text)):
			case pair.Value.IsNull() || pair.Value.Tag == yamldoc.Str && len(strings.Fields(pair.Value.Text)) == 1:
				expected = append(expected, pair)
			default:
				return
			}
		}
	}
	namesSkill := func(pair yamldoc.Pair) bool { return isSkill(strings.TrimSpace(pair.Value.Text)) }
	if slices.ContainsFunc(expected, namesSkill) {
		for _, pair := range expected {
			pair.Key.Text = "expected_skill"
		}
	}
}

// Routed lists the skills that the queries of a routing set expect.
func (f *File) Routed() (names []string) {
	for _, q := range f.Queries {
		if q.Skill != "" && !slices.Contains(names, q.Skill) {
			names = append(names, q.Skill)
		}
	}
	return names
}

// queriesOf takes the lists of queries from an object, and from those right below it.
func queriesOf(top *fields.Object) []Query {
	queries := queryLists(top)
	for key, pair := range top.Unread() {
		if inner := queryLists(fields.Open(pair.Value, top.Problems)); inner != nil {
			queries = append(queries, inSplit(inner, pair.Key.Text)...)
			top.Skip(key)
		}
	}
	named := fields.Open(top.Node, new(fields.Problems)).Texts("skills_tested")
	for i, q := range queries {
		if !q.Expected && q.Skill == "" && q.Forbidden == nil {
			queries[i].Forbidden = named
		}
	}
	return queries
}

func queryLists(o *fields.Object) (queries []Query) {
	for key, pair := range o.Unread() {
		var label *bool
		if m := labelledList().FindStringSubmatch(key); m != nil {
			label = new(m[1] == "")
		}
		// In a list of cases, queries may stand between evals.
		mixed := slices.Contains(caseLists, key) && slices.ContainsFunc(pair.Value.Items, hasChecks)
		if pair.Value.Kind != yamldoc.Sequence || mixed || label == nil && !slices.ContainsFunc(pair.Value.Items, isQuery) {
			continue
		}
		var list []Query
		for _, entry := range o.List(key) {
			list = append(list, readQuery(entry, label))
		}
		queries = append(queries, inSplit(list, key)...)
	}
	return queries
}

var splitWord = lazy.Regexp(`(?i)^test$|(?:^|[^a-z])(train|validation|holdout)(?:ing)?(?:[^a-z]|$)`)

// inSplit gives queries the split that the name of their list or file has.
func inSplit(queries []Query, name string) []Query {
	if m := splitWord().FindStringSubmatch(name); m != nil {
		for i := range queries {
			queries[i].Split = cmp.Or(queries[i].Split, strings.ToLower(cmp.Or(m[1], m[0])))
		}
	}
	return queries
}

// SplitByName gives the queries the split that their file is named for, as
// train_queries.json is.
func (f *File) SplitByName(name string) { inSplit(f.Queries, name) }

var checkKeys = slices.Concat(requiredKeys, forbiddenKeys, inputKeys,
	[]string{"expected_output", "ground_truth", "expected_script", "expected_repo_state"})

func hasChecks(entry *yamldoc.Node) bool {
	return fields.Open(entry, new(fields.Problems)).Has(checkKeys...)
}

// isQuery reports whether an entry has a prompt, says which skill that should
// trigger, and checks nothing else.
func isQuery(entry *yamldoc.Node) bool {
	o := fields.Open(entry, new(fields.Problems))
	if !o.Has(queryKeys...) || o.Has(resultKeys...) || o.Has(checkKeys...) {
		return false
	}
	_, labelled := takeLabel(o)
	return labelled || o.Peek("expected_skill") != nil
}

func takeLabel(o *fields.Object) (expected, ok bool) {
	for _, key := range wordKeys {
		if value := o.Peek(key); value != nil && labelWord().MatchString(fields.Key(value.Text)) {
			return labelWord().FindStringSubmatch(fields.Key(o.Text(key)))[1] == "", true
		}
	}
	if forbidden, ok := fields.Truth(o.Peek("should_not_trigger")); ok {
		o.Skip("should_not_trigger")
		return o.Bool(!forbidden, labelKeys...), true
	}
	ok = o.Has(labelKeys...)
	return o.Bool(false, labelKeys...), ok
}

// readQuery reads a text or an object. A list's own label holds for its entries.
func readQuery(entry *yamldoc.Node, label *bool) Query {
	q := Query{Line: entry.Line}
	o := fields.Open(entry, &q.Problems)
	q.ID, q.Split = o.Text("id"), strings.ToLower(o.Text("split"))
	q.Text = cmp.Or(strings.TrimSpace(entry.Text), o.Text(queryKeys...))
	expected, labelled := takeLabel(o)
	routed := o.Peek("expected_skill") != nil
	q.Skill = o.Text("expected_skill")
	if slices.Contains([]string{"neither", "none", "null"}, strings.ToLower(q.Skill)) {
		q.Skill = ""
	}
	q.Alternatives = o.Texts("acceptable_alternative", "acceptable_alternatives", "acceptable_skills")
	q.Forbidden = o.Texts("should_not_trigger", "also_should_not_trigger", "forbidden_skills")
	switch {
	case q.Text == "" || entry.IsNull():
		o.Refuse(entry, `the query has no text: give it a "query" or a "prompt"`)
	case label != nil && labelled && expected != *label:
		o.Refuse(entry, "the query's label disagrees with the list that it is in: move it to the other list")
	case label != nil:
		q.Expected = *label
	case labelled:
		q.Expected = expected
	case routed:
		q.Expected = q.Skill != ""
	default:
		o.Refuse(entry, `the query does not say what it expects: give it "should_trigger", true or false`)
	}
	if !q.Expected {
		q.Skill, q.Alternatives = "", nil // which skill should take it instead is not this set's matter
	}
	for key, pair := range o.Unread() {
		if demanding().MatchString(key) && !strings.HasPrefix(pair.Key.Text, "_") {
			o.SetAside(pair.Key, `the key %q of a query is not read: remove it, or put "_" before it if it is a remark`, pair.Key.Text)
		}
	}
	return q
}
