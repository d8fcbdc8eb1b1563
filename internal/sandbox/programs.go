package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/proc"
)

// ReadVariable names the variable in which a user lists further folders that
// commands can read, separated as in PATH.
const ReadVariable = "SKILLTCK_SANDBOX_READ"

// system holds the machine's programs. Most of /etc is left out, because it
// also holds secrets and the agents' managed settings.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	// These are of macOS, where the whole of /System would include the user's files.
	"/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Developer",
	"/Library/Frameworks", "/Library/Java", "/Library/Fonts", "/opt/homebrew",
}

// interpreters are usable in every box, wherever they are installed. Each has
// the arguments that make it print its own path.
var interpreters = map[string][]string{
	"node":    {"-p", "process.execPath"},
	"python3": {"-I", "-S", "-c", "import sys; print(sys.executable)"},
}

// programs returns what every box can read, and its PATH: the user's own, in
// its order, less the folders that a confined command cannot see.
func programs(ctx context.Context, confined bool) (read []string, path string) {
	var dirs []string
	for _, name := range []string{"node", "python3"} {
		program := Interpreter(ctx, name)
		if program == "" {
			continue
		}
		read = append(read, Needs(program)...)
		if found, _ := exec.LookPath(name); found != program {
			dirs = append(dirs, filepath.Dir(program))
		}
	}
	read = append(read, filepath.SplitList(os.Getenv(ReadVariable))...)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && (!confined || within(dir, system...) || within(dir, read...)) {
			dirs = append(dirs, dir)
		}
	}
	if filepath.Separator == '/' {
		dirs = append(dirs, "/usr/bin", "/bin")
	}
	return read, strings.Join(dirs, string(filepath.ListSeparator))
}

// Interpreter returns the path of "node" or "python3" as a box will run it, or
// nothing if it is not installed. A version manager's shim needs the user's
// HOME, so it is asked for the program that it stands for.
func Interpreter(ctx context.Context, name string) string {
	found, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	keepsName := strings.HasPrefix(filepath.Base(filetree.Real(found)), strings.TrimSuffix(name, "3"))
	if keepsName && filepath.Base(filepath.Dir(found)) != "shims" {
		return found
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result, err := proc.Run(ctx, exec.Command(found, interpreters[name]...), 4096)
	if program := strings.TrimSpace(string(result.Stdout)); err == nil && filepath.IsAbs(program) {
		return program
	}
	return ""
}

// Needs returns what a box must be able to read to run a program: the file, the
// packages installed with it, and the interpreter that its first line names.
func Needs(program string) []string {
	paths := installation(program)
	file, err := os.Open(program)
	if err != nil {
		return paths
	}
	defer file.Close()
	line, _, _ := bufio.NewReader(file).ReadLine()
	rest, isScript := strings.CutPrefix(string(line), "#!")
	if words := strings.Fields(rest); isScript && len(words) > 0 {
		paths = append(paths, installation(words[0])...)
	}
	return paths
}

// installation follows a program's symlinks, and returns what belongs to each step.
func installation(program string) []string {
	const mostLinks = 20
	var paths []string
	for range mostLinks {
		target, err := os.Readlink(program)
		prefix := filepath.Dir(filepath.Dir(program))
		packages, _, inPackage := strings.Cut(program, "/node_modules/")
		switch {
		case within(program, system...):
		case inPackage:
			paths = append(paths, packages+"/node_modules")
		case filetree.Exists(filepath.Join(prefix, "pyvenv.cfg")), err != nil && isInterpreter(program):
			// The rest of a prefix such as ~/.local may be the user's own data.
			paths = append(paths, filepath.Dir(program), prefix+"/lib", prefix+"/lib64", prefix+"/pyvenv.cfg")
		default:
			paths = append(paths, program)
		}
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(program), target)
		}
		program = target
	}
	return paths
}

func isInterpreter(program string) bool {
	name := filepath.Base(program)
	return filepath.Base(filepath.Dir(program)) == "bin" && (name == "node" || strings.HasPrefix(name, "python"))
}

// readable makes paths absolute, and drops those that are missing or named twice.
func readable(paths []string) ([]string, error) {
	home, _ := os.UserHomeDir()
	var all []string
	for _, path := range paths {
		if !filetree.Exists(path) {
			continue
		}
		if home != "" && within(filetree.Real(home), filetree.Real(path)) {
			return nil, fmt.Errorf("%s cannot be made readable in the sandbox, because your home folder would be; "+
				"move what is needed to a folder of its own", path)
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		all = append(all, absolute)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// within reports whether a path is one of the folders, or lies below one.
func within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		below, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(below)
	})
}

// userFolders returns those that a box must not see, even where they lie in a readable one.
func userFolders() []string {
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	return []string{home, cmp.Or(filetree.Repository(here), here), os.TempDir()}
}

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
