package comparison

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/compare"
)

// finding is one cause in one agent's result for one skill.
type finding struct {
	compare.Cause
	Title    string
	Tone     term.Tone
	Location string
	skill    int // its place in the report
	agent    string
	effect   string // what it does to the skill, in a word or two
	rank     int    // lower is worse
}

func findings(r compare.Result) (all []finding) {
	add := func(why compare.Cause, effect string, rank int, tone term.Tone) {
		if why.Summary == "" {
			return
		}
		f := finding{Cause: why, Title: why.Summary, Tone: tone, agent: r.Loader, effect: effect, rank: rank}
		if effect == "not offered" {
			f.Title = "Not offered: " + strings.ToLower(f.Title[:1]) + f.Title[1:]
		}
		all = append(all, f)
	}
	switch r.Status {
	case compare.Changed:
		add(r.Why.Status, "renamed", 5, term.Warn)
	case compare.Hidden:
		add(r.Why.Status, "not offered", 6, term.Warn)
	default:
		add(r.Why.Status, "not offered", 0, term.Bad)
	}
	rank := slices.Index([]compare.Delivery{compare.Whole, compare.Absent, compare.Cut, compare.Altered}, r.Delivered.Body)
	add(r.Why.Body, "body "+string(r.Delivered.Body), rank, term.Bad)
	add(r.Why.Description, "description "+string(r.Delivered.Description), 4, term.Warn)
	return all
}

// group is the findings of one cause, in all skills or in one.
type group []finding

// groups gathers the agents' results by cause, the worst first.
func groups(report *compare.Report) []group {
	var all group
	for i, skill := range report.Skills {
		for _, result := range skill.Results {
			for _, f := range findings(result) {
				f.skill, f.Location = i, skill.Location
				all = append(all, f)
			}
		}
	}
	causes := slice.GroupBy(all, func(f finding) string { return f.Title })
	slices.SortStableFunc(causes, func(a, b group) int { return a[0].rank - b[0].rank })
	return causes
}

// Sets divides a cause into its skills, and gathers those that the same agents treat alike.
// The skills that the most agents mistreat come first.
func (g group) Sets() [][]group {
	skills := slice.GroupBy(g, func(f finding) int { return f.skill })
	if g[0].Everywhere { // an agent's habit is its own, whichever skills it offers
		skills = slices.Collect(slices.Chunk(g, 1))
	}
	sets := slice.GroupBy(skills, group.Agents)
	slices.SortStableFunc(sets, func(a, b []group) int { return len(b[0]) - len(a[0]) })
	return sets
}

// Agents names the agent of each finding.
func (g group) Agents() string {
	return strings.Join(slices.Compact(slice.Map(g, func(f finding) string { return f.agent })), ", ")
}

// Details says each detail of a skill once, and whose it is unless all the agents share it.
func (g group) Details() (lines []string) {
	for _, same := range slice.GroupBy(g, func(f finding) string { return f.Detail }) {
		if detail := same[0].Detail; detail != "" && len(same) < len(g) {
			lines = append(lines, same.Agents()+": "+detail)
		} else if detail != "" {
			lines = append(lines, detail)
		}
	}
	return lines
}

// Reach says how many skills a cause touches, and in which agents.
func (g group) Reach() string {
	byAgent := slices.SortedFunc(slices.Values(g), func(a, b finding) int { return cmp.Compare(a.agent, b.agent) })
	skills := slice.GroupBy(g, func(f finding) int { return f.skill })
	return plain.Count(len(skills), "skill") + " in " + group(byAgent).Agents()
}

// totals is a table with a row for each loader, and a column for each status that occurred.
func totals(report *compare.Report) [][]string {
	statuses := slice.Filter([]compare.Status{
		compare.Loaded, compare.Changed, compare.Rejected, compare.NotFound,
		compare.Shadowed, compare.Blocked, compare.Hidden, compare.Error,
	}, func(status compare.Status) bool {
		return slices.ContainsFunc(report.Loaders, func(l compare.Summary) bool { return l.Counts[status] > 0 })
	})
	head := []string{noun(report), "version"}
	for _, status := range statuses {
		head = append(head, string(status))
	}
	hasAgents := slices.ContainsFunc(report.Loaders, func(l compare.Summary) bool { return l.Agent })
	if hasAgents {
		head = append(head, "whole description", "whole body")
	}
	rows := [][]string{head}
	for i, loader := range report.Loaders {
		row := []string{plain.Line(loader.Name), plain.Line(cmp.Or(loader.Version, "-"))}
		for _, status := range statuses {
			row = append(row, strconv.Itoa(loader.Counts[status]))
		}
		if loader.Agent {
			row = append(row,
				count(report, func(s compare.Skill) bool { return s.Results[i].Delivered.Description == compare.Whole }),
				count(report, func(s compare.Skill) bool { return s.Results[i].Delivered.Body == compare.Whole }))
		} else if hasAgents {
			row = append(row, "-", "-")
		}
		rows = append(rows, row)
	}
	return rows
}

// noun is what to call the report's loaders.
func noun(report *compare.Report) string {
	if slices.ContainsFunc(report.Loaders, func(l compare.Summary) bool { return !l.Agent }) {
		return "loader"
	}
	return "agent"
}

// verdict is the report's last line.
func verdict(report *compare.Report) (string, term.Tone) {
	good, broke := "read as written by every loader.", "but a loader broke."
	bad := " dropped or changed by some loader (skilltck doctor shows the fixes)."
	if noun(report) == "agent" {
		good, broke = "delivered whole by every agent.", "but an agent broke."
		bad = " not delivered as written by some agent."
	}
	skills := plain.Count(len(report.Skills), "skill") + ", "
	switch report.ExitCode() {
	case 0:
		return skills + good, term.Good
	case 1:
		return skills + count(report, compare.Skill.Differs) + bad, term.Bad
	}
	return skills + broke, term.Bad
}

// count says how many of the skills pass a test.
func count(report *compare.Report, test func(compare.Skill) bool) string {
	return strconv.Itoa(len(slice.Filter(report.Skills, test)))
}
