package contract

import "context"

// PackageLoader is the package profile: safe_mode, resource classes and the
// Package ID.
type PackageLoader interface {
	LoadPackage(ctx context.Context, req PackageRequest) (PackageResult, error)
	// PackageCatalogue loads skill folders as a runtime would.
	PackageCatalogue(ctx context.Context, req LoadRequest) (PackageCatalogue, error)
}

// PackageRequest has exactly one of its fields set.
type PackageRequest struct {
	Text string `json:"text,omitempty"` // a package document, in YAML
	Dir  string `json:"dir,omitempty"`  // the absolute path of a skill folder
}

// PackageResult holds either the package, with ID and SafeMode set, or the
// reason for rejecting it.
type PackageResult struct {
	ID        string     `json:"id,omitempty"`
	SafeMode  *bool      `json:"safe_mode,omitempty"` // the effective value
	Resources []Resource `json:"resources,omitempty"`
	Error     string     `json:"error,omitempty"`
}

// Resource is a file of a package.
type Resource struct {
	Path  string `json:"path"`
	Class string `json:"class"` // reference, asset, script, non-standard or root-file
}

// PackageCatalogue is the loaded skills as the skill tool sees them.
type PackageCatalogue struct {
	Skills []PackageEntry `json:"skills"`
}

// PackageEntry is one skill of a PackageCatalogue.
type PackageEntry struct {
	Name      string     `json:"name"`
	SafeMode  bool       `json:"safe_mode"`
	Resources []Resource `json:"resources,omitempty"`
}
