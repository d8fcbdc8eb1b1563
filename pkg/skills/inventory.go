package skills

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// SkillInventory is every skill, and every candidate that did not become one.
type SkillInventory struct {
	Skills  []SkillInfo `json:"skills"`  // by name
	Skipped []SkillSkip `json:"skipped"` // by location
	// Warnings holds what cost no skill, or none that could be seen: lenient
	// repairs, a skill.md in the wrong letter case, a broken link. A missing root
	// is here too, as the only entry whose severity is error.
	Warnings diag.List `json:"warnings"`
}

// SkillSkipReason says why a candidate was skipped.
type SkillSkipReason string

// The reasons. Their values are stable.
const (
	SkipMissingName   SkillSkipReason = "missing-name"          // also: no frontmatter at the top
	SkipMalformed     SkillSkipReason = "malformed-frontmatter" // the fence is there, but its YAML does not parse
	SkipDuplicateName SkillSkipReason = "duplicate-name"        // an earlier skill has the name
	SkipUnreadable    SkillSkipReason = "unreadable"            // it cannot be read as text
)

// SkillSkip is a candidate that did not become a skill.
type SkillSkip struct {
	Location string          `json:"location"`
	Reason   SkillSkipReason `json:"reason"`
	Detail   string          `json:"detail"`
	Fix      string          `json:"fix"`
	Line     int             `json:"line,omitempty"` // from 1; 0 when the fault has no position
	Column   int             `json:"column,omitempty"`
	Name     string          `json:"name,omitempty"`   // of a duplicate
	Winner   string          `json:"winner,omitempty"` // the location of the skill that kept the name
}

// ListSkills runs the pass that [LoadSkillsWith] runs, but builds no tool and
// applies no filter.
func ListSkills(opts LoadSkillsOptions) *SkillInventory {
	candidates := discover.Map(discover.Search{Skip: opts.Skip}, opts.Dirs, opts.fromDisk)
	for _, def := range opts.Skills {
		candidates = append(candidates, new(fromData(def)))
	}
	inventory := &SkillInventory{Skills: []SkillInfo{}, Skipped: []SkillSkip{}, Warnings: diag.List{}}
	winners := map[string]string{}
	for _, c := range candidates {
		inventory.Warnings = append(inventory.Warnings, c.warnings...)
		switch {
		case c.skip != nil:
			inventory.Skipped = append(inventory.Skipped, *c.skip)
		case c.skill == nil:
		case winners[c.skill.Name] != "":
			name, winner := c.skill.Name, winners[c.skill.Name]
			inventory.Skipped = append(inventory.Skipped, SkillSkip{
				Location: c.skill.Location, Reason: SkipDuplicateName, Line: c.line, Column: c.column, Name: name, Winner: winner,
				Detail: fmt.Sprintf("the name %q is taken by %s", name, winner), Fix: "rename or remove one of the two",
			})
		default:
			winners[c.skill.Name] = c.skill.Location
			inventory.Skills = append(inventory.Skills, *c.skill)
		}
	}
	slices.SortFunc(inventory.Skills, func(a, b SkillInfo) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(inventory.Skipped, func(a, b SkillSkip) int { return strings.Compare(a.Location, b.Location) })
	for _, missing := range inventory.Warnings.Of(diag.Error) {
		opts.log(missing)
	}
	return inventory
}

func (opts LoadSkillsOptions) log(d diag.Diagnostic) {
	cmp.Or(opts.Logger, slog.Default()).Warn("skills: "+d.Message, "location", d.Location, "rule", d.Rule)
}

// candidate is what became of one file or data skill, before names are compared.
type candidate struct {
	skill        *SkillInfo
	line, column int // of its name
	skip         *SkillSkip
	warnings     diag.List
}

func skipped(reason SkillSkipReason, d diag.Diagnostic) candidate {
	skip := SkillSkip{Location: d.Location, Reason: reason, Detail: d.Message, Fix: d.Fix, Line: d.Line, Column: d.Column}
	return candidate{skip: &skip}
}

func warned(d diag.Diagnostic) candidate { return candidate{warnings: diag.List{d}} }

func (opts LoadSkillsOptions) fromDisk(entry discover.Entry) candidate {
	switch {
	case entry.Kind == discover.Skill:
		return fromFile(skillmd.Parser{Lenient: opts.Lenient, NoBody: opts.NoContent}, entry.Location)
	case entry.Kind == discover.Miscased && (!entry.InSkill || entry.IsRoot):
		return warned(rule.FileNameCase.AsWarning().In(entry.Location,
			"only a file named exactly SKILL.md is loaded", "if it is a skill, rename it"))
	case entry.IsRoot:
		return warned(rule.RootMissing.In(entry.Location, "this is neither a folder nor a SKILL.md",
			"name the folder that holds the skills"))
	case entry.Kind != discover.Fault:
		return candidate{}
	case entry.Fault.Rule == rule.FolderUnreadable.ID:
		return skipped(SkipUnreadable, *entry.Fault)
	}
	return warned(*entry.Fault)
}

func fromFile(parser skillmd.Parser, location string) candidate {
	file, err := parser.Read(location)
	switch faults, refused := errors.AsType[diag.List](err); {
	case errors.Is(err, skillmd.ErrMissingName):
		return skipped(SkipMissingName, faults[0])
	case errors.Is(err, skillmd.ErrMalformed):
		return skipped(SkipMalformed, faults[0])
	case refused:
		return skipped(SkipUnreadable, faults[0])
	}
	name := file.Locate("name", diag.Diagnostic{})
	value, given := file.Field("safe_mode")
	safe, isBoolean := value.(bool)
	c := candidate{line: name.Line, column: name.Column, warnings: file.Repairs}
	c.skill = &SkillInfo{
		Name: file.Name, Description: file.Description, Location: location, Origin: OriginFS,
		SafeMode: safe || !isBoolean, Content: file.Body,
	}
	if given && !isBoolean {
		fault := rule.FieldType.AsWarning().At(0, 0, "safe_mode is not a boolean, so safe mode stays on",
			"write true or false, without quotes")
		c.warnings = append(c.warnings, file.Locate("safe_mode", fault))
	}
	return c
}

func fromData(def SkillDef) candidate {
	name := strings.TrimSpace(def.Name)
	if name == "" {
		fault := rule.NameMissing.In(cmp.Or(def.Base, "skill://"), "a skill given as data has no name", "set its Name")
		return skipped(SkipMissingName, fault)
	}
	base := cmp.Or(def.Base, "skill://"+name+"/")
	return candidate{skill: &SkillInfo{
		Name: name, Description: strings.TrimSpace(def.Description), Location: base, Origin: OriginLogical,
		SafeMode: def.SafeMode == nil || *def.SafeMode, Content: def.Content,
		Base: base, Resources: slices.Clone(def.Resources), Files: classify(strings.TrimSuffix(base, "/")+"/", def.Resources),
	}}
}
