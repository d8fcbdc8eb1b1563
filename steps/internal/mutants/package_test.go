package mutants

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

func packageMutants() []mutant {
	type (
		request   = contract.PackageRequest
		result    = contract.PackageResult
		catalogue = contract.PackageCatalogue
	)
	loaded := func(change func(request, *result)) changed {
		return changed{pack: after(func(req request, r *result) {
			if r.Error == "" {
				change(req, r)
			}
		})}
	}
	reads := func(change edit) changed {
		return changed{pack: before[result](func(r *request) { r.Text = change(r.Text) })}
	}
	// idOf computes the ID from an edited document, and all else from the true one.
	idOf := func(change edit) changed {
		return changed{pack: func(req request, next func(request) result) result {
			r := next(req)
			if req.Text = change(req.Text); r.Error == "" {
				r.ID = next(req).ID
			}
			return r
		}}
	}
	classes := func(class string, match func(string) bool) changed {
		return loaded(func(_ request, r *result) {
			for i, resource := range r.Resources {
				if match(resource.Path) {
					r.Resources[i].Class = class
				}
			}
		})
	}
	entries := func(change func(*contract.PackageEntry)) changed {
		return changed{packs: after(func(_ contract.LoadRequest, c *catalogue) {
			for i := range c.Skills {
				change(&c.Skills[i])
			}
		})}
	}
	hash := func(parts ...any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, parts...))) }

	return []mutant{
		{must, "safe_mode defaults to false", loaded(func(req request, r *result) { r.SafeMode = new(strings.Contains(req.Text, "safe_mode: true")) })},
		{must, "safe_mode false is lost", loaded(func(_ request, r *result) { r.SafeMode = new(true) })},
		{must, "safe_mode is required", reads(replace(`(?s)^(name:[^_]*)$`, "$1\nsafe_mode: required"))},
		{must, "a quoted boolean is one", reads(replace(`safe_mode: '(true|false)'\n?$`, "safe_mode: $1"))},
		{must, "0 is false", reads(replace(`safe_mode: 0`, "safe_mode: false"))},
		{must, "the ID ignores safe_mode", idOf(replace(`(?m)^safe_mode: false$`, ""))},
		{must, "safe_mode true changes the ID", idOf(replace(`(?m)^safe_mode: true$`, "license: safe"))},
		{must, "the ID ignores the instructions", idOf(replace(`By colour`, "By size"))},
		{must, "the ID ignores the optional fields", idOf(replace(`(?m)^(license|compatibility|allowed-tools): .*$`, ""))},
		{must, "the ID is blind to one resource", idOf(replace(`root: b`, "root: a"))},
		{must, "the ID ignores resource paths", idOf(replace(`\{scripts/b: one`, "{scripts/a: one"))},
		{must, "the ID changes from load to load", loaded(func(_ request, r *result) { r.ID += rand.Text() })},
		{must, "Scripts is script", classes("script", matches(`(?i)^scripts/`))},
		{must, "any segment gives the class", classes("script", matches(`(^|/)scripts/`))},
		{must, "a prefix gives the class", classes("script", matches(`^scripts.*/`))},
		{must, "a file named scripts is a script", classes("script", matches(`^scripts$`))},
		{must, "the extension gives the class", classes("script", matches(`\.py$`))},
		{must, "the parent folder gives the class", classes("non-standard", func(p string) bool { return strings.Contains(path.Dir(p), "/") })},
		{must, "root files are non-standard", classes("non-standard", matches(`^[^/]*$`))},
		{must, "an absolute path is made relative", reads(replace(` /scripts`, " scripts"))},
		{must, "the catalogue loses safe_mode", entries(func(e *contract.PackageEntry) { e.SafeMode = true })},
		{must, "the catalogue loses the classes", entries(func(e *contract.PackageEntry) {
			for i := range e.Resources {
				e.Resources[i].Class = ""
			}
		})},
		{must, "the catalogue holds only a sample", entries(func(e *contract.PackageEntry) { e.Resources = first(e.Resources, 10) })},
		{should, "the ID is of the text, not the document", loaded(func(req request, r *result) { r.ID = hash(r.ID, replace(`\s*safe_mode: true\s*|\s+$`, "")(req.Text)) })},
		{should, "the ID holds the folder's path", loaded(func(req request, r *result) { r.ID = hash(r.ID, req.Dir) })},
		{should, "a path may climb out", reads(replace(`\.\./`, "up/"))},

		{free, "another hash", loaded(func(_ request, r *result) { r.ID = hash(r.ID) })},
		{free, "another order", loaded(func(_ request, r *result) { r.Resources = reversed(r.Resources) })},
		{free, "other wording", changed{pack: after(func(_ request, r *result) { r.Error = replace(`(?s).+`, "ValidationError")(r.Error) })}},
	}
}
