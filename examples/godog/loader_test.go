package godog

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/steps"
)

func ourSteps(sc *godog.ScenarioContext) {
	sc.Step(`^a draft of the skill "([^"]*)"$`, func(ctx context.Context, name string) error {
		return steps.From(ctx).WriteFile(name+"/SKILL.md", "---\nname: "+name+"\ndescription: DRAFT.\n---\n")
	})
	sc.Step(`^no loaded skill is a draft$`, func(ctx context.Context) error {
		loaded, err := steps.From(ctx).Skills()
		for _, skill := range loaded {
			if strings.HasPrefix(skill.Description, "DRAFT") {
				return fmt.Errorf("the draft %q is loaded", skill.Name)
			}
		}
		return err
	})
}

// The kit runs the features, with its levels, known failures and report.
func TestInTheKit(t *testing.T) {
	conformance.TestWith(t, Loader{}, conformance.Options{Features: "features", Steps: ourSteps, Strict: true})
}

// Or a plain godog suite does.
func TestInGodog(t *testing.T) {
	suite := godog.TestSuite{
		Options: &godog.Options{Format: "progress", Strict: true, TestingT: t},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			steps.Use(sc, Loader{})
			ourSteps(sc)
		},
	}
	if suite.Run() != 0 {
		t.Fail()
	}
}
