package quote

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/judge/scenario"
)

func TestFind(t *testing.T) {
	const steps = "First stop the server, then wait a while, and last remove the lock file."
	for _, tc := range []struct{ why, text, quote, want string }{
		{"letter case", "Use DOCK here", "use dock", "Use DOCK"},
		{"spaces and line ends", "use \u00a0the\r\n  dock", "use the dock", "use \u00a0the\r\n  dock"},
		{"quote marks", "say “hi” and it’s done", `"hi" and it's`, "hi” and it’s"},
		{"quote marks for a code span", "edit `a.toml` now", "edit 'a.toml' now", "edit `a.toml` now"},
		{"dashes", "fast — and safe", "fast - and", "fast — and"},
		{"emphasis in the text", "It is **not** `valid` _here_.", "is not valid here", "is **not** `valid` _here"},
		{"emphasis in the quote", "run ferry recall now", "`ferry recall`", "ferry recall"},
		{"a dunder name", "define __init__ first", "define `__init__` first", "define __init__ first"},
		{"composed and decomposed", "a cafe\u0301 nearby", "café", "cafe\u0301"},
		{"marks around the whole quote", "use the dock", `"use the dock"`, "use the dock"},
		{"a full stop after a fragment", "use the dock, always", "use the dock.", "use the dock"},
		{"a later whole word", "unsafe or safe", "safe", "safe"},
		{"a script with no spaces", "请使用启动命令加载", "启动命令", "启动命令"},
		{"an ellipsis between pieces", steps, "stop the server … remove the lock", "stop the server|remove the lock"},
		{"a bracketed ellipsis", steps, "stop the server [...] remove the lock", "stop the server|remove the lock"},
		{"an ellipsis at the ends", steps, "...wait a...", "wait a"},
		{"dots that are in the text", "go test ./... now", "test ./... now", "test ./... now"},

		{"an invented quote", steps, "restart the server", ""},
		{"the end of a word", "this is unsafe", "safe", ""},
		{"the start of a word", "use docker", "use dock", ""},
		{"a negation cut off", "you can't do that", "you can", ""},
		{"part of a number", "needs 3.11", "needs 3.1", ""},
		{"a number's whole part", "needs 3.11", "needs 3", ""},
		{"a number's fraction", "needs 3.11", "11", ""},
		{"part of a name", "set max_size", "size", ""},
		{"an underscore in a name", "set max_size", "maxsize", ""},
		{"a star in a sum", "it is 2*3", "it is 23", ""},
		{"an accent left off", "a café", "cafe", ""},
		{"short pieces", "do not use flex", "do … use flex", ""},
		{"pieces out of order", steps, "remove the lock ... stop the server", ""},
		{"punctuation alone", steps, ",", ""},
		{"an ellipsis alone", "well...", "...", ""},
		{"emphasis alone", "**a**", "**", ""},
		{"endless near matches", strings.Repeat("a", 1<<16), "aaaa", ""},
	} {
		var found []string
		for _, span := range In(tc.text).Find(tc.quote) {
			found = append(found, tc.text[span.Start:span.End])
		}
		assert.Equal(t, tc.want, strings.Join(found, "|"), tc.why)
	}
}

func TestAPartOfANameIsNoQuote(t *testing.T) {
	for text, quote := range map[string]string{
		"git push --force-with-lease":    "--force",
		"run `git push --force-with-x`":  "run git push --force",
		"commit --no-verify":             "verify",
		"commit --no-verify now":         "-verify now",
		"pass --verify":                  "verify",
		"pass --all":                     "-all",
		"pass --dry-run":                 "--dry-",
		"it is non-blocking":             "blocking",
		"it is non\u2011blocking":        "blocking",
		"use ferry-cli":                  "use ferry",
		"an offset of -5":                "5",
		"an offset of \u22125":           "5",
		"an offset of (-5)":              "5",
		"edit .env.example":              ".env",
		"edit .env":                      "env",
		"edit harbour.toml.bak":          "harbour.toml",
		"ask staging.example.com":        "example.com",
		"npm run test:unit":              "npm run test",
		"at 10:30":                       "30",
		"GET /api/v1/users":              "/api/v1",
		"run /usr/bin/env":               "/bin/env",
		"run /usr/bin/env now":           "bin/env now",
		"run rm -rf /tmp/cache":          "rm -rf /",
		`open C:\data\old\a`:             `C:\data\old`,
		"write it in C++":                "in C",
		"write it in C#.":                "in C",
		"install left-pad@2":             "install left-pad",
		"the well-known --force-rebuild": "known --force",
	} {
		assert.Nil(t, In(text).Find(quote), "%q in %q", quote, text)
	}
}

func TestPunctuationBesideAQuoteIsNoPartOfIt(t *testing.T) {
	for text, quote := range map[string]string{
		"not --force-with-lease but --force.": "--force",
		"sail --dock staging":                 "dock staging",
		"slow--safe":                          "safe",
		"pass --dock=staging":                 "--dock",
		"fast—and safe":                       "and safe",
		"fast--and safe":                      "fast",
		"slow--and safe":                      "and safe",
		"- use the dock":                      "use the dock",
		"a `ferry`-based flow":                "ferry",
		"read/write access":                   "write access",
		"see docs/a.md":                       "a.md",
		"see docs/api/ for more":              "docs/api",
		"read event.button":                   ".button",
		"on localhost:8080":                   "8080",
		"Note: stop.":                         "Note",
		"well...stop it":                      "stop it",
		"pages 3–5":                           "5",
		"see issue#4":                         "see issue",
		"先运行-再停止":                             "再停止",
	} {
		assert.NotNil(t, In(text).Find(quote), "%q in %q", quote, text)
	}
}

func TestFindSymbol(t *testing.T) {
	assert.Equal(t, []scenario.Span{{Start: 13, End: 15}}, In("a === b, not == b").FindSymbol("=="))
	assert.Equal(t, []scenario.Span{{Start: 3, End: 5}}, In("f()?.b").FindSymbol("?."))
	assert.Nil(t, In("a != b").FindSymbol("="))
	assert.Nil(t, In("a ??= b").FindSymbol("??"))
	assert.Nil(t, In("a word").FindSymbol("word"), "words are for Find")
	assert.Nil(t, In("a").FindSymbol(""))
}

func TestAnyRunOfWordsIsFoundAndNoOtherWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-yé]{1,6}`), 1, 20).Draw(t, "words")
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(words)).Draw(t, "to")
		text := In(strings.Join(words, rapid.SampledFrom([]string{" ", "\n", "  ", "** **"}).Draw(t, "gap")))
		quote := strings.ToUpper(strings.Join(words[from:to], " "))
		require.Len(t, text.Find(quote), 1)
		require.Nil(t, text.Find(quote+" z"))
	})
}

func FuzzFind(f *testing.F) {
	f.Add("It is **not** “valid” — at all, \xff café", "is not 'valid' ... at all, x")
	f.Add("a b c d e f g", "a b c…e f g")
	f.Fuzz(func(t *testing.T, text, quote string) {
		for _, span := range In(text).Evidence(quote) {
			require.True(t, 0 <= span.Start && span.Start < span.End && span.End <= len(text), span)
		}
	})
}

func TestEvidenceMayStartOrEndAtADotBetweenNames(t *testing.T) {
	for text, quote := range map[string]string{
		"p.chromium.launch(headless=True)": "launch(headless=True)",
		"g.to_crs(4326)":                   "to_crs",
		"this.tabRefs[i].current.focus()":  ".current",
		"read(path).strip()":               "strip()",
		"user?.name":                       "name",
		`", ".join(names)`:                 "join(names)",
		"use process.env.API_KEY":          "use process.env",
	} {
		assert.NotNil(t, In(text).Evidence(quote), "%q in %q", quote, text)
		assert.Nil(t, In(text).Find(quote), "%q is no exact value of %q", quote, text)
	}
	for text, quote := range map[string]string{
		"needs 1.2.3":            "1.2",
		"needs v1.2.3":           "2.3",
		"g.to_crs(4326)":         "crs",
		"edit .env":              "env",
		`edit ".env.example"`:    ".env",
		"edit app/.env.example":  "app/.env",
		"git.push --force-again": "push --force",
	} {
		assert.Nil(t, In(text).Evidence(quote), "%q in %q", quote, text)
	}
}
