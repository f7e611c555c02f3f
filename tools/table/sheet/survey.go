package sheet

import (
	"iter"
	"slices"

	"chief/words"
)

// ProgressRows is how many rows pass between reports of progress.
const ProgressRows = 50_000

// skim surveys a large file in one pass, and only in the columns that are read. It returns nil if the file needs a closer look.
func (t *Table) skim(p pattern, options Options) []profile {
	names := Distinct(t.names(len(p)))
	isUnread := func(c *Column) bool {
		return t.header.cell(c.index).Text != "" && len(p) > 1 && !options.use(names[c.index]).Read
	}
	read := slices.DeleteFunc(slices.Clone(p), isUnread)
	profiles, sums, err := t.survey(p, read, options, func(row Row) bool { return options.AllRows || p.isRoutine(row) })
	if err != nil || profiles == nil || len(read) < len(p) && slices.ContainsFunc(profiles, profile.isUndecided) {
		return nil
	}
	t.warnOfSums(sums)
	for i, c := range p {
		profiles[i].unread = isUnread(c)
	}
	return profiles
}

// study leaves out the rows that are not data, and surveys every column of the others.
func (t *Table) study(p pattern, options Options) ([]profile, error) {
	if !options.AllRows {
		t.findEnd(p)
		t.findSummaries(p)
		t.findSections(p)
	}
	profiles, sums, err := t.survey(p, p, options, func(Row) bool { return true })
	if err == nil {
		t.warnOfSums(sums)
	}
	return profiles, err
}

// survey counts the rows, profiles the columns that are read, and looks for sums. It returns nil at a row that is not accepted.
func (t *Table) survey(p, read pattern, options Options, accept func(Row) bool) ([]profile, *sumSearch, error) {
	profiles, sums, rows := make([]profile, len(p)), newSumSearch(p), t.body
	if !options.AllRows { // The core that splits the rows has time to spare.
		rows = sums.along(rows)
	}
	t.Rows, t.hidden = 0, 0
	for row, err := range ahead(rows) {
		if err != nil || !accept(row) {
			return nil, nil, err
		}
		if cells := t.cellsIn(row); cells > len(p) {
			return nil, nil, refuse("line %d has %d cells, and the table has %s; a cell that holds the separator needs quotation marks",
				row.Line, cells, words.Count(len(p), "column"))
		}
		t.noteCut(row)
		for _, c := range read {
			profiles[c.index].add(row.cell(c.index), row.Line)
		}
		if row.hidden {
			t.hidden++
		}
		if t.Rows++; t.Rows%ProgressRows == 0 && options.Progress != nil {
			options.Progress(t.Rows)
		}
	}
	return profiles, sums, nil
}

const batchCells = 1 << 13

// batch is copies of some rows, and the error that ended them.
type batch struct {
	rows  []Row
	cells []Cell
	err   error
}

// ahead yields the same rows, but has another core split them.
func ahead(rows iter.Seq2[Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		full, spare := make(chan *batch, 3), make(chan *batch, 3)
		defer func() {
			close(spare)
			for range full { //nolint:revive // What the rows depend on may change only once fill has ended.
			}
		}()
		for range cap(spare) {
			spare <- &batch{}
		}
		go fill(rows, <-spare, spare, full)
		for b := range full {
			if slices.ContainsFunc(b.rows, func(row Row) bool { return !yield(row, nil) }) || b.err != nil && !yield(Row{}, b.err) {
				return
			}
			b.rows, b.cells = b.rows[:0], b.cells[:0]
			spare <- b
		}
	}
}

// fill copies rows into batches until they end, or no more batches are to spare.
func fill(rows iter.Seq2[Row, error], b *batch, spare <-chan *batch, full chan<- *batch) {
	defer close(full)
	for row, err := range rows {
		if b.err = err; err != nil {
			break
		}
		b.cells = append(b.cells, row.Cells...)
		row.Cells = b.cells[len(b.cells)-len(row.Cells):]
		if b.rows = append(b.rows, row); len(b.cells) >= batchCells {
			full <- b
			if b = <-spare; b == nil {
				return
			}
		}
	}
	full <- b
}
