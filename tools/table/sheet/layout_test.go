package sheet

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

// Whatever the rules make of a sheet, each table gives the rows that it counted, and no row is in two.
func TestAnyLayoutGivesEachRowOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	cells := strings.Split(",,,,name,amount,Ann Lee,Total,Subtotal,1,2,3,5 kg,1:30,2024,2024-01-02,45306,-,Page 1,Printed by,Note:,EUR,yes", ",")
	for range 400 {
		var file strings.Builder
		for range 1 + random.IntN(14) {
			for range random.IntN(6) {
				file.WriteString(cells[random.IntN(len(cells))] + ",")
			}
			file.WriteString("\n")
		}
		tables, err := Read([]byte(file.String()), Options{})
		if _, explained := errors.AsType[*Error](err); err != nil && !explained {
			t.Fatal(err)
		}
		seen := map[place]bool{}
		for _, table := range tables {
			rows := 0
			for row := range table.All() {
				at := place{row.Line, table.grid.left}
				if seen[at] {
					t.Fatalf("line %d is in two tables of\n%s", row.Line, &file)
				}
				seen[at], rows = true, rows+1
			}
			if rows != table.Rows || len(table.Columns) == 0 {
				t.Fatalf("counted %d rows, and gave %d in %d columns, of\n%s", table.Rows, rows, len(table.Columns), &file)
			}
		}
	}
}
