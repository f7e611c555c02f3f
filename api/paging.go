package api

// Paging is the input of a list.
type Paging struct {
	Cursor int `query:"cursor" minimum:"0" maximum:"9007199254740991" doc:"The next of the page before."`
	Limit  int `query:"limit" minimum:"1" maximum:"200" default:"50"`
}

// Page is part of a list.
type Page[T any] struct {
	Items []T `json:"items" nullable:"false"`
	Next  int `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

// Fetch is how many rows to ask for: one more than the limit tells whether there is another page.
func (p Paging) Fetch() int { return p.Limit + 1 }

// Cut makes a page of the rows that were fetched at the cursor.
func Cut[T any](p Paging, rows []T) Page[T] {
	if len(rows) > p.Limit {
		return Page[T]{rows[:p.Limit], p.Cursor + p.Limit}
	}
	return Page[T]{Items: append([]T{}, rows...)}
}

// PageOf is Cut for rows that have yet to be shown.
func PageOf[Row, T any](p Paging, rows []Row, show func(Row) (T, error)) (page Page[T], err error) {
	cut := Cut(p, rows)
	page = Page[T]{make([]T, len(cut.Items)), cut.Next}
	for i, row := range cut.Items {
		if page.Items[i], err = show(row); err != nil {
			break
		}
	}
	return page, err
}

// Surely adapts a function that cannot fail to PageOf.
func Surely[Row, T any](show func(Row) T) func(Row) (T, error) {
	return func(row Row) (T, error) { return show(row), nil }
}

// From drops the rows before the cursor, for a list that storage gives from its start.
func From[Row any](p Paging, rows []Row) []Row { return rows[min(p.Cursor, len(rows)):] }
