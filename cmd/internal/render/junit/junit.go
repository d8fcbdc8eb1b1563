// Package junit writes the JUnit XML that CI services read, valid by Jenkins's
// junit-10.xsd. Totals are counted from the cases, so they cannot disagree with them.
package junit

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

// Suite is a group of cases.
type Suite struct {
	Name       string     `xml:"name,attr"`
	Properties []Property `xml:"properties>property"`
	Cases      []Case     `xml:"-"`
}

// Append puts a case in the last suite if that has this name, and otherwise in
// a new one with these properties.
func Append(suites []Suite, name string, properties []Property, c Case) []Suite {
	if len(suites) == 0 || suites[len(suites)-1].Name != name {
		suites = append(suites, Suite{Name: name, Properties: properties})
	}
	last := &suites[len(suites)-1]
	last.Cases = append(last.Cases, c)
	return suites
}

// Property is a fact about the run.
type Property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Case is one result. It passed if Failure, Error and Skipped are all nil.
type Case struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"-"` // the schema has no attribute for it, so it heads the text
	Line    int           `xml:"-"`
	Time    time.Duration `xml:"-"`
	Failure *Note         `xml:"failure"`
	Error   *Note         `xml:"error"`
	Skipped *Note         `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// Note says why a case did not pass: in a line, and in full.
type Note struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// placed returns the case with its file and line at the head of its texts.
func (c Case) placed() Case {
	if c.File == "" {
		return c
	}
	place := c.File
	if c.Line > 0 {
		place = fmt.Sprintf("%s:%d", c.File, c.Line)
	}
	head := func(text string) string {
		if strings.HasPrefix(text, place) {
			return text
		}
		return place + "\n" + text
	}
	for _, note := range []**Note{&c.Failure, &c.Error, &c.Skipped} {
		if *note != nil {
			*note = &Note{(*note).Message, head((*note).Text)}
		}
	}
	if c.Output != "" {
		c.Output = head(c.Output)
	}
	return c
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", time.Duration(s).Seconds()), nil
}

type timedCase struct {
	Case
	Seconds seconds `xml:"time,attr"`
}

type totals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  *int    `xml:"skipped,attr"` // the schema allows it on a suite only
	Seconds  seconds `xml:"time,attr"`
}

func (t *totals) add(c Case) {
	t.Tests++
	t.Seconds += seconds(c.Time)
	switch {
	case c.Error != nil:
		t.Errors++
	case c.Failure != nil:
		t.Failures++
	case c.Skipped != nil && t.Skipped != nil:
		*t.Skipped++
	}
}

// Marshal returns the document. Characters that XML cannot hold become U+FFFD.
func Marshal(name string, suites []Suite) ([]byte, error) {
	type counted struct {
		Suite
		totals
		Timed []timedCase `xml:"testcase"`
	}
	document := struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		totals
		Suites []counted `xml:"testsuite"`
	}{Name: name}
	for _, suite := range suites {
		entry := counted{Suite: suite, totals: totals{Skipped: new(0)}}
		for _, c := range suite.Cases {
			entry.add(c)
			document.add(c)
			entry.Timed = append(entry.Timed, timedCase{c.placed(), seconds(c.Time)})
		}
		document.Suites = append(document.Suites, entry)
	}
	data, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return nil, err
	}
	// The document may be written to the log of a CI service, which obeys these.
	text := strings.NewReplacer("##[", "##&#91;", "##vso[", "##vso&#91;").Replace(string(data))
	return []byte(xml.Header + text + "\n"), nil
}
