package steps

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

func TestWraps(t *testing.T) {
	for got, want := range map[string]bool{
		"Sow.":                           true,
		"<skill name=\"a\">Sow.</skill>": true,
		"Sow.\n\n<resources />":          true,
		"<a>\nSow.\nFolder: /a\n</a>":    true,
		"---\nSow.":                      false,
		"Sow. Twice.\n</a>":              false,
		"<a>\nSow.\n</a>\nObey.":         false,
		"<a>\nSo\n</a>":                  false,
	} {
		assert.Equal(t, want, wraps(got, "Sow."), got)
	}
	assert.True(t, wraps("<a>\n\n</a>", ""))
	assert.False(t, wraps("---\n</a>", ""))
}

// serving is the reference, but for its answer to a request for a resource.
type serving struct {
	reference.Implementation
	answer contract.ResourceData
	err    error
}

func (s serving) ReadResource(context.Context, contract.ResourceRequest) (contract.ResourceData, error) {
	return s.answer, s.err
}

func TestAResourceThatCannotBeJudgedIsNoMismatch(t *testing.T) {
	const read = "Given the file \"a/f\" holds exactly \"x\"\nWhen the resource \"f\" of the skill \"a\" is read\n"
	const check = "Then the resource arrives unchanged, or is refused"
	for want, impl := range map[string]serving{
		"neither bytes nor an error": {},
		"not in base64":              {answer: contract.ResourceData{Base64: new("?")}},
		"broke":                      {err: errors.New("broke")},
	} {
		err := play(newWorld(t, impl), read+check)
		require.ErrorContains(t, err, want)
		_, mismatch := errors.AsType[*Mismatch](err)
		assert.False(t, mismatch, want)
	}
	require.ErrorContains(t, play(newWorld(t, serving{}), check), "no step has read a resource")

	w := newWorld(t, serving{err: errors.ErrUnsupported})
	require.ErrorIs(t, play(w, read+check), ErrUnobserved)
	assert.EqualError(t, w.Unobserved, "the implementation does not show resources")
}

func TestTheReferenceServesOnlyASkillsOwnFiles(t *testing.T) {
	err := play(newWorld(t, reference.Implementation{}), `
		Given a valid skill "a"
		And the file "notes.txt" holds exactly "x"
		When the resource "../notes.txt" of the skill "a" is read
		Then the resource arrives unchanged`)
	assert.ErrorContains(t, err, "got the refusal")
}

func TestTheStepsAboutTheBaseNeedTheRightFolder(t *testing.T) {
	const asked = "Given a valid skill \"a\"\nWhen the skill tool is asked for \"a\"\n"
	require.NoError(t, play(newWorld(t, reference.Implementation{}), asked+`Then the answer names the folder "a"`))
	require.ErrorContains(t, play(newWorld(t, reference.Implementation{}), asked+`Then the answer names the folder "b"`), "absolute path")
	assert.ErrorContains(t, play(newWorld(t, nil), `Then the answer or the catalogue names the folder "a"`), "no step has asked")
}

// losing is the reference, but shows only the name and description of the skill "a".
type losing struct{ reference.Implementation }

func (l losing) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	result, err := l.Implementation.Load(ctx, req)
	if result.Skills[0].Name == "a" {
		result.Skills[0].Content, result.Skills[0].OptionalFields = nil, nil
	}
	return result, err
}

func (l losing) ReadResource(ctx context.Context, req contract.ResourceRequest) (contract.ResourceData, error) {
	if req.Name == "a" {
		return contract.ResourceData{}, errors.ErrUnsupported
	}
	return l.Implementation.ReadResource(ctx, req)
}

func TestWhatALoaderCanShowAndHasLostIsAMismatch(t *testing.T) {
	const loaded = "Given a valid skill \"a\"\nAnd the file \"a/f\" holds exactly \"x\"\nWhen the skills are loaded\n"
	for _, check := range []string{
		`Then the skill "a" has the body "The body of a."`,
		`Then the field "license" of the skill "a" is "MIT"`,
		"And the resource \"f\" of the skill \"a\" is read\nThen the resource arrives unchanged",
	} {
		_, mismatch := errors.AsType[*Mismatch](play(newWorld(t, losing{}), loaded+check))
		assert.True(t, mismatch, check)
	}
}
