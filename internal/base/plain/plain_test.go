package plain

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestControlCharactersAreShown(t *testing.T) {
	assert.Equal(t, `a b \x1b[31m \u202e \xff é �`, Line("a\nb\t\x1b[31m \u202e \xff é �"))
	assert.Equal(t, "a\n\tb\\rc", Block("a\r\n\tb\rc"))
}

func TestMeasures(t *testing.T) {
	assert.Equal(t, 5, Width("種子e\u0301"))
	assert.Equal(t, "сем…", Cut("семена", 4))
	assert.Equal(t, "семена", Cut("семена", 6))
	assert.Equal(t, "1 skill, 0 skills", Count(1, "skill")+", "+Count(0, "skill"))
	assert.Equal(t, "2 queries, 2 keys", Count(2, "query")+", "+Count(2, "key"))
}
