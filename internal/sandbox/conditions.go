package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// installedBelow matches the programs and libraries below a prefix such as /usr.
const installedBelow = "{bin/*,share/*,lib*/*,lib/*-linux-*/*,lib*/python*/*-packages/*,lib/R/*library/*," +
	"lib/node_modules/*/package.json,lib/node_modules/@*/*/package.json}"

// Conditions is a digest of what this machine gives a box in some mode: what is installed,
// the readable folders, an agent's program, and its files with the scripts beside them.
// It leaves out times, which differ on every fresh machine.
func Conditions(mode, program string, files []string) string {
	sum, readable := sha256.New(), os.Getenv(ReadVariable)
	fmt.Fprintln(sum, cmp.Or(mode, Auto), os.Getenv(WitnessVariable), readable)
	note := func(dir, pattern string, mostRead int64) {
		_ = doublestar.GlobWalk(os.DirFS(dir), pattern, func(name string, _ fs.DirEntry) error {
			switch info, err := os.Stat(filepath.Join(dir, name)); {
			case strings.Contains(name, "__pycache__"):
			case err != nil || !info.Mode().IsRegular():
				fmt.Fprintln(sum, name)
			case info.Size() > mostRead:
				fmt.Fprintln(sum, name, info.Size())
			default:
				data, _ := os.ReadFile(filepath.Join(dir, name)) // what we cannot read, a box cannot
				fmt.Fprintf(sum, "%s %d %s", name, info.Mode()&0o100, data)
			}
			return nil
		}, doublestar.WithNoFollow())
	}
	const mostRead = 1 << 20
	note("/usr", "{,local/}"+installedBelow, 0)
	for _, name := range []string{"node", "python3"} {
		if program := Interpreter(context.Background(), name); program != "" {
			note(filepath.Join(program, "../.."), installedBelow, 0)
			note(filepath.Join(filetree.Real(program), "../.."), installedBelow, 0)
		}
	}
	for _, file := range files {
		note(filepath.Dir(file), "*.{sh,bash,py,js,mjs,cjs,ts,rb}", mostRead)
	}
	for _, path := range slices.Concat(filepath.SplitList(readable), []string{program}, files) {
		if path != "" {
			note(filepath.Dir(filetree.Real(path)), filepath.Base(filetree.Real(path)), mostRead)
			note(path, "**", mostRead)
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
