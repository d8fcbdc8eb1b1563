package compare_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/reference"
)

// For a loader in another process, pass the client that adapter.Start returns.
func Example() {
	report, err := compare.Run(context.Background(), compare.Options{
		Paths:   []string{"../../examples/skills"},
		Loaders: []compare.Loader{{Name: "reference", Implementation: reference.Implementation{}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, skill := range report.Skills {
		for _, result := range skill.Results {
			fmt.Println(skill.Name, result.Loader, result.Status)
		}
	}
	// Output: hello-world reference loaded
}
