package facts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Row is one fact, in a few words.
type Row struct {
	Label string // the same for every agent
	Value string // plain text
}

// Rows sums the facts up for people. Every agent has the same labels, in one order.
func (a *Agent) Rows() []Row {
	either := func(test bool, yes, no string) string {
		if test {
			return yes
		}
		return no
	}
	var limits []string
	for _, l := range a.Body.Limits {
		limits = append(limits, fmt.Sprintf("%d %s%s", l.Most, l.Unit, either(l.PerLine, " a line", "")))
	}
	described := either(a.Listing.Descriptions, "yes", "no")
	if a.Listing.Longest > 0 {
		described = fmt.Sprint("the first ", a.Listing.Longest, " characters")
	}
	rows := []Row{
		{"Version", cmp.Or(a.Version, "none")},
		{"Project folders", cmp.Or(strings.Join(a.Folders, ", "), "none")},
		{"Finds a skill in a category folder", either(a.Depth > 1, "yes", "no")},
		{"Lists descriptions", described},
		{"Room in the listing", either(a.Listing.Budget > 0, fmt.Sprint(a.Listing.Budget, " characters"), "no limit found")},
		{"Longest body sent whole", cmp.Or(strings.Join(limits, ", "), "no limit found")},
		{"Honours disable-model-invocation", either(a.Hides, "yes", "no")},
		{"Replaces in a body", cmp.Or(strings.Join(a.Body.Replaces, " "), "none")},
	}
	for _, shape := range []struct {
		Shape
		label string
	}{
		{BOM, "A byte order mark"}, {Colon, `An unquoted ": " in the description`}, {NameCapital, "A capital in the name"},
		{NameNotFolder, "A name that is not the folder's"}, {DescriptionLong, "A description over 1,024 characters"},
		{Typed(MetadataKey, Mapping), "Nested metadata"},
	} {
		rows = append(rows, Row{shape.label, either(slices.Contains(a.Drops, shape.Shape), "dropped", "loads")})
	}
	return rows
}

// Diff returns a line for each fact that has changed, and none if all are equal.
// The agent's version is not one of them.
func Diff(stored, measured *Agent) (lines []string) {
	add := func(label string, these, others []string) {
		for _, fact := range slices.Sorted(slices.Values(these)) {
			if !slices.Contains(others, fact) && !strings.HasPrefix(fact, "version ") {
				lines = append(lines, label+fact)
			}
		}
	}
	var was, now any
	_, _ = json.Unmarshal(stored.JSON(), &was), json.Unmarshal(measured.JSON(), &now)
	add("no longer: ", statements("", was), statements("", now))
	add("now: ", statements("", now), statements("", was))
	return lines
}

// statements returns each value of the stored form, with the keys that lead to it.
func statements(path string, value any) (all []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			all = append(all, statements(path+key+" ", inner)...)
		}
	case []any:
		for _, item := range value {
			text, _ := json.Marshal(item)
			all = append(all, path+"has "+string(text))
		}
	default:
		all = []string{fmt.Sprint(path, "is ", value)}
	}
	return all
}
