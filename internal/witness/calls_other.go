//go:build linux && !amd64 && !arm64

package witness

// On other processors there is no witness.
const architecture = 0

var olderCalls map[int32]func(*notice)
