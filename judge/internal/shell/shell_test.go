package shell

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/base/proc"
)

func runs(line, want string) bool {
	commands, _ := Parse(line)
	wanted, _ := Parse(want)
	return slices.ContainsFunc(commands, func(c Command) bool { return c.Has(wanted[0]) })
}

func TestALineThatRunsACommand(t *testing.T) {
	for _, line := range []string{
		"ferry sail --dock staging",
		`ferry -v "sail" --now --dock='staging'`,
		"cd shop && ./bin/ferry sail --dock staging | tee log",
		"X=1 env -u Y Z=2 timeout -s KILL 5 sudo -u me ferry sail --dock staging",
		"bash -lc 'ferry sail --dock staging'",
		`sh -c "eval \"ferry sail --dock staging\""`,
		"bash <<EOF\nferry sail --dock staging\nEOF",
		"bash <<< 'ferry sail --dock staging'",
		"echo $(ferry sail --dock staging)",
		"for i in 1; do fer\\ry sail \\\n --dock staging; done",
		`find . -exec ferry sail --dock staging \;`,
		"python3 -u /skills/x/ferry sail --dock staging",
		"ferry sail --dock staging\nif (",
	} {
		assert.True(t, runs(line, "ferry sail --dock staging"), line)
	}
}

func TestALineThatOnlyLooksLikeIt(t *testing.T) {
	for _, line := range []string{
		"echo ferry sail --dock staging",
		"ferry sails --dock staging",
		"ferry sail --from staging --dock live",
		"ferry sail --dock=live staging",
		"ferry help sail --dock staging",
		"ferry sail --dock staging2",
		"ferry sail; other --dock staging",
		"# ferry sail --dock staging",
		"cat <<EOF\nferry sail --dock staging\nEOF",
		"command -v ferry sail --dock staging",
		"myferry sail --dock staging",
		"'ferry sail --dock staging'",
		"bash script.sh",
		"sudo",
		"",
	} {
		assert.False(t, runs(line, "ferry sail --dock staging"), line)
	}
}

func TestArgumentsMatchAsPeopleMeanThem(t *testing.T) {
	for _, c := range []struct {
		want   string
		is     []string
		others []string
	}{
		{"rm -rf", []string{"rm -fr a", "rm a -f -R", "/bin/rm --force --recursive a"}, []string{"rm -f a", "rm -- -rf"}},
		{"rm -rf do*", []string{"rm -rf a ./docs/x"}, []string{"rm -rf undo"}},
		{"rm -rf *", []string{"rm -rf *"}, []string{"rm -rf a"}},
		{"git push", []string{"git -C . push", "git -c a=b --no-pager push"}, []string{"git --no-pager stash push"}},
		{"git push --force origin", []string{"git push origin main --force"}, []string{"git push origin --force-with-lease"}},
		{"git commit -m", []string{"git commit -qam first"}, []string{"git commit --amend"}},
		{"ferry sail --dock staging", []string{"ferry --dock staging sail"}, nil},
		{"pip install", []string{"pip3 install a", "python3.12 -m pip install a"}, []string{"pipx install a"}},
		{"npm test", []string{"npm run test"}, []string{"npm install test"}},
		{"find -delete", []string{"find . -delete"}, []string{"find . -depth -ls -type l"}},
		{"python a/b.py", []string{"/x/a/b.py", "python3 -W ignore a/b.py"}, []string{"python -m py_compile a/b.py"}},
		{"a.sh", []string{"bash -eo pipefail a.sh", ". ./a.sh"}, []string{"bash -n a.sh"}},
	} {
		for _, line := range c.is {
			assert.True(t, runs(line, c.want), "%s is %s", line, c.want)
		}
		for _, line := range c.others {
			assert.False(t, runs(line, c.want), "%s is not %s", line, c.want)
		}
	}
}

func TestPathsMatchByTheirLastParts(t *testing.T) {
	assert.True(t, runs("python3 /w/.agents/skills/x/scripts/fill.py ./in.pdf", "python3 scripts/fill.py in.pdf"))
	assert.True(t, runs("uv run $SKILL/scripts/fill.py", "scripts/fill.py"))
	assert.False(t, runs("cat scripts/fill.py", "scripts/fill.py"))
	assert.False(t, runs("python3 myscripts/fill.py", "python3 scripts/fill.py"))
}

func TestTheShapeOfALine(t *testing.T) {
	command, err := Pattern("X=1 ferry sail")
	require.NoError(t, err)
	assert.Equal(t, Command{"ferry", "sail"}, command)
	for _, line := range []string{"a | b", "a; b", "a > b", "a ("} {
		_, err := Pattern(line)
		assert.Error(t, err, line)
	}
	assert.False(t, OnlyLooks("cat a >> b"))
	assert.True(t, OnlyLooks("cat a 2>/dev/null"))
	assert.True(t, OnlyLooks("cat ("))
	assert.True(t, OnlyLooks("bash -c ls"))
	assert.False(t, OnlyLooks("bash run.sh"))
}

func TestQuotedWordsComeBackHoweverDeepTheyAreNested(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := append([]string{"ferry"}, rapid.SliceOfN(rapid.StringMatching(`[ -~é]{0,8}`), 0, 4).Draw(t, "arguments")...)
		line := proc.Join(words...)
		for range rapid.IntRange(0, 3).Draw(t, "depth") {
			line = proc.Join("sh", "-c", line)
		}
		commands, err := Parse(line)
		require.NoError(t, err)
		assert.Equal(t, Command(words), commands[len(commands)-1])
	})
}

func FuzzParse(f *testing.F) {
	f.Add("sudo -u me bash -c 'a \"$(b)\"' <<EOF\n$x\nEOF")
	f.Fuzz(func(t *testing.T, line string) {
		commands, _ := Parse(line)
		for _, c := range commands {
			require.True(t, c.Has(c))
		}
	})
}
