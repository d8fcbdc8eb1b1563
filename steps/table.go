package steps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// records reads a table whose header has some of the given columns.
func records(table *godog.Table, columns ...string) ([]map[string]string, error) {
	if table == nil {
		return nil, errors.New("the step needs a table")
	}
	header := table.Rows[0].Cells
	for _, cell := range header {
		if !slices.Contains(columns, cell.Value) {
			return nil, fmt.Errorf("unknown column %q; the columns are %s", cell.Value, strings.Join(columns, ", "))
		}
	}
	var rows []map[string]string
	for _, row := range table.Rows[1:] {
		record := map[string]string{}
		for i, cell := range row.Cells {
			record[header[i].Value] = cell.Value
		}
		rows = append(rows, record)
	}
	return rows, nil
}
