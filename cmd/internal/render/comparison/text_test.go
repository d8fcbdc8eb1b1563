package comparison

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/pkg/compare"
)

func TestTextOfAdapters(t *testing.T) {
	long := strings.Repeat("seed ", 40)
	report := &compare.Report{
		Loaders: []compare.Summary{
			{Name: "a", Version: "1", Counts: map[compare.Status]int{compare.Changed: 1, compare.NotFound: 2}, AlsoLoaded: []string{"/s/notes.md"}},
			{Name: "b", Version: "2\x1b[2J", Counts: map[compare.Status]int{compare.Error: 1}, Refusal: "bad file", Error: "exited\nstderr: oops"},
		},
		Skills: []compare.Skill{{
			Location: "s/fine/SKILL.md", Results: []compare.Result{{Loader: "a", Status: compare.Loaded}, {Loader: "b", Status: compare.Error}},
		}, {
			Location: "s/long\x1b[2J/SKILL.md", Name: "long", Description: long + "end",
			Results: []compare.Result{
				{Loader: "a", Status: compare.Changed, Name: "long", Description: long + "\x07"},
				{Loader: "b", Status: compare.Error, Detail: "exited\nstderr: oops"},
			},
		}, {
			Location: "s/x/deep/SKILL.md", Name: "deep",
			Results: []compare.Result{
				{Loader: "a", Status: compare.NotFound, TooDeep: true},
				{Loader: "b", Status: compare.NotFound, Name: "'deep'"},
				{Loader: "c", Status: compare.Blocked},
				{Loader: "d", Status: compare.NotFound, TooDeep: true},
			},
		}},
	}
	var out strings.Builder
	Text(&out, report)
	assert.Equal(t, `s/long\x1b[2J/SKILL.md
  changed: a
    description "…seed seed seed seed seed seed \a"
    in place of "…seed seed seed seed seed seed end"
  error: b
  b: exited

s/x/deep/SKILL.md
  not found at this depth: a, d
  not found in this folder: b
    name        "'deep'"
    in place of "deep"
  blocked by another file: c

a also takes these for skills:
  /s/notes.md

b refused the whole listing:
  bad file

b broke:
  exited
  stderr: oops

loader  version   changed  not-found  error
a       1         1        2          0
b       2\x1b[2J  0        0          1

3 skills, 2 dropped or changed by some loader (skilltck doctor shows the fixes).
`, out.String())
}

func TestTextGroupsWhatAgentsDoByCause(t *testing.T) {
	report := &compare.Report{Loaders: []compare.Summary{{Name: "a", Agent: true}, {Name: "b", Agent: true}}}
	cut := func(loader, detail string) compare.Result {
		return compare.Result{
			Loader: loader, Status: compare.Loaded, Delivered: compare.Delivered{Description: compare.Whole, Body: compare.Cut},
			Why: compare.Why{Body: compare.Cause{Summary: "The body is cut", Detail: detail}},
		}
	}
	for range 12 {
		report.Skills = append(report.Skills, compare.Skill{Location: "s\x1b[2J", Results: []compare.Result{cut("a", "early\n::error"), cut("b", "late")}})
	}
	var out strings.Builder
	Text(&out, report)
	skill := "    s\\x1b[2J\n      a: early ::error\n      b: late\n"
	assert.Equal(t, "The body is cut\n  a, b\n"+strings.Repeat(skill, 10)+`    and 2 more, which --html and --json list

agent  version  whole description  whole body
a      -        12                 0
b      -        12                 0

12 skills, 12 not delivered as written by some agent.
`, out.String())
}
