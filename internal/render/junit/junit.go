// Package junit writes the JUnit XML that CI services read. Totals are counted
// from the cases, so they cannot disagree with them.
package junit

import "encoding/xml"

// Suite is a group of cases.
type Suite struct {
	Name       string     `xml:"name,attr"`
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
	Name    string `xml:"name,attr"`
	Class   string `xml:"classname,attr"`
	File    string `xml:"file,attr,omitempty"`
	Line    int    `xml:"line,attr,omitempty"`
	Failure *Note  `xml:"failure"`
	Error   *Note  `xml:"error"`
	Skipped *Note  `xml:"skipped"`
	Output  string `xml:"system-out,omitempty"`
}

// Note says why a case did not pass: in a line, and in full.
type Note struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type totals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func (t *totals) add(c Case) {
	t.Tests++
	switch {
	case c.Error != nil:
		t.Errors++
	case c.Failure != nil:
		t.Failures++
	case c.Skipped != nil:
		t.Skipped++
	}
}

// Marshal returns the document. Characters that XML cannot hold become U+FFFD.
func Marshal(name string, suites []Suite) ([]byte, error) {
	type counted struct {
		Suite
		totals
	}
	document := struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		totals
		Suites []counted `xml:"testsuite"`
	}{Name: name}
	for _, suite := range suites {
		entry := counted{Suite: suite}
		for _, c := range suite.Cases {
			entry.add(c)
			document.add(c)
		}
		document.Suites = append(document.Suites, entry)
	}
	data, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return nil, err
	}
	return []byte(xml.Header + string(data) + "\n"), nil
}
