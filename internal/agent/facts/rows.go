package facts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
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
	was, now := statements(stored), statements(measured)
	for _, fact := range slices.Sorted(maps.Keys(was)) {
		if !now[fact] {
			lines = append(lines, "no longer: "+fact)
		}
	}
	for _, fact := range slices.Sorted(maps.Keys(now)) {
		if !was[fact] {
			lines = append(lines, "now: "+fact)
		}
	}
	return lines
}

// statements returns each value of the stored form, with the keys that lead to it.
func statements(a *Agent) map[string]bool {
	all := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+key+" ", inner)
			}
		case []any:
			for _, item := range value {
				text, _ := json.Marshal(item)
				all[path+"has "+string(text)] = true
			}
		case nil:
		default:
			all[fmt.Sprint(path, "is ", value)] = true
		}
	}
	var document map[string]any
	_ = json.Unmarshal(a.JSON(), &document)
	delete(document, "version")
	walk("", document)
	return all
}
