// Package features holds the kit's Gherkin, one folder a profile.
package features

import "embed"

// FS holds the files <profile>/<topic>.feature.
//
//go:embed */*.feature
var FS embed.FS
