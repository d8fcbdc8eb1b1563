package mutants

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/pkg/contract"
)

func loadingMutants() []mutant {
	type (
		request = contract.LoadRequest
		result  = contract.LoadResult
		skill   = contract.Skill
	)
	results := func(change func(request, *result)) changed { return changed{load: after(change)} }
	requests := func(change func(*request)) changed { return changed{load: before[result](change)} }
	reads := func(change edit) changed { return requests(func(r *request) { rewrite(change, r.Dirs...) }) }
	each := func(change func(*skill)) changed {
		return results(func(_ request, r *result) {
			for i := range r.Skills {
				change(&r.Skills[i])
			}
		})
	}
	descriptions := func(change edit) changed { return each(func(s *skill) { s.Description = change(s.Description) }) }
	bodies := func(change edit) changed { return each(func(s *skill) { s.Content = new(change(*s.Content)) }) }
	drops := func(drop func(request, skill) bool) changed {
		return results(func(req request, r *result) {
			r.Skills = slices.DeleteFunc(r.Skills, func(s skill) bool { return drop(req, s) })
		})
	}
	dropsText := func(pattern string) changed {
		match := matches(pattern)
		return drops(func(_ request, s skill) bool { return match(read(s.Location)) })
	}
	alsoLoads := func(name func(string) bool) changed {
		return requests(func(r *request) {
			walk(r.Dirs, func(file string) {
				if name(filepath.Base(file)) {
					_ = os.Link(file, filepath.Join(filepath.Dir(file), "SKILL.md"))
				}
			})
		})
	}
	var loaded sync.Map
	descriptionLine := regexp.MustCompile(`(?m)^description: *(.*)$`)

	return []mutant{
		{must, "three dashes anywhere close the frontmatter", reads(replace(`(?s)^(---\n.*?)---`, "$1\n---\n"))},
		{must, "the last fence closes the frontmatter", bodies(replace(`(?s)^.*\n---\n`, ""))},
		{must, "the body ends at its first rule", bodies(replace(`(?s)\n---.*`, ""))},
		{must, "the closing fence needs a line end", dropsText(`\n---$`)},
		{must, "the body needs a blank line before it", dropsText(`(?s)^---\n[^-]*\n---\n\S`)},
		{must, "a skill needs a body", drops(func(_ request, s skill) bool { return strings.TrimSpace(*s.Content) == "" })},
		{must, "CRLF is not read", dropsText(`^---\r`)},
		{must, "frontmatter is split into lines, not parsed", each(func(s *skill) {
			if m := descriptionLine.FindStringSubmatch(read(s.Location)); m != nil {
				s.Description = strings.Trim(m[1], "\"'\r")
			}
		})},
		{must, "a nested name is taken for the skill's", reads(replace(`(?s)^---\n(?:.*\n)?name: .*?\n  (name: [^\n]*)\n`, "---\n$1\ndescription: x\n---\n"))},
		{must, "quotes are stripped twice", descriptions(replace(`^"(.*)"$`, "$1"))},
		{must, "any hash starts a comment", descriptions(replace(`#.*`, ""))},
		{must, "a value ends at its next colon", descriptions(replace(`:.*`, ""))},
		{must, "a literal block is folded", descriptions(replace(`\n`, " "))},
		{must, "runs of blanks collapse", descriptions(replace(`[ \t]+`, " "))},
		{must, "flow style is refused", dropsText(`(?m)^metadata: \{`)},
		{must, "the name must come first", dropsText(`^---\ndescription`)},
		{must, "lengths count bytes", drops(func(_ request, s skill) bool { return len(s.Description) > 1024 })},
		{must, "1024 characters are one too many", drops(func(_ request, s skill) bool { return len([]rune(s.Description)) >= 1024 })},
		{must, "64 characters are one too many", drops(func(_ request, s skill) bool { return len(s.Name) >= 64 })},
		{must, "a name must start with a letter", drops(func(_ request, s skill) bool { return s.Name[0] <= '9' })},
		{must, "descriptions are cut short", descriptions(cut(250))},
		{must, "descriptions are escaped as HTML", descriptions(html.EscapeString)},
		{must, "variables are expanded", descriptions(func(s string) string { return os.Expand(s, func(string) string { return "" }) })},
		{must, "text is normalised", descriptions(norm.NFC.String)},
		{must, "files are read as Latin-1", reads(func(s string) string {
			var b strings.Builder
			for i := range len(s) {
				b.WriteRune(rune(s[i]))
			}
			return b.String()
		})},
		{must, "tabs in the body become spaces", bodies(replace(`\t`, "  "))},
		{must, "the body's lines are trimmed", bodies(replace(`(?m) +$`, ""))},
		{must, "the body's title is dropped", bodies(replace(`^\s*# .*`, ""))},
		{must, "comments in the body are dropped", bodies(replace(`<!--.*-->`, ""))},
		{must, "only 8 KiB of a file are read", reads(cut(8 << 10))},
		{must, "the body keeps the closing fence", bodies(func(body string) string { return "---\n" + body })},
		{must, "compatibility is an unknown key", dropsText(`(?m)^compatibility:`)},
		{must, "at most 50 skills load", results(func(_ request, r *result) { r.Skills = first(r.Skills, 50) })},
		{must, "skills with one description are merged", results(func(_ request, r *result) {
			r.Skills = slices.CompactFunc(r.Skills, func(a, b skill) bool { return a.Description == b.Description })
		})},
		{must, "a root under a dot-folder is hidden", drops(func(_ request, s skill) bool { return strings.Contains(filepath.ToSlash(s.Location), "/.") })},
		{must, "the root is taken for a glob", drops(func(_ request, s skill) bool { return strings.Contains(s.Location, "[") })},
		{must, "a folder named build is passed over", drops(func(_ request, s skill) bool { return folderOf(s.Location) == "build" })},

		{should, "007 becomes 7", each(func(s *skill) {
			if n, err := strconv.Atoi(s.Name); err == nil {
				s.Name = strconv.Itoa(n)
			}
		})},
		{should, "yes becomes true", descriptions(replace(`^yes$`, "true"))},
		{should, "a BOM hides the fence", dropsText(`^\x{feff}`)},
		{should, "blanks after a fence hide it", dropsText(`^---[ \t]`)},
		{should, "an unknown key is refused", dropsText(`(?m)^user-invocable:`)},
		{should, "allowed-tools must be text", dropsText(`(?m)^allowed-tools:\n`)},
		{should, "the folder names the skill", each(func(s *skill) { s.Name = folderOf(s.Location) })},
		{should, "names are put in lower case", each(func(s *skill) { s.Name = strings.ToLower(s.Name) })},
		{should, "the location is the folder", each(func(s *skill) { s.Location = filepath.Dir(s.Location) })},
		{should, "only the first root is searched", requests(func(r *request) { r.Dirs = r.Dirs[:1] })},
		{should, "links are not followed", drops(func(_ request, s skill) bool { return sure(filepath.EvalSymlinks(s.Location)) != s.Location })},
		{should, "skill.md is taken for SKILL.md", alsoLoads(matches(`^skill\.md$`))},
		{should, "a backup is taken for SKILL.md", alsoLoads(matches(`^SKILL\.md.`))},
		{should, "node_modules is searched", requests(func(r *request) { r.Dirs = append(r.Dirs, filepath.Join(r.Dirs[0], "node_modules")) })},
		{should, "one bad file ends the listing", results(func(req request, r *result) {
			walk(req.Dirs, func(file string) {
				if filepath.Base(file) == "SKILL.md" && !strings.Contains(read(file), "name") && !strings.Contains(read(file), "\x00") {
					*r = result{Error: "bad frontmatter"}
				}
			})
		})},
		{should, "the winner of a clash changes from load to load", requests(func(r *request) {
			if _, again := loaded.LoadOrStore(r.Dirs[0], true); again {
				r.Dirs = reversed(r.Dirs)
			}
		})},
		{should, "a skill with no name loads", results(func(req request, r *result) {
			walk(req.Dirs, func(file string) {
				if strings.HasPrefix(read(file), "---\ndescription: Picks") {
					r.Skills = append(r.Skills, skill{Location: file})
				}
			})
		})},

		{free, "another order", results(func(_ request, r *result) { slices.Reverse(r.Skills) })},
		{free, "the last duplicate wins", requests(func(r *request) { r.Dirs = reversed(r.Dirs) })},
		{free, "one level deep", drops(func(req request, s skill) bool { return strings.Count(below(req.Dirs, s.Location), "/") != 1 })},
		{free, "bodies are left to the model", each(func(s *skill) { s.Content = nil })},
		{free, "values are not trimmed", each(func(s *skill) {
			s.Description, s.Content = s.Description+"\n", new("\r\n"+replace(`\r?\n`, "\r\n")(*s.Content))
		})},
		{free, "only valid skills load", drops(func(_ request, s skill) bool {
			return s.Name != folderOf(s.Location) || len([]rune(s.Description)) > 1024
		})},
	}
}
