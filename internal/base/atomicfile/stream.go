package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// IsStream reports whether path names something that is written to and never
// replaced: a device, a pipe, or a file that our parent opened for us, as in
// "--sarif /dev/stdout >> log".
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
	descriptor := dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/")
	return !info.Mode().IsRegular() || descriptor || standardStream(path) != nil
}

// standardStream returns our stdout or stderr if path leads to it.
func standardStream(path string) *os.File {
	info, _ := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

func writeStream(path string, data []byte) error {
	// Opened anew, the file would have a position of its own, and what is printed
	// next would overwrite data.
	if stream := standardStream(path); stream != nil {
		_, err := stream.Write(data)
		if errors.Is(err, syscall.EPIPE) {
			return nil // the reader wants no more
		}
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
