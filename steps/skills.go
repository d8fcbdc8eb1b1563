package steps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
)

// skillSteps check skills, whichever profile found them.
var skillSteps = []step{
	{`the skill {name} is loaded`, func(w *World, name string) { w.skill(name) }},
	{`the skill {name} is not loaded`, func(w *World, name string) {
		if w.loaded(name) {
			failf("got the skills %s, want none named %q", show(w.skillNames()), name)
		}
	}},
	{`the loaded skills are {name}`, func(w *World, want string) {
		names := w.skillNames()
		sameSet("the loaded skills"+w.refusal(), names, splitList(want))
	}},
	{`the skill {name} has the description {text}`, func(w *World, name, want string) {
		same("the description", strings.TrimSpace(w.skill(name).Description), strings.TrimSpace(want))
	}},
}

func (w *World) skills() []contract.Skill { return earlier(w.found, "loaded the skills").Skills }

// skillNames returns the trimmed name of each skill found.
func (w *World) skillNames() []string {
	names := []string{}
	for _, skill := range w.skills() {
		names = append(names, strings.TrimSpace(skill.Name))
	}
	return names
}

func (w *World) loaded(name string) bool { return slices.Contains(w.skillNames(), name) }

// skill returns the first skill found with this name.
func (w *World) skill(name string) contract.Skill {
	i := slices.Index(w.skillNames(), name)
	if i < 0 {
		failf("got the skills %s%s, want one named %q", show(w.skillNames()), w.refusal(), name)
	}
	return w.skills()[i]
}

// refusal is a note for a message, if the implementation refused the whole listing.
func (w *World) refusal() string {
	if w.found.Error == "" {
		return ""
	}
	return " (the listing was refused with " + show(w.found.Error) + ")"
}

// hasBody accepts each form that the open format's guide allows: the body or
// the whole file, bare or wrapped in tags.
func hasBody(w *World, name, want string) {
	content := w.skill(name).Content
	if content == nil && w.loadControl("").Content == nil {
		unobserved("bodies")
	}
	got, want := cleanBody(*cmp.Or(content, new(""))), cleanBody(want)
	if got == want {
		return
	}
	if !slices.ContainsFunc(append(w.filesEndingIn(want), want), func(form string) bool { return wraps(got, form) }) {
		same("the body", got, want)
	}
	w.Relaxed = "the whole file, or tags around it, may stand for the body"
}

// cleanBody is a body as it is compared: trimmed, and with CRLF as LF.
func cleanBody(body string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(body, "\ufeff"), "\r\n", "\n"))
}

// filesEndingIn returns the text of each SKILL.md in the fixture that has this body.
func (w *World) filesEndingIn(body string) (texts []string) {
	for _, name := range w.paths {
		if path.Base(name) != "SKILL.md" {
			continue
		}
		text, err := textfile.ReadText(w.path(name), maxRepeat)
		if err == nil && endsInBody(cleanBody(text), body) {
			texts = append(texts, cleanBody(text))
		}
	}
	return texts
}

// endsInBody reports whether the body is all that follows a closing fence in text.
func endsInBody(text, body string) bool {
	head, ok := strings.CutSuffix(text, body)
	return ok && strings.HasSuffix(strings.TrimSpace(head), "\n---")
}

var (
	// openingTags matches nothing but tags, and closingTags nothing, or lines that end in a tag.
	openingTags = lazy.Regexp(`\A(\s*<[^<>]+>)*\s*\z`)
	closingTags = lazy.Regexp(`(?s)\A(\s*\n.*<[^<>]+>|\s*</[^<>]+>)?\z`)
)

// wraps reports whether got is text, with at most a frame of tags around it. The
// frame's end may hold more, such as the skill's folder and a list of its files.
func wraps(got, text string) bool {
	if text == "" {
		head, _, _ := strings.Cut(got, "\n")
		text = head // the first tag then stands where the body would be
		if !openingTags().MatchString(head) {
			return false
		}
	}
	before, after, found := strings.Cut(got, text)
	return found && openingTags().MatchString(before) && closingTags().MatchString(after)
}
