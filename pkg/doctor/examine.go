package doctor

import (
	"bytes"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// examined is the result for one file, before the files are compared.
type examined struct {
	discover.Entry
	*targets
	folders  []string // the names in the absolute path of its folder
	fixtures string   // see fixturesOf
	checked  bool
	findings []Finding
	blamed   map[string]habit // by message; see blame
	notes    []note
	portable string // for a manifest of Agent Plugins, the plugin's real folder

	// The rest is for a SKILL.md.
	loads                 bool
	name, description     string
	gist                  string          // the description, apart from letter case and spacing
	nameAt, descriptionAt diag.Diagnostic // only their places are set
	digest                uint64          // equal for identical copies
	identity              uint64          // equal for the copies of a skill, even if one has drifted
	text                  []byte          // read again only if another skill lies inside this one
	tokens                Tokens
	fates                 map[string]Fate // by the names of the targets
	home                  home
	inCatalogue           bool // it lies in no agent's folder of a repository that is checked whole
}

// A note tells of a target's trait that the author of a skill cannot or need not mend.
// Its text is the same for every skill.
type note struct{ text, place string }

func (e *examined) note(at diag.Diagnostic, text string) {
	e.notes = append(e.notes, note{text, e.Location + ":" + strconv.Itoa(at.Line)})
}

func (e *examined) drop(match func(Finding) bool) { e.findings = slices.DeleteFunc(e.findings, match) }

func breaks(findings []Finding, r Rule) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == r.ID })
}

// add records a fault at the place of another.
func (e *examined) add(at diag.Diagnostic, r rule.Rule, message, fix string) {
	fault := r.At(at.Line, at.Column, message, fix)
	fault.Location, fault.Source = e.Location, at.Source
	e.findings = append(e.findings, Finding{Diagnostic: fault})
}

// start is the place of a finding about a file as a whole.
var start = diag.Diagnostic{Line: 1, Column: 1}

func (opts *Options) examine(entry discover.Entry) examined {
	e := examined{Entry: entry, targets: opts.targets, fixtures: fixturesOf(entry), blamed: map[string]habit{}}
	location := entry.Location
	if !filepath.IsAbs(location) {
		location = filepath.Join(opts.here, location)
	}
	e.folders = strings.Split(filepath.ToSlash(filepath.Dir(location)), "/")
	e.home = homeOf(e.folders)
	e.inCatalogue = opts.wholeRepository && e.home.project == ""
	switch entry.Kind {
	case discover.Skill:
		skillmd.Inspect(entry.Location, entry.Beside, e.examineSkill)
	case discover.Miscased:
		skillmd.Inspect(entry.Location, entry.Beside, e.examineMiscased)
	case discover.Stray:
		e.examineStray()
		e.checked = len(e.findings) > 0
	case discover.Manifest:
		e.examineManifest()
		e.checked = len(e.findings) > 0
	case discover.YAML:
		e.examineYAML(opts.Env)
	case discover.Fault:
		e.findings = []Finding{{Diagnostic: *entry.Fault}}
	case discover.Other:
		e.add(diag.Diagnostic{}, rule.RootMissing, "this is not a folder, a SKILL.md or a YAML file", "name one of those")
	}
	e.Beside, e.folders = nil, nil // neither is needed again
	return e
}

var digestSeed = maphash.MakeSeed()

func (e *examined) examineSkill(parts skillmd.Parts) {
	doc := &document{parts}
	e.checked, e.loads, e.findings = true, doc.File != nil, doc.Findings
	e.name, e.nameAt = doc.Name, doc.at(doc.Tree.Get("name"))
	e.description, e.descriptionAt = doc.Description, doc.at(doc.Tree.Get("description"))
	e.gist = strings.TrimRight(plain.OneLine(strings.ToLower(e.description)), ".")
	e.tokens = Tokens{tokens.Estimate(e.name + ": " + e.description), tokens.Estimate(doc.Body)}
	if text := doc.Text; len(text) > 0 {
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(text, []byte("\r"), nil)
		}
		e.digest = maphash.Bytes(digestSeed, bytes.TrimSpace(text))
	}
	e.identity = e.digest
	if e.name != "" && e.gist != "" {
		e.identity = maphash.String(digestSeed, e.name+"\n"+e.gist)
	}
	e.checkPlace()
	if e.agents != nil {
		e.checkAgents(doc)
	}
	if e.upload {
		e.checkUpload()
	}
	e.reviseKeys()
}

func (e *examined) checkAgents(doc *document) {
	e.befalls(Offered, e.agents...)
	e.checkShapes(doc)
	if breaks(e.findings, rule.FileUnreadable) {
		e.befalls(Dropped, e.agents...)
	}
	e.checkHiding(doc)
	// An agent that drops the skill does nothing more with it.
	offering := e.offering()
	e.checkDescription(offering)
	e.checkLimits(doc, offering)
	e.checkVariables(doc, offering)
	e.checkArguments(doc, offering)
	e.checkCommands(doc, offering)
	e.checkFolder(offering)
	e.noteMasking(doc, offering)
}

// document is a SKILL.md while it is in memory.
type document struct{ skillmd.Parts }

// at returns the place of a node of the frontmatter.
func (d *document) at(node *yamldoc.Node) diag.Diagnostic {
	if node == nil {
		return start
	}
	return diag.Diagnostic{Line: node.Line, Column: node.Column, Source: textfile.Line(d.Frontmatter, node.Line)}
}

// inBody returns the place of a byte of the body.
func (d *document) inBody(offset int) diag.Diagnostic {
	return placeIn(d.Text, offset+len(d.Text)-len(d.Body))
}

// placeIn returns the place of a byte in a text whose lines end in LF or CRLF.
func placeIn(text []byte, offset int) diag.Diagnostic {
	const longest = 4 << 10 // of the lines that a finding keeps a copy of
	from := bytes.LastIndexByte(text[:offset], '\n') + 1
	at := diag.Diagnostic{Line: bytes.Count(text[:from], []byte("\n")) + 1, Column: utf8.RuneCount(text[from:offset]) + 1}
	if line, _, _ := bytes.Cut(text[from:], []byte("\n")); len(line) <= longest {
		at.Source = strings.TrimSuffix(string(line), "\r")
	}
	return at
}

// subject returns the first quoted text of a finding's message: the key, link or
// path that it is about.
func subject(f Finding) string {
	quoted, _ := strconv.QuotedPrefix(f.Message[max(strings.IndexByte(f.Message, '"'), 0):])
	text, _ := strconv.Unquote(quoted)
	return text
}
