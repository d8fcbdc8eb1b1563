//go:build !linux

package sandbox

import "errors"

func (*Box) isolate() error { return errors.ErrUnsupported }
