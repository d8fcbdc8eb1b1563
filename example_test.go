package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

func ExampleRun() {
	report, err := conformance.Run(context.Background(), reference.Implementation{}, conformance.Options{
		Profiles: []contract.Profile{contract.ProfileLoading},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, profile := range report.Profiles {
		fmt.Println(profile.Name, "conformant:", profile.Conformant)
	}
	// Output: loading conformant: true
}
