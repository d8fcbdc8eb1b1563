package config

import (
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge"
)

const untrusted = "give it on the command line: a cloned repository must not be able to run a program or redirect a key"

// reader fills a File from its YAML, and gathers every fault.
type reader struct {
	*File
	yamldoc.Reader
}

func (r *reader) top(root *yamldoc.Node) {
	if !r.Version1(root, "the file") {
		return
	}
	for _, pair := range r.known(root, "the file", []string{"version", "exclude", "prices", "doctor", "test"}) {
		switch name := pair.Key.Text; name {
		case "version":
		case "exclude":
			r.patterns(pair.Value)
		case "prices":
			r.priceList(pair.Value)
		default:
			r.section(name, pair.Value)
		}
	}
}

// known returns the entries of a mapping whose keys are among names. A key that
// only the command line may give is refused with that reason.
func (r *reader) known(node *yamldoc.Node, what string, names []string) []yamldoc.Pair {
	node.Pairs = slices.DeleteFunc(node.Pairs, func(pair yamldoc.Pair) bool {
		refused := slices.Contains(reserved, strings.ReplaceAll(pair.Key.Text, "_", "-"))
		if refused {
			r.Fail(pair.Key, pair.Key.Text+" cannot be set in this file", untrusted)
		}
		return refused
	})
	return r.Known(node, what, names...)
}

// texts returns a scalar, or the scalars of a list.
func (r *reader) texts(name string, node *yamldoc.Node, many bool) []*yamldoc.Node {
	items := []*yamldoc.Node{node}
	if many && (node.Kind == yamldoc.Sequence || node.IsNull()) {
		items = node.Items
	}
	for _, item := range items {
		if item.Kind != yamldoc.Scalar || item.IsNull() || item.Text == "" {
			r.Fail(item, name+" has "+item.Describe()+" where one value belongs", "write the value as the flag takes it, or remove the key")
			return nil
		}
	}
	return items
}

func (r *reader) patterns(node *yamldoc.Node) {
	for _, item := range r.texts("exclude", node, true) {
		pattern := strings.TrimPrefix(path.Clean(item.Text), "/")
		if !doublestar.ValidatePattern(pattern) || strings.HasPrefix(pattern, "!") {
			r.Fail(item, fmt.Sprintf("%q is not a pattern", plain.Cut(item.Text, 60)), "write a path from this file's folder, with * and ** as wildcards")
		}
		r.exclude = append(r.exclude, pattern)
	}
}

func (r *reader) section(command string, node *yamldoc.Node) {
	names := slice.Map(sections[command], func(k key) string { return k.name })
	for _, pair := range r.known(node, command, names) {
		k := sections[command][slices.Index(names, pair.Key.Text)]
		set := setting{command: command, flag: k.name, line: pair.Key.Line}
		for _, item := range r.texts(k.name, pair.Value, k.kind == words || k.kind == inner || k.kind == targets) {
			value, problem, fix := r.value(k.kind, item)
			if problem != "" {
				r.Fail(item, k.name+" "+problem, fix)
			}
			set.values = append(set.values, value)
		}
		// A flag that is set to false would still count as given.
		if k.kind != boolean || slices.Contains(set.values, "true") {
			r.settings = append(r.settings, set)
		}
	}
}

// value returns a scalar as its flag takes it, or what is wrong with it.
func (r *reader) value(k kind, node *yamldoc.Node) (value, problem, fix string) {
	text := node.Text
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	on, isBoolean := node.Bool()
	whole, wholeErr := strconv.Atoi(text)
	number, numberErr := strconv.ParseFloat(text, 64)
	isShare := numberErr == nil && number >= 0 && number <= 1
	_, isAmount := amountOf(text)
	length, _ := time.ParseDuration(text)
	switch {
	case k == amount && !isAmount:
		return "", "is not an amount of 0 or more", "write dollars with no sign, such as 2.50"
	case k == boolean && !isBoolean:
		return "", "is not a boolean", "write true or false, without quotes"
	case k == boolean:
		return strconv.FormatBool(on), "", ""
	case k == count && (wholeErr != nil || whole < 1):
		return "", "is not a whole number above 0", "write a number such as 3"
	case k == count:
		return strconv.Itoa(whole), "", ""
	case k == share && !isShare:
		return "", "is not a number from 0 to 1", "write a share such as 0.9"
	case k == duration && length <= 0:
		return "", "is not a length of time", "write a number with its unit, such as 90s or 5m"
	case k == model && strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), "command"):
		return "", "cannot be a command in this file", untrusted
	case k == model && (!matches("(?i)"+modelPattern) || strings.Contains(text, "://")):
		return "", "is not the name of a model", "write anthropic:MODEL, openai:MODEL, claude[:MODEL] or codex[:MODEL]"
	case k == preset && !matches(namePattern):
		return "", "cannot be a preset file in this file", "name a built-in agent; for a preset file, " + untrusted
	case k == targets && !matches(namePattern):
		return "", "is not one name", "write a list such as [claude, codex]"
	case k == inner && !filepath.IsLocal(text):
		return "", "names a path outside the skill", "write a path from the skill's folder"
	case k == place && !r.holds(text):
		return "", "names a path outside this file's folder, or in .git", "write a path from this file's folder, or give it on the command line"
	case k == place:
		return filepath.Join(filepath.Dir(r.path), text), "", ""
	}
	return text, "", ""
}

// holds reports whether a path, which need not exist, stays in the file's
// folder when its symlinks are followed. A file written in .git could be run.
func (r *reader) holds(name string) bool {
	if !filepath.IsLocal(name) {
		return false
	}
	existing := filepath.Join(r.dir, name)
	for !exists(existing) {
		existing = filepath.Dir(existing)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	relative, _ := filepath.Rel(r.dir, resolved)
	segments := strings.Split(strings.ToLower(filepath.ToSlash(relative+"/"+name)), "/")
	return err == nil && filepath.IsLocal(relative) && !slices.Contains(segments, ".git")
}

func (r *reader) priceList(node *yamldoc.Node) {
	r.Is(node, yamldoc.Mapping, "prices")
	r.prices = map[string]judge.Price{}
	for _, model := range node.Pairs {
		r.prices[strings.ToLower(model.Key.Text)] = r.price(model)
	}
}

func (r *reader) price(model yamldoc.Pair) judge.Price {
	const fix = "write dollars for a million tokens, such as {input: 3, cached: 0.3, output: 15}"
	given := map[string]float64{}
	for _, pair := range r.Known(model.Value, "a price", "input", "cached", "cache-write", "output") {
		dollars, ok := amountOf(pair.Value.Text)
		if !ok {
			r.Fail(pair.Value, pair.Key.Text+" is not an amount of 0 or more", fix)
		}
		given[pair.Key.Text] = dollars
	}
	for _, needed := range []string{"input", "output"} {
		if _, ok := given[needed]; !ok {
			r.Fail(model.Key, "this price has no "+needed, fix)
		}
	}
	return judge.Price{Input: given["input"], Cached: given["cached"], CacheWrite: given["cache-write"], Output: given["output"]}
}

func amountOf(text string) (dollars float64, ok bool) {
	dollars, err := strconv.ParseFloat(text, 64)
	return dollars, err == nil && dollars >= 0 && !math.IsInf(dollars, 1)
}
