package probe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// Sample is a skill that has one shape, and is otherwise plain. In its texts,
// {n} stands for a name and {d} for a description that no other skill has.
type Sample struct {
	Shape facts.Shape // what it is a sample of
	Path  string      // of its file, from the folder of skills
	Text  string      // of that file, in UTF-8
}

// Fill returns the sample's file with a name and a description.
func (s Sample) Fill(name, description string) (path string, data []byte) {
	fill := strings.NewReplacer("{n}", name, "{d}", description).Replace
	if s.Shape == facts.UTF16 {
		return fill(s.Path), textfile.Encode(fill(s.Text), textfile.UTF16LE)
	}
	return fill(s.Path), []byte(fill(s.Text))
}

const plainText = "---\nname: {n}\ndescription: {d}\n---\n\nSow thinly.\n"

// edited is the plain skill with each old text replaced by the new one after it.
func edited(shape facts.Shape, oldNew ...string) Sample {
	return Sample{shape, "{n}/SKILL.md", strings.NewReplacer(oldNew...).Replace(plainText)}
}

func withLine(shape facts.Shape, line string) Sample {
	return edited(shape, "{d}\n", "{d}\n"+line+"\n")
}

func named(shape facts.Shape, name string) Sample {
	return Sample{shape, name + "/SKILL.md", strings.Replace(plainText, "{n}", name, 1)}
}

// Samples returns a sample of every shape.
func Samples() []Sample {
	samples := []Sample{
		edited(facts.BOM, "---\nname", "\ufeff---\nname"),
		edited(facts.UTF16),
		edited(facts.NotUTF8, "thinly", "th\xefnly"),
		edited(facts.CRLF, "\n", "\r\n"),
		edited(facts.LoneCR, "\n", "\r"),
		edited(facts.BlankAfterOpen, "---\nname", "--- \nname"),
		edited(facts.BlankAfterClose, "---\n\n", "--- \n\n"),
		{facts.NoFrontmatter, "{n}/SKILL.md", "# Sowing\n\nSow thinly.\n"},
		edited(facts.BlankFirst, "---\nname", "\n---\nname"),
		edited(facts.TextFirst, "---\nname", "<!-- Draft -->\n---\nname"),
		edited(facts.Unclosed, "---\n\n", "\n"),
		edited(facts.NoBody, "\nSow thinly.\n", ""),
		{facts.LowerCaseFile, "{n}/skill.md", plainText},

		edited(facts.Colon, "{d}", "{d} Use for: beans."),
		edited(facts.ColonFolded, "{d}", "{d}\n  Use for: beans."),
		withLine(facts.ColonElsewhere, "note: Use for: beans."),
		edited(facts.Backtick, "{d}", "`sow` {d}"),
		edited(facts.AfterQuote, "{d}", `"Sow" {d}`),
		withLine(facts.TwoBrackets, "argument-hint: [tray] [month]"),
		withLine(facts.BrokenYAML, "notes: {a: [1\nand then"),
		withLine(facts.RepeatedKey, "license: MIT\nlicense: MIT"),
		edited(facts.DashesInValue, "{d}", `"Sow --- {d}"`),

		edited(facts.NoName, "name: {n}\n", ""),
		named(facts.NameCapital, "{n}-A"),
		named(facts.NameSpace, "{n} a"),
		named(facts.NameUnderscore, "{n}_a"),
		named(facts.NameDot, "{n}.a"),
		named(facts.NameColon, "{n}:a"),
		named(facts.NameSymbol, "{n}&a"),
		named(facts.NameHyphens, "{n}--a"),
		named(facts.NameNonASCII, "{n}-é"),
		named(facts.NameLong, "{n}-"+strings.Repeat("a", 64)),
		named(facts.Typed("name", facts.Number), "2048731"),
		named(facts.Typed("name", facts.Date), "2020-03-17"),
		{facts.NameNotFolder, "{n}-a/SKILL.md", plainText},
		edited(facts.NoDescription, "description: {d}\n", ""),
		edited(facts.DescriptionLong, "{d}", "{d}"+strings.Repeat(" Sow.", 210)),
		edited(facts.DescriptionBytes, "{d}", "{d} "+strings.Repeat("種", 350)),
		withLine(facts.CompatibilityLong, "compatibility:"+strings.Repeat(" Sun.", 110)),
	}
	return append(samples, typedSamples()...)
}

func typedSamples() (samples []Sample) {
	values := []struct {
		facts.Type
		yaml string
	}{
		{facts.Text, " sun"}, {facts.Number, " 1.5"}, {facts.Boolean, " false"}, {facts.Date, " 2020-03-01"},
		{facts.List, " [sun]"}, {facts.Mapping, " {sun: full}"}, {facts.Empty, ""},
	}
	for _, key := range facts.TypedKeys {
		for _, v := range values {
			shape := facts.Typed(key, v.Type)
			switch {
			case key == "description" && v.Type != facts.Text:
				samples = append(samples, edited(shape, " {d}", strings.Replace(v.yaml, "sun", "'{d}'", 1)))
			case key != "description":
				written := strings.NewReplacer(".", ":\n  ", "*", "season").Replace(key)
				samples = append(samples, withLine(shape, written+":"+v.yaml))
			}
		}
	}
	return samples
}

// shapes finds out which samples the agent lists, and with what.
func (p *prober) shapes(ctx context.Context) error {
	const batch = 64 // as many as fit the smallest listing
	for samples := range slices.Chunk(Samples(), batch) {
		if err := p.trySamples(ctx, samples); err != nil {
			return err
		}
	}
	// An agent that minds the type of a key, and not that of any key, reads it.
	for _, key := range facts.TypedKeys[slices.Index(facts.TypedKeys, "argument-hint"):] {
		for _, shape := range p.facts.Drops {
			t, isKey := strings.CutPrefix(string(shape), key+" is ")
			anyKey := facts.Typed(facts.OtherKey, facts.Type(t))
			if isKey && key != facts.MetadataKey && !slices.Contains(p.facts.Drops, anyKey) {
				p.facts.Keys = append(p.facts.Keys, key)
			}
		}
	}
	return nil
}

// trySamples halves a set of samples in which one hides its neighbours.
func (p *prober) trySamples(ctx context.Context, samples []Sample) error {
	var skills []*skill
	for _, sample := range samples {
		s := p.skill(sample)
		// An agent may list a skill, and then fail to hand its metadata to the model.
		s.activate = strings.HasPrefix(string(sample.Shape), facts.MetadataKey)
		skills = append(skills, s)
	}
	listing, err := p.launch(ctx, skills...)
	if errors.Is(err, errHidden) && len(samples) > 1 {
		return cmp.Or(p.trySamples(ctx, samples[:len(samples)/2]), p.trySamples(ctx, samples[len(samples)/2:]))
	}
	if err != nil && !errors.Is(err, errHidden) {
		return err
	}
	for i, s := range skills {
		described := p.facts.Listing.Descriptions && strings.Contains(samples[i].Text, "{d}")
		switch {
		case !strings.Contains(listing, s.name), s.activate && !strings.Contains(s.reply, "Sow thinly."):
			p.facts.Drops = append(p.facts.Drops, samples[i].Shape)
		case described && !strings.Contains(listing, s.description):
			p.facts.Undescribed = append(p.facts.Undescribed, samples[i].Shape)
		}
	}
	return nil
}
