// Package digest names a text by its content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
)

// Short returns the first 12 hex digits of the SHA-256 of text. Reports and
// recordings hold such digests, so it must not change.
func Short(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
