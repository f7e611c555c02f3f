package tools

import (
	"context"
	"encoding/json"
	"errors"

	"chief/core"
	"chief/storage/ledger"
	"chief/tools/table"
)

// StoredShape is a table file's ledger.FileInfo.Shape.
type StoredShape struct {
	table.Shape
	// Hidden are the names of columns that came from cells.
	Hidden []string `json:"hidden,omitempty"`
}

// ShapeOf returns the shape of a table or a result.
func ShapeOf(info ledger.FileInfo) (shape StoredShape) {
	_ = json.Unmarshal(info.Shape, &shape) // A chart has none.
	return shape
}

// DescribeTable makes a table of a file, and returns what the model may know of it as the given source.
// Its caveats and its error are for the person alone.
func DescribeTable(ctx context.Context, file *ledger.File, source string) (described string, caveats []string, err error) {
	shape, caveats, err := table.Describe(ctx, table.Input{Name: file.Name, Data: file.Data})
	if err != nil {
		return "", nil, ForPerson(err)
	}
	file.Kind = ledger.Table
	file.Shape, err = json.Marshal(StoredShape{Shape: shape})
	return shape.TextAs(source), caveats, err
}

// ForPerson makes a refusal of a table's error. It may quote cells, so the model must not read it.
func ForPerson(err error) error {
	if failure, ok := errors.AsType[*table.Error](err); ok {
		return core.Refusal(failure.ForPerson)
	}
	return err
}
