// Package version holds the version of skilltck.
package version

// Number rises with every release, and with every new scenario or rule.
const Number = "0.3.0"
