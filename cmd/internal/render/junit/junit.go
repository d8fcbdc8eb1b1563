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
	Name string `xml:"name,attr"`
	totals
	Properties []Property `xml:"properties>property"`
	Cases      []Case     `xml:"testcase"`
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

// MarshalXML adds the case's time, and puts its file and line at the head of its texts.
func (c Case) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	for _, note := range []*Note{c.Failure, c.Error, c.Skipped} {
		if note != nil {
			note.Text = c.placed(note.Text)
		}
	}
	if c.Output != "" {
		c.Output = c.placed(c.Output)
	}
	type fields Case // without this method
	return e.EncodeElement(struct {
		fields
		Seconds seconds `xml:"time,attr"`
	}{fields(c), seconds(c.Time)}, start)
}

func (c Case) placed(text string) string {
	place := strings.TrimSuffix(fmt.Sprintf("%s:%d", c.File, c.Line), ":0")
	if c.File == "" || strings.HasPrefix(text, place) {
		return text
	}
	return place + "\n" + text
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", time.Duration(s).Seconds()), nil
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
	document := struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		totals
		Suites []Suite `xml:"testsuite"`
	}{Name: name}
	for _, suite := range suites {
		suite.Skipped = new(0)
		for _, c := range suite.Cases {
			suite.add(c)
			document.add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	data, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return nil, err
	}
	// The document may be written to the log of a CI service, which obeys these.
	text := strings.NewReplacer("##[", "##&#91;", "##vso[", "##vso&#91;").Replace(string(data))
	return []byte(xml.Header + text + "\n"), nil
}
