// Package examples holds the example skills, so that the kit can use them from
// any working folder.
package examples

import "embed"

// Skills holds the folder skills/: five skill YAML files, such as
// "skills/composed.yaml", and the skill folder "skills/hello-world".
//
//go:embed skills
var Skills embed.FS
