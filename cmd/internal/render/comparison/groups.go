package comparison

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/compare"
)

// group is all the skills that share one cause.
type group struct {
	Title string
	Rule  string
	Tone  term.Tone
	// Universal marks what an agent does to every skill, so that no skill needs naming.
	Universal bool
	Sets      []set
	rank      int
}

// set is the skills that the same agents treat alike.
type set struct {
	Agents []string
	Skills []member
}

type member struct {
	Location string
	Details  []string
}

// finding is one cause in one result.
type finding struct {
	compare.Cause
	effect string // what it does to the skill, in a word or two
	rank   int    // lower is worse
	tone   term.Tone
}

func findings(r compare.Result) []finding {
	status := finding{r.Why.Status, "not offered", 0, term.Bad}
	switch r.Status {
	case compare.Changed:
		status = finding{r.Why.Status, "renamed", 5, term.Warn}
	case compare.Hidden:
		status.rank, status.tone = 6, term.Warn
	}
	ranks := map[compare.Delivery]int{compare.Absent: 1, compare.Cut: 2, compare.Altered: 3}
	all := []finding{
		status,
		{r.Why.Body, "body " + string(r.Delivered.Body), ranks[r.Delivered.Body], term.Bad},
		{r.Why.Description, "description " + string(r.Delivered.Description), 4, term.Warn},
	}
	return slices.DeleteFunc(all, func(f finding) bool { return f.Summary == "" })
}

// groups gathers the agents' results by cause, the worst first.
func groups(report *compare.Report) []group {
	var all []group
	for _, skill := range report.Skills {
		var causes []finding
		agents, details := map[string][]string{}, map[string][]string{}
		for _, result := range skill.Results {
			for _, f := range findings(result) {
				if agents[f.Summary] == nil {
					causes = append(causes, f)
				}
				agents[f.Summary], details[f.Summary] = append(agents[f.Summary], result.Loader), append(details[f.Summary], f.Detail)
			}
		}
		for _, f := range causes {
			title := f.Summary
			if f.effect == "not offered" {
				title = "Not offered: " + strings.ToLower(title[:1]) + title[1:]
			}
			at := slices.IndexFunc(all, func(g group) bool { return g.Title == title })
			if at < 0 {
				at, all = len(all), append(all, group{Title: title, Rule: f.Rule, Tone: f.tone, Universal: f.Everywhere, rank: f.rank})
			}
			all[at].add(agents[f.Summary], member{skill.Location, mergeDetails(agents[f.Summary], details[f.Summary])})
		}
	}
	for i := range all {
		all[i].tidy()
	}
	slices.SortStableFunc(all, func(a, b group) int { return a.rank - b.rank })
	return all
}

func (g *group) add(agents []string, m member) {
	sets := [][]string{agents}
	if g.Universal { // an agent's habit is its own, whichever skills it offers
		sets = slices.Collect(slices.Chunk(agents, 1))
	}
	for _, agents := range sets {
		at := slices.IndexFunc(g.Sets, func(s set) bool { return slices.Equal(s.Agents, agents) })
		if at < 0 {
			at, g.Sets = len(g.Sets), append(g.Sets, set{Agents: agents})
		}
		g.Sets[at].Skills = append(g.Sets[at].Skills, m)
	}
}

// tidy puts first the skills that the most agents mistreat.
func (g *group) tidy() {
	slices.SortStableFunc(g.Sets, func(a, b set) int { return len(b.Agents) - len(a.Agents) })
}

// mergeDetails says each detail once, and whose it is unless all the agents share it.
func mergeDetails(agents, details []string) []string {
	var lines []string
	for i, detail := range details {
		if detail == "" || slices.Index(details, detail) < i {
			continue
		}
		var whose []string
		for j, other := range details {
			if other == detail {
				whose = append(whose, agents[j])
			}
		}
		if len(whose) < len(agents) {
			detail = strings.Join(whose, ", ") + ": " + detail
		}
		lines = append(lines, detail)
	}
	return lines
}

// totals is a table with a row for each loader, and a column for each status that occurred.
func totals(report *compare.Report) [][]string {
	statuses := slices.DeleteFunc([]compare.Status{
		compare.Loaded, compare.Changed, compare.Rejected, compare.NotFound, compare.Shadowed, compare.Blocked, compare.Hidden, compare.Error,
	}, func(status compare.Status) bool {
		return !slices.ContainsFunc(report.Loaders, func(l compare.Summary) bool { return l.Counts[status] > 0 })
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
			row = append(row, wholeCounts(report, i)...)
		} else if hasAgents {
			row = append(row, "-", "-")
		}
		rows = append(rows, row)
	}
	return rows
}

func wholeCounts(report *compare.Report, loader int) []string {
	descriptions, bodies := 0, 0
	for _, skill := range report.Skills {
		if skill.Results[loader].Delivered.Description == compare.Whole {
			descriptions++
		}
		if skill.Results[loader].Delivered.Body == compare.Whole {
			bodies++
		}
	}
	return []string{strconv.Itoa(descriptions), strconv.Itoa(bodies)}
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
	skills, differing := plain.Count(len(report.Skills), "skill"), 0
	for _, skill := range report.Skills {
		if skill.Differs() {
			differing++
		}
	}
	good, bad, broke := "read as written by every loader.", " dropped or changed by some loader (skilltck doctor shows the fixes).", "but a loader broke."
	if noun(report) == "agent" {
		good, bad, broke = "delivered whole by every agent.", " not delivered as written by some agent.", "but an agent broke."
	}
	switch report.ExitCode() {
	case 0:
		return skills + ", " + good, term.Good
	case 1:
		return skills + ", " + strconv.Itoa(differing) + bad, term.Bad
	}
	return skills + ", " + broke, term.Bad
}

// Reach says how many skills the cause touches, and in which agents.
func (g group) Reach() string {
	var agents []string
	skills := map[string]bool{}
	for _, s := range g.Sets {
		agents = append(agents, s.Agents...)
		for _, m := range s.Skills {
			skills[m.Location] = true
		}
	}
	slices.Sort(agents)
	return plain.Count(len(skills), "skill") + " in " + strings.Join(slices.Compact(agents), ", ")
}
