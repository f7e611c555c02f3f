package storage

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Export writes all that Erase would remove, as one JSON object with a list of rows for each table.
func (a Attached) Export(ctx context.Context, person string, w io.Writer) error {
	if err := a.current(ctx); err != nil {
		return err
	}
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	err := snapshot(ctx, a.readers, func(r Reader) error {
		all, err := r.holdings(person)
		if err != nil {
			return err
		}
		before := "{"
		for _, h := range slices.Backward(all) {
			fmt.Fprintf(out, "%s\n%q: [", before, h.table)
			if err := r.exportRows(out, h, person); err != nil {
				return err
			}
			before = "],"
		}
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Fprint(out, "]\n}\n")
	return out.Flush()
}

// A credential's hash is of no use to its owner, and the other columns left out only serve searches.
var notExported = []string{"hash", "terms", "title_key", "text_key"}

// documentColumns hold JSON, which is exported as such. Whatever a person's own text looks like, it stays text.
var documentColumns = strings.Fields(`place input prompt firing preview body messages progress face memo proposal spec shape job back content response outline heading held`)

func (r Reader) exportRows(out io.Writer, h holding, person string) error {
	before := "\n"
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return r.eachRow(func(columns []string, values []any) error {
		row := map[string]any{}
		for i, column := range columns {
			if text, ok := values[i].(string); ok && slices.Contains(documentColumns, column) && json.Valid([]byte(text)) {
				row[column] = json.RawMessage(text)
			} else if !slices.Contains(notExported, column) {
				row[column] = values[i]
			}
		}
		fmt.Fprint(out, before)
		before = ","
		return encoder.Encode(row)
	}, `SELECT * FROM `+h.table+` WHERE `+h.where+` ORDER BY 1, 2`, person)
}
