package adapter_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/contract"
)

// faulty returns the options for an adapter with a fault, and checks at the end
// of the test that none of its processes is left.
func faulty(t *testing.T, fault string) adapter.Options {
	t.Helper()
	pidDir := t.TempDir()
	t.Cleanup(func() {
		pids, err := os.ReadDir(pidDir)
		require.NoError(t, err)
		for _, pid := range pids {
			assert.Eventually(t, func() bool { return !running(pid.Name()) }, 10*time.Second, 10*time.Millisecond, "process %s is left", pid.Name())
		}
	})
	return adapter.Options{Command: []string{os.Args[0], "adapter", fault, pidDir}}
}

// running can tell only on Linux.
func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return runtime.GOOS == "linux" && err == nil && !strings.Contains(string(stat), ") Z ")
}

func certify(t *testing.T, how adapter.Options, options conformance.Options) *conformance.Report {
	t.Helper()
	client, err := adapter.Start(context.WithoutCancel(t.Context()), how) // Close alone must end the processes
	require.NoError(t, err)
	defer client.Close()
	report, err := conformance.Run(t.Context(), client, options)
	require.NoError(t, err)
	return report
}

// rows is a feature with a scenario for each folder. All expect that nothing
// loads, which is what a broken adapter would most easily seem to say.
func rows(t *testing.T, folders ...string) string {
	t.Helper()
	text := `Feature: F
  Scenario Outline: Row
    Given the folder "<folder>"
    When the skills are loaded
    Then the skill "a" is not loaded
    Examples:
      | case | folder |
`
	for i, folder := range folders {
		text += fmt.Sprintf("| %d | %s |\n", i, folder)
	}
	path := filepath.Join(t.TempDir(), "f.feature")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestAFaultCostsOneScenario(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for timeouts")
	}
	const short, long = 2 * time.Second, time.Minute
	for fault, c := range map[string]struct {
		message string
		timeout time.Duration
	}{
		"exit":            {"ended without an answer (exit status 3)", long},
		"grandchild":      {"stderr:   Traceback: boom", long},
		"exit-mid-reply":  {"a line that is not a reply", long},
		"close-stdout":    {"closed its stdout", long},
		"log-line":        {"logs, also the loader's own, go to stderr", long},
		"json-log-line":   {"a line that is not a reply", long},
		"wrong-id":        {"does not have the request's id, 3", long},
		"no-result":       {`a reply is {"jsonrpc":"2.0","id":3,"result":…}`, long},
		"empty-result":    {`missing properties: ["skills"]`, long},
		"null-result":     {"does not fit the protocol", long},
		"number-for-name": {`want "string"`, long},
		"rpc-error":       {"boom (code -32603)", long},
		"flood-text":      {"a line that is not a reply", long},
		"flood-json":      {"a line of more than 64 MiB", long},
		"flood-blank":     {"did not answer", short},
		"flood-stderr":    {"noise", short},
		"hang":            {"did not answer: timed out after 2s", short},
		"no-newline":      {"end each reply with a newline", short},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			report := certify(t, faulty(t, fault), conformance.Options{
				Features: rows(t, "before", "trigger", "after"), Timeout: c.timeout, Concurrency: 1,
			})
			assert.Equal(t, conformance.Passed, report.Scenarios[0].Status, report.Scenarios[0].Message)
			assert.Equal(t, conformance.Error, report.Scenarios[1].Status)
			assert.Contains(t, report.Scenarios[1].Message, c.message)
			assert.Contains(t, report.Scenarios[1].Message, `sent:     {"jsonrpc":"2.0","id":3,"method":"skills/load"`)
			assert.Less(t, len(report.Scenarios[1].Message), 8<<10)
			assert.Equal(t, conformance.Passed, report.Scenarios[2].Status, report.Scenarios[2].Message)
			assert.Equal(t, 2, report.ExitCode())
		})
	}
}

func TestAFailedStartSaysWhatHappened(t *testing.T) {
	const sent = `sent:     {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocol":1}}` + "\n"
	for fault, want := range map[string]string{
		"exit-at-start":  "(exit status 3)\n" + sent + "received: nothing\nstderr:   no such module",
		"banner":         "to stderr\n" + sent + "received: Loader ready",
		"later-protocol": "speaks protocol 2, and this kit speaks 1\n" + sent,
		"no-profiles":    `missing properties: ["profiles"]`,
		"hang-at-start":  "timed out after 200ms\n" + sent + "received: nothing",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			options := faulty(t, fault)
			if fault == "hang-at-start" {
				options.StartTimeout = 200 * time.Millisecond
			}
			_, err := adapter.Start(t.Context(), options)
			assert.ErrorContains(t, err, want)
		})
	}
	_, err := adapter.Start(t.Context(), adapter.Options{Command: []string{"no such program"}})
	require.ErrorContains(t, err, "cannot start the adapter 'no such program'")
	require.ErrorContains(t, err, "no shell reads the command")
	_, err = adapter.Start(t.Context(), adapter.Options{Command: []string{"client.go"}})
	require.ErrorContains(t, err, "put its interpreter first")
	_, err = adapter.Start(t.Context(), adapter.Options{})
	assert.ErrorContains(t, err, "no command")
}

func TestAnAdapterThatDoesNotStayIsAnError(t *testing.T) {
	t.Parallel()
	report := certify(t, faulty(t, "exit-after-start"), conformance.Options{Features: rows(t, "a", "b")})
	assert.Equal(t, 2, report.Profiles[0].Errors)
}

func TestAnAdapterThatCannotRestartKeepsEarlierResults(t *testing.T) {
	t.Parallel()
	report := certify(t, faulty(t, "no-restart"), conformance.Options{Features: rows(t, "a", "trigger", "b", "c"), Concurrency: 1})
	assert.Equal(t, conformance.Passed, report.Scenarios[0].Status)
	assert.Equal(t, 3, report.Profiles[0].Errors)
	assert.Contains(t, report.Scenarios[3].Message, "no such module")
}

func TestTheKitGivesUpOnAMethodThatAlwaysHangs(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for timeouts")
	}
	t.Parallel()
	report := certify(t, faulty(t, "always-hang"), conformance.Options{Timeout: 200 * time.Millisecond})
	loading := report.Profiles[0]
	assert.Equal(t, loading.Total-loading.Unobserved, loading.Errors, "only the resources, which it does not offer, are never asked for")
	assert.False(t, loading.Conformant)
	assert.Contains(t, report.Scenarios[loading.Total-1].Message, "not sent: the adapter gave no reply to 16 skills/load requests")
}

func TestOneAnswerForEverythingNeverCertifies(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the kit many times")
	}
	t.Parallel()
	for _, fault := range []string{"always-reject", "always-accept"} {
		report := certify(t, faulty(t, fault), conformance.Options{})
		assert.False(t, report.Profiles[0].Conformant, fault)
		assert.Equal(t, 1, report.ExitCode(), fault)
		logged := slices.ContainsFunc(report.Scenarios, func(s conformance.ScenarioResult) bool { return s.Log == "I like none of these" })
		assert.Equal(t, fault == "always-reject", logged, "stderr is shown with a wrong answer")
	}
}

func TestTraceAndCloseOfAnAdapterThatLingers(t *testing.T) {
	t.Parallel()
	var trace bytes.Buffer
	options := faulty(t, "ignore-eof")
	options.Trace = &trace
	report := certify(t, options, conformance.Options{Features: rows(t, "a")})
	assert.Zero(t, report.ExitCode())
	assert.Regexp(t, `^\[1\] -> .*"initialize".*\n\[1\] <- .*"profiles".*\n\[1\] -> .*"skills/load".*\n\[1\] <- .*"skills".*\n$`, trace.String())
}

func TestAcquireEndsWithItsContext(t *testing.T) {
	t.Parallel()
	options := faulty(t, "none")
	options.Processes = 1
	client, err := adapter.Start(t.Context(), options)
	require.NoError(t, err)
	defer client.Close()
	instance, release, err := client.Acquire(t.Context())
	require.NoError(t, err)
	defer release()
	info, err := instance.Info(t.Context())
	require.NoError(t, err)
	assert.Equal(t, contract.Profiles(), info.Profiles)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	errs := make(chan error)
	for range 2 { // one waits for a process, and one for its turn
		go func() {
			_, _, err := client.Acquire(ctx)
			errs <- err
		}()
	}
	require.ErrorIs(t, <-errs, context.DeadlineExceeded)
	assert.ErrorIs(t, <-errs, context.DeadlineExceeded)
}
