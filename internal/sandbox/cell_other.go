//go:build !linux

package sandbox

import "errors"

func findBubblewrap() (backend, error) {
	return nil, errors.New("the built-in sandbox needs Linux or macOS")
}
