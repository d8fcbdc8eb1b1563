package reference

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
)

func TestARefreshSessionHasOneHookAtMost(t *testing.T) {
	ctx := t.Context()
	session, err := Implementation{}.OpenRefresh(ctx)
	require.NoError(t, err)
	_, err = session.Count(ctx)
	assert.ErrorIs(t, err, errNoHook)
	assert.ErrorIs(t, session.CancelHook(ctx), errNoHook)
	require.NoError(t, session.StartHook(ctx, contract.Hook{}))
	assert.ErrorContains(t, session.StartHook(ctx, contract.Hook{}), "already has a hook")
	assert.NoError(t, session.Close(ctx))
}
