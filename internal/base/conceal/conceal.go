// Package conceal forwards to package redact.
package conceal

import "github.com/skilltck/conformance/internal/base/redact"

// Use those of package redact.
var For, Real, Reply = redact.For, redact.Real, redact.Reply
