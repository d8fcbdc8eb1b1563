package doctor_test

import (
	"fmt"
	"log"

	"github.com/skilltck/conformance/pkg/doctor"
)

func ExampleCheck() {
	report, err := doctor.Check(doctor.Options{Paths: []string{"../../examples/broken"}, Ignore: []string{"link-missing"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%d:%d %s %s, fixable: %t\n", f.Line, f.Column, f.Severity, f.Rule, f.Fixable)
	}
	// Output:
	// 3:48 warning value-cut, fixable: false
	// 3:25 error frontmatter-yaml, fixable: true
	// 2:1 error frontmatter-late, fixable: true
}
