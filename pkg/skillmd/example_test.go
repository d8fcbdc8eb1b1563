package skillmd_test

import (
	"fmt"

	"github.com/skilltck/conformance/pkg/skillmd"
)

func Example() {
	data := []byte("---\nname: sorter\ndescription: Sorts seeds: beans first.\n---\nSort by month.\n")

	_, err := skillmd.Parse(data)
	fmt.Println(err)

	repaired, _ := skillmd.Repair(data)
	file, _ := skillmd.Parse(repaired)
	fmt.Printf("%s | %s | %s", file.Name, file.Description, file.Body)
	// Output:
	// line 3:25: ": " in an unquoted description is not valid YAML (fix: put the description in quotes (skilltck doctor --fix does it))
	// sorter | Sorts seeds: beans first. | Sort by month.
}
