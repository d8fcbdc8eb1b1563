package mutants

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

func validationMutants() []mutant {
	type (
		request = contract.ValidateRequest
		verdict = contract.Validation
	)
	text := func(req request) string { return read(filepath.Join(req.Dir, "SKILL.md")) }
	// says gives one verdict to every file that matches.
	says := func(valid bool, pattern string) changed {
		match := matches(pattern)
		return changed{validate: after(func(req request, v *verdict) {
			if match(text(req)) {
				*v = verdict{Valid: valid, Errors: []string{"name, description or compatibility"}}
			}
		})}
	}
	reads := func(change edit) changed {
		return changed{validate: before[verdict](func(req *request) { rewrite(change, req.Dir) })}
	}
	const name = `(?m)^name: '?`

	return []mutant{
		{must, "everything is valid", says(true, ``)},
		{must, "nothing is valid", says(false, ``)},
		{must, "a folder with no SKILL.md is valid", says(true, `^$`)},
		{must, "capitals are allowed", says(true, name+`.*[A-Z]`)},
		{must, "underscores are allowed", says(true, name+`.*_`)},
		{must, "a leading hyphen is allowed", says(true, name+`-`)},
		{must, "a trailing hyphen is allowed", says(true, name+`.*-'$`)},
		{must, "two hyphens are allowed", says(true, name+`.*--`)},
		{must, "a name has no limit", says(true, name+`[a-z-]{65}`)},
		{must, "64 characters are one too many", says(false, name+`[a-z-]{64}`)},
		{must, "a name must start with a letter", says(false, name+`\d`)},
		{must, "a name needs two characters", says(false, name+`.$`)},
		{must, "the folder's name is not checked", changed{validate: before[verdict](func(req *request) {
			if strings.HasPrefix(text(*req), "---\nname: sorter\n") {
				right := filepath.Join(req.Dir, "right", "sorter")
				_ = os.MkdirAll(right, 0o755)
				_ = os.WriteFile(filepath.Join(right, "SKILL.md"), []byte(text(*req)), 0o644)
				req.Dir = right
			}
		})}},
		{must, "the description is optional", says(true, `^---\nname: sorter\n---`)},
		{must, "an empty description is one", says(true, `(?m)^description: ""$`)},
		{must, "a description has no limit", reads(replace(`s{1000}`, "s"))},
		{must, "lengths count bytes", reads(replace(`種`, "xxx"))},
		{must, "lengths count UTF-16 units", reads(replace(`🌱`, "xx"))},
		{must, "1024 characters are one too many", reads(replace(`(?m)^description: s`, "description: ss"))},
		{must, "compatibility is not checked", reads(replace(`(?m)^compatibility: .*\n`, ""))},
		{must, "license is an unknown key", says(false, `(?m)^license:`)},
		{must, "three dashes anywhere close the frontmatter", reads(replace(`(?s)^(---\n.*?)---`, "$1\n---\n"))},
		{must, "flow style is refused", says(false, `(?m)^metadata: \{`)},
		{must, "an unquoted colon is let through", says(true, `(?m)^description: Sorts seeds: `)},
		{must, "the frontmatter may come late", reads(replace(`^# .*\n`, ""))},
		{must, "a body is required", says(false, `\n---\n$`)},
		{must, "a long body is an error", says(false, `(.*\n){550}`)},
		{must, "CRLF is refused", says(false, `\r`)},
		{should, "only the first error is given", changed{validate: after(func(_ request, v *verdict) { v.Errors = first(v.Errors, 1) })}},
		{should, "a BOM is refused", says(false, `^\x{feff}`)},

		{free, "other wording", changed{validate: after(func(_ request, v *verdict) {
			for i := range v.Errors {
				v.Errors[i] = "E100"
			}
		})}},
		{free, "unknown keys are errors", says(false, `(?m)^user-invocable:`)},
		{free, "names are ASCII", says(false, name+`[^\x00-\x7f]`)},
	}
}
