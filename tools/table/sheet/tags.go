package sheet

// tags are what a workbook holds beside its values.
type tags struct {
	formats  []Format
	widths   map[int]float64
	comments map[place]Comment
}

type place struct{ line, column int }

// Comment is a note on a cell.
type Comment struct{ Author, Text string }

// Tags belong to a cell, or to a column as a whole.
type Tags struct {
	Format  Format
	Width   float64
	Comment Comment
}

// CellTags returns the format and comment of a column's cell in a row.
func (t *Table) CellTags(c *Column, row Row) Tags {
	tags := Tags{Comment: t.grid.comments[place{row.Line, t.grid.left + c.index}]}
	if i := int(row.cell(c.index).format); i < len(t.grid.formats) {
		tags.Format = t.grid.formats[i]
	}
	return tags
}

// ColumnTags returns a column's width, its most common format and the comment on its header.
func (t *Table) ColumnTags(c *Column) Tags {
	tags := Tags{Width: t.grid.widths[t.grid.left+c.index], Comment: t.grid.comments[place{t.header.Line, t.grid.left + c.index}]}
	counts := map[Format]int{}
	for row := range t.All() {
		if format := t.CellTags(c, row).Format; !row.cell(c.index).blank() {
			if counts[format]++; counts[format] > counts[tags.Format] {
				tags.Format = format
			}
		}
	}
	if c.Percent && tags.Format == (Format{}) {
		tags.Format.Code = "0.00%"
	}
	return tags
}
