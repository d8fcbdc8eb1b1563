package doctor

import (
	"bytes"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// examined is the result for one file, before the files are compared.
type examined struct {
	discover.Entry
	folders  []string // the names in the absolute path of its folder
	checked  bool
	findings []Finding
	blamed   map[string][]habit // by message; see blame
	notes    []note
	portable string // for a manifest of Agent Plugins, the plugin's real folder

	// The rest is for a SKILL.md.
	loads                 bool
	name, description     string
	gist                  string          // the description, apart from letter case and spacing
	nameAt, descriptionAt diag.Diagnostic // only their places are set
	digest                uint64          // equal for identical copies
	text                  []byte          // read again only if another skill lies inside this one
	tokens                Tokens
	fates                 map[string]Fate // by the names of the targets
	home                  home
	inCatalogue           bool // it lies in no agent's folder of a repository that is checked whole
}

// add records a fault at the place of another.
func (e *examined) add(at diag.Diagnostic, r rule.Rule, message, fix string) {
	fault := r.At(at.Line, at.Column, message, fix)
	fault.Location, fault.Source = e.Location, at.Source
	e.findings = append(e.findings, Finding{Diagnostic: fault})
}

// start is the place of a finding about a file as a whole.
var start = diag.Diagnostic{Line: 1, Column: 1}

func (opts Options) examine(entry discover.Entry) *examined {
	e := examined{Entry: entry, folders: opts.segments(entry.Location)}
	e.home = homeOf(e.folders)
	e.inCatalogue = opts.wholeRepository && e.home.dir == ""
	switch entry.Kind {
	case discover.Skill:
		skillmd.Inspect(entry.Location, entry.Beside, func(parts skillmd.Parts) { e.examineSkill(parts, opts.targets) })
	case discover.Stray:
		e.examineStray()
	case discover.Manifest:
		e.examineManifest()
	case discover.Miscased:
		e = examineMiscased(entry)
		if len(e.findings) > 0 { // only the first, which is about the file's name, counts
			others := e.findings[1:]
			e.findings = e.findings[:1:1]
			e.checkShapes(&document{}, opts.targets)
			e.findings = append(e.findings, others...)
			e.reviseKeys(opts.targets)
		}
	case discover.YAML:
		e = examineYAML(entry, opts.Env)
	case discover.Fault:
		e.findings = []Finding{{Diagnostic: *entry.Fault}}
	case discover.Other:
		e.findings = []Finding{{Diagnostic: rule.RootMissing.In(entry.Location, "this is not a folder, a SKILL.md or a YAML file", "name one of those")}}
	}
	e.Entry = entry
	e.Beside, e.folders = nil, nil // neither is needed again
	return &e
}

var digestSeed = maphash.MakeSeed()

func (e *examined) examineSkill(parts skillmd.Parts, t targets) {
	e.checked, e.findings = true, parts.Findings
	e.name, e.description = parts.Name, parts.Description
	e.gist = normalised(e.description)
	e.tokens = Tokens{tokens.Estimate(parts.Name + ": " + parts.Description), tokens.Estimate(parts.Body)}
	if text := parts.Text; bytes.IndexByte(text, '\r') >= 0 {
		e.digest = maphash.Bytes(digestSeed, bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\r"), nil)))
	} else if len(text) > 0 {
		e.digest = maphash.Bytes(digestSeed, bytes.TrimSpace(text))
	}
	if file := parts.File; file != nil {
		e.loads, e.nameAt, e.descriptionAt = true, file.Locate("name", diag.Diagnostic{}), file.Locate("description", diag.Diagnostic{})
	}
	e.checkPlace()
	if t.agents != nil || t.upload {
		e.checkTargets(&document{Parts: parts, root: parts.Tree}, t)
	}
	e.reviseKeys(t)
}

func (e *examined) checkTargets(doc *document, t targets) {
	e.befalls(Offered, t.agents...)
	e.checkShapes(doc, t)
	if e.breaks(rule.FileUnreadable) {
		e.befalls(Dropped, t.agents...)
	}
	e.checkHiding(doc, t)
	// An agent that drops the skill does nothing more with it.
	offering := e.offering(t.agents)
	e.checkDescription(doc, offering)
	e.checkLimits(doc, offering)
	e.checkVariables(doc, offering)
	e.checkArguments(doc, offering)
	e.checkCommands(doc, offering)
	e.checkFolder(t.agents)
	e.noteMasking(doc, offering)
	if t.upload {
		e.checkUpload(doc)
	}
}

// subject returns the first quoted text of a finding's message: the key, link or
// path that it is about.
func subject(f Finding) string {
	_, rest, _ := strings.Cut(f.Message, `"`)
	quoted, _ := strconv.QuotedPrefix(`"` + rest)
	text, _ := strconv.Unquote(quoted)
	return text
}
