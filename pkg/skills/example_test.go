package skills_test

import (
	"fmt"

	"github.com/skilltck/conformance/pkg/skills"
)

func ExampleListSkills() {
	inventory := skills.ListSkills(skills.LoadSkillsOptions{Dirs: []string{"../../examples/broken"}})
	for _, skill := range inventory.Skills {
		fmt.Println("loads:", skill.Name)
	}
	for _, skip := range inventory.Skipped {
		fmt.Printf("%s on line %d\n", skip.Reason, skip.Line)
	}
	// Output:
	// loads: labeller
	// malformed-frontmatter on line 3
	// missing-name on line 2
}

func ExampleLoadSkillsWith() {
	source := skills.LoadSkillsWith(skills.LoadSkillsOptions{Skills: []skills.SkillDef{
		{Name: "sower", Description: "Sows seeds.", Content: "Sow thinly.", Resources: []string{"references/depths.md"}},
	}})
	fmt.Println(source.Prompt())
	fmt.Println()
	fmt.Println(source.Tool.Execute(map[string]any{"name": "sower"}).Output)
	// Output:
	// Each skill below holds instructions for one kind of task.
	// When a task fits a skill's description, first call the skill tool with that skill's name.
	//
	// ## Available Skills
	// - **sower**: Sows seeds.
	//
	// <skill_content name="sower">
	// # Skill: sower
	//
	// Sow thinly.
	//
	// The paths in these instructions are relative to the skill's base: skill://sower/
	//
	// <skill_files>
	// <file>references/depths.md</file>
	// </skill_files>
	// </skill_content>
}
