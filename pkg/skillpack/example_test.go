package skillpack_test

import (
	"fmt"

	"github.com/skilltck/conformance/pkg/skillpack"
)

func Example() {
	pack, err := skillpack.Parse([]byte(`
name: sorter
description: Sorts seeds.
instructions: Run scripts/sort.py.
resources:
  scripts/sort.py: print("sorted")
  Assets/logo.svg: <svg/>
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(pack.SafeMode, pack.Resources)
	// Output: true [{Assets/logo.svg non-standard} {scripts/sort.py script}]
}
