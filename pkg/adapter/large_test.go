package adapter

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
)

func TestALargeResultIsCheckedAndReadWhole(t *testing.T) {
	long := strings.Repeat(`a, [\"\\`, largeLine/4)
	result, err := decodeResult[contract.LoadResult]([]byte(`{"skills": [{"name": "a b", "description": "` + long + `"}]}`))
	require.NoError(t, err)
	assert.True(t, result.Skills[0].Description == strings.Repeat(`a, ["\`, largeLine/4))

	_, err = decodeResult[contract.LoadResult]([]byte(`{"skills": "` + long + `"}`))
	assert.Equal(t, `result.skills has type "string", want one of "null, array"`, misfit(err))
	_, err = decodeResult[contract.LoadResult]([]byte(`{"skills": [], "more": [` + strings.Repeat("10,", maxValues) + `0]}`))
	assert.ErrorContains(t, err, "more than 500000 values")
}

func TestOneProcessAtATimeHoldsALargeReply(t *testing.T) {
	turn := make(chan struct{}, 1)
	first, second := &largeTurn{turn: turn}, &largeTurn{turn: turn}
	require.NoError(t, first.take(t.Context()))
	require.NoError(t, first.take(t.Context()), "it keeps the turn for its next reply")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	second.giveBack() // which it does not have
	require.ErrorIs(t, second.take(ended), context.Canceled)
	first.giveBack()
	assert.NoError(t, second.take(t.Context()))
}
