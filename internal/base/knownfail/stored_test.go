package knownfail

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStoredFileOpensWhole(t *testing.T) {
	ids, err := Read("testdata/v1/known-failures.txt")
	require.NoError(t, err)
	assert.Equal(t, []string{"loading.block.folded", "harbour/ferry-cli/undo-a-deploy"}, ids)
}
