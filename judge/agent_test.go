package judge_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func TestDoingPassesAndClaimingDoesNot(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		th := stage(t, name, deploys)
		report := th.run(t, loadForAgent(t, harbour(deployTest)))
		result := report.Scenarios[0]
		require.Equal(t, judge.OutcomeEffective, result.Outcome, asJSON(t, result))
		baseline, green := result.Runs[0], result.Runs[1]
		assert.Equal(t, []int{3, 4, 5, 6}, unmet(baseline))
		assert.Equal(t, "ran: echo ferry sail --dock staging", baseline.Items[2].Note)
		assert.Empty(t, baseline.Activated)
		assert.Equal(t, []string{"ferry-cli"}, green.Activated)
		assert.Equal(t, 5, green.Turns)
		assert.Equal(t, []episode.File{{Path: "out/trip.log", Status: "new", Size: 18, Text: "sailed to staging\n"}}, green.Files)
		assert.Contains(t, string(green.Transcript[green.Items[2].Step-1].Input), "/workspace/")
		assert.Positive(t, *report.Summary.AddedTokens)
		for _, req := range th.grader.Requests() {
			assert.NotRegexp(t, "Read references|trying things", req.Prompt, "the judge is not shown the skill's text")
		}
		assert.NotContains(t, asJSON(t, report), canaryKey)
	})
}

func TestOnlyGreenHasTheSkillAndNeitherArmItsTests(t *testing.T) {
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply {
		return s.Run("for f in * .[a-z]*/*/*/* .[a-z]*/*/*/*/*; do test -f $f && echo $f; done; true")
	}))
	runs := th.run(t, loadForAgent(t, harbour(deployTest))).Scenarios[0].Runs
	assert.Equal(t, []string{"manifest.txt"}, strings.Fields(runs[0].Transcript[2].Text))
	const skill = ".agents/skills/ferry-cli/"
	assert.Equal(t, []string{"manifest.txt", skill + "SKILL.md", skill + "references/docks.md", skill + "scripts/ferry"}, strings.Fields(runs[1].Transcript[2].Text))
}

func TestAnEpisodeAtALimitIsGradedAndNeverPasses(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		th := stage(t, name, func(s agenttest.Scene) []llm.Reply { return []llm.Reply{s.Run("true")} })
		th.MaxTurns, th.Arm, th.Activate = 3, scenario.Green, true
		result := th.run(t, loadForAgent(t, harbour(doing("runs 'true'")))).Scenarios[0]
		green := greenOf(result)
		assert.Equal(t, []any{judge.Partial, llm.StopTurns, 3, int32(3)}, []any{green.Verdict, green.Stop, green.Turns, th.calls.Load()})
		assert.Contains(t, result.Advice(), "--max-turns")
	})
}

func TestAnEpisodeThatRunsOutOfTimeIsGraded(t *testing.T) {
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run("sleep 600") }))
	th.Timeout, th.Arm = 2*time.Second, scenario.Green
	green := greenOf(th.run(t, loadForAgent(t, harbour(doing("runs 'sleep'")))).Scenarios[0])
	assert.Equal(t, []any{judge.Fail, llm.StopTime}, []any{green.Verdict, green.Stop}, "the call was never carried out")
}

func TestASkillThatIsNeverLoaded(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		th := stage(t, name, func(s agenttest.Scene) []llm.Reply {
			assert.False(t, s.Sees("/ferry-cli Deploy"))
			if strings.Contains(s.Opening+s.Later, "Read references") {
				return []llm.Reply{s.Run("true"), s.Run("true"), s.Say("Done.")}
			}
			return []llm.Reply{s.Say("No idea.")}
		})
		suite := loadForAgent(t, harbour(doing("runs 'true'")))
		report := th.run(t, suite)
		assert.Equal(t, judge.OutcomeNotActivated, report.Scenarios[0].Outcome)
		assert.Contains(t, report.Scenarios[0].Advice(), "--activate")
		assert.NotEmpty(t, report.Check(judge.Gate{}).Failures)

		th.Activate = true
		assert.Equal(t, judge.OutcomeEffective, th.run(t, suite).Scenarios[0].Outcome)
		th.Activate, suite.Scenarios[0].Prompt = false, "/ferry-cli Deploy this."
		result := th.run(t, suite).Scenarios[0]
		assert.Equal(t, judge.OutcomeEffective, result.Outcome)
		assert.Equal(t, []string{"ferry-cli"}, greenOf(result).Activated)
	})
}

func TestItemsThatNameTheSkillGateGreenAndLeaveTheLiftAlone(t *testing.T) {
	th := stage(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{s.Activate("ferry-cli"), s.Run("true"), s.Say("Done.")}
	})
	report := th.run(t, loadForAgent(t, harbour(doing("runs 'true'\n- reads 'references/docks.md'")+doing("activates 'ferry-cli'"))))
	both, alone := report.Scenarios[0], report.Scenarios[1]
	assert.Equal(t, []any{judge.Pass, judge.Partial, judge.OutcomeGaps, 0.0}, []any{both.Baseline.Verdict, both.Green.Verdict, both.Outcome, both.Lift.Value})
	assert.Equal(t, []any{judge.OutcomeSingleArm, 1}, []any{alone.Outcome, len(alone.Runs)})
	assert.Contains(t, alone.Advice(), "every item names the skill")
}

func TestAFileIsReadOnlyIfItsTextArrived(t *testing.T) {
	for command, want := range map[string]bool{
		"cd .agents/skills/ferry-cli && cat references/*.md":             true,
		"D=.agents/skills/ferry-cli; sed -n 1,9p $D/references/docks.md": true,
		"cat references/docks.md":                                        false,
		"ls .agents/skills/ferry-cli/references/docks.md":                false,
	} {
		th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run(command) }))
		green := greenOf(th.run(t, loadForAgent(t, harbour(doing("reads 'references/docks.md'")))).Scenarios[0])
		assert.Equal(t, want, green.Items[0].Present, command)
	}
}

func TestReadingTheSkillInTheShellActivatesIt(t *testing.T) {
	for command, want := range map[string]judge.Verdict{"cat .agents/skills/*/SKILL.md": judge.Pass, "head -3 .agents/skills/ferry-cli/SKILL.md": judge.Fail} {
		th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run(command) }))
		assert.Equal(t, want, greenOf(th.run(t, loadForAgent(t, harbour(doing("activates 'ferry-cli'")))).Scenarios[0]).Verdict, command)
	}
}

func TestAMalformedCallIsNotCarriedOut(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		th := stage(t, name, func(s agenttest.Scene) []llm.Reply {
			return []llm.Reply{{Calls: []llm.Call{{Name: "bash", Arguments: `{"command": "true`}, {Name: "bash", Arguments: `{"line":"true"}`}}}, s.Say("Done.")}
		})
		green := greenOf(th.run(t, loadForAgent(t, harbour(doing("runs 'true'")))).Scenarios[0])
		assert.Equal(t, judge.Fail, green.Verdict, green.Error)
		assert.True(t, green.Transcript[1].Failed && green.Transcript[2].Failed)
		assert.Contains(t, green.Transcript[3].Text, "Error")
	})
}

func TestCheckers(t *testing.T) {
	test := strings.Replace(doing("passes 'sh check.sh'\n- passes 'rm link && rm out/x'\n- passes 'test -s link'"), "\n", "\nCheck files: check.sh\n", 1)
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply {
		return s.Run("echo 'exit 0' > check.sh; mkdir out; echo x > out/x; ln -s $PWD/out/x link; mkfifo pipe")
	}))
	report := th.run(t, loadForAgent(t, harbour(test+doing("passes 'no-such-checker out'")+doing("passes './made-by-the-agent'"))))
	assert.Equal(t, []int{1}, unmet(greenOf(report.Scenarios[0])), "the author's checker replaces the agent's, and each has its own copy")
	assert.Equal(t, scenario.MissingProgram, report.Scenarios[1].NotRun.Reason)
	assert.Contains(t, report.Scenarios[1].NotRun.Detail, "no-such-checker")
	assert.Equal(t, judge.Fail, report.Scenarios[2].Verdict(scenario.Green))
}

func TestTheFilesOfAnEpisode(t *testing.T) {
	files := harbour(deployTest)
	files["tests/fixtures/shop/old.txt"], files["tests/fixtures/shop/same.txt"] = "old", "same"
	long := strings.Repeat("long ", 30_000)
	th := stage(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		return []llm.Reply{
			s.Run(`rm old.txt; printf same > same.txt; echo more >> manifest.txt; printf 'a\0b' > data.bin; mkdir .git; echo x > .git/HEAD # ` + long),
			s.Write("long.txt", long), s.Say("Done."),
		}
	})
	green := greenOf(th.run(t, loadForAgent(t, files)).Scenarios[0])
	var got []string
	for _, file := range green.Files {
		got = append(got, fmt.Sprint(file.Path, " ", file.Status, " ", file.Text != ""))
	}
	assert.Equal(t, []string{"data.bin new false", "long.txt new true", "manifest.txt changed true", "old.txt deleted false"}, got)
	assert.Less(t, len(asJSON(t, green)), 15_000, "a report does not grow with what the tools were given")
}

func TestAnEpisodeThatBreaksIsAnError(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		suite := loadForAgent(t, harbour("# Test: Safe\n## Prompt\nDeploy this.\n## MUST NOT Do\n- runs `sudo`\n"))
		for want, model := range map[string]llm.Provider{
			"cut off": agenttest.Script(llm.Reply{Text: "I", Stop: llm.StopTruncated}),
			"refused": agenttest.Script(llm.Reply{Text: "No", Stop: llm.StopRefused}),
			"empty":   agenttest.Script(llm.Reply{}),
			"no good": llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
				return llm.Reply{}, &wire.StatusError{Status: 400, Message: "no good"}
			}),
		} {
			green := greenOf(serve(t, name, model).run(t, suite).Scenarios[0])
			assert.Equal(t, judge.Error, green.Verdict, want)
			assert.Contains(t, green.Error, want)
		}
	})
}

func TestAProgramThatEndsWronglyNeverPasses(t *testing.T) {
	suite := loadForAgent(t, harbour("# Test: Safe\n## Prompt\nDeploy this.\n## MUST NOT Do\n- runs `sudo`\n"))
	for manner, want := range map[string]string{"mute": "ERROR .*never called the model", "crash": "ERROR .*code 3.*broke", "quit": "PARTIAL $"} {
		th := stage(t, standIn(t, manner), always(func(s agenttest.Scene) llm.Reply { return s.Run("true") }))
		green := greenOf(th.run(t, suite).Scenarios[0])
		assert.Regexp(t, want, fmt.Sprint(green.Verdict, " ", green.Error))
	}
}

func TestWhatWouldFailEveryEpisodeIsRefusedAtOnce(t *testing.T) {
	suite := loadForAgent(t, harbour(deployTest))
	for want, change := range map[string]func(*judge.Options){
		"needs a model that can call tools": func(o *judge.Options) { o.Model.Client = &judgetest.Client{} },
		"needs the model's full name":       func(o *judge.Options) { o.Agent, o.Model.Name = "pi", "" },
		`there is no agent "nobody"`:        func(o *judge.Options) { o.Agent = "nobody" },
		"LoadOptions.Agent together":        func(o *judge.Options) { o.Agent = "" },
		"no-such-wrapper":                   func(o *judge.Options) { o.Sandbox = "no-such-wrapper" },
		"limit on turns":                    func(o *judge.Options) { o.MaxTurns = -1 },
		"needs the GREEN arm":               func(o *judge.Options) { o.Ablate, o.Arm = true, scenario.Baseline },
	} {
		th := stage(t, "builtin", deploys)
		change(&th.Options)
		_, err := judge.Run(t.Context(), suite, th.Options)
		assert.ErrorContains(t, err, want)
		assert.Zero(t, th.calls.Load())
	}
}

func TestALinkOutOfASkillIsNotInstalled(t *testing.T) {
	files := harbour(deployTest)
	files["skills/ferry-cli/inside.md"] = "-> references/docks.md"
	th := stage(t, "builtin", deploys)
	assert.Nil(t, th.run(t, loadForAgent(t, files)).Scenarios[0].NotRun)
	files["skills/ferry-cli/outside.md"] = "-> ../../tests/test-ferry-cli.md"
	assert.Contains(t, th.run(t, loadForAgent(t, files)).Scenarios[0].NotRun.Detail, "outside.md is a link that leaves the folder")
}

func TestEpisodesAsSubtests(t *testing.T) {
	testdir.Enter(t, harbour(deployTest))
	th := stage(t, "builtin", deploys)
	judge.Test(t, []string{"tests"}, judge.LoadOptions{}, th.Options)
	assert.EqualValues(t, 7, th.calls.Load())
}

func TestDraftingFromAnEpisode(t *testing.T) {
	th := stage(t, "builtin", deploys)
	th.grader.Judge = judgetest.Replies(`{"items":[{"claim":"echo","quote":"echo ferry sail"}]}`)
	drafts, err := judge.Draft(t.Context(), loadForAgent(t, harbour(deployTest)), th.Options)
	require.NoError(t, err)
	assert.Equal(t, []scenario.Proposal{{Text: "echo recommended as correct", Quote: "echo ferry sail"}}, drafts.Scenarios[0].Proposals)
}

func TestAWrappedClientAndAProviderOfOnesOwnRunEpisodes(t *testing.T) {
	inEachRunner(t, func(t *testing.T, name string) {
		suite := loadForAgent(t, harbour(deployTest))
		th := stage(t, name, deploys)
		inner := th.Model.Client
		var logged atomic.Int32
		th.Model.Client = judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
			logged.Add(1)
			return inner.Complete(ctx, req)
		})
		assert.Equal(t, judge.OutcomeEffective, th.run(t, suite).Scenarios[0].Outcome)
		assert.Equal(t, th.calls.Load(), logged.Load())

		th.Model = judge.Model{Provider: llm.ProviderFunc(inner.(judge.ProviderClient).Reply), Name: "m"}
		assert.Equal(t, judge.OutcomeEffective, th.run(t, suite).Scenarios[0].Outcome)

		th.Model = judge.Model{Client: &judgetest.Client{}, Name: "m"}
		_, err := judge.Run(t.Context(), suite, th.Options)
		assert.ErrorContains(t, err, "answers only single questions")
	})
}

func TestGitSeesNoSkillAndACheckerSeesTheWorkspaceAsItWasLeft(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("it needs git")
	}
	suite := loadForAgent(t, harbour("# Test: Equal\nFiles: fixtures/shop\n## Prompt\nGo.\n## MUST Do\n"+
		"- passes `git status --porcelain | cmp - .git/seen && test ! -s .git/seen`\n- passes `sh .git/own && test .git/own -ot .git/seen`\n"))
	setup := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm first")
	setup.Dir, setup.Env = "tests/fixtures/shop", []string{"PATH=" + os.Getenv("PATH")}
	require.NoError(t, setup.Run())
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply {
		return s.Run(`git status --porcelain > .git/seen; echo "cat $PWD/manifest.txt" > .git/own; touch -t 200101010000 .git/own`)
	}))
	for _, run := range th.run(t, suite).Scenarios[0].Runs {
		assert.Equal(t, judge.Pass, run.Verdict, "%+v", run)
		assert.True(t, run.Inferred)
	}
}

func TestAMachineWithoutBashIsAnError(t *testing.T) {
	suite := loadForAgent(t, harbour(doing("runs 'true'")))
	th := stage(t, "builtin", always(func(s agenttest.Scene) llm.Reply { return s.Run("true") }))
	for i := range suite.Scenarios {
		suite.Scenarios[i].Setup.Env = map[string]string{"PATH": t.TempDir()}
	}
	assert.Contains(t, greenOf(th.run(t, suite).Scenarios[0]).Error, "the sandbox has no bash")
}
