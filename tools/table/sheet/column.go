package sheet

import (
	"strconv"
	"time"
)

// Type is the type of a column's values.
type Type string

// Integers are int64 and numbers float64. The others are strings, with dates in ISO 8601.
const (
	Text     Type = "text"
	Integer  Type = "integer"
	Number   Type = "number"
	Date     Type = "date"
	DateTime Type = "datetime"
	Empty    Type = "empty"
)

// DateTimeLayout is how a DateTime is written.
const DateTimeLayout = "2006-01-02 15:04:05.999999999"

// Column is a column of a Table.
type Column struct {
	Name string
	Type Type
	// Doubtful marks a name that may be data: the first row could not be told from the rest.
	Doubtful bool
	// Percent marks numbers that were written as percentages and are now fractions.
	Percent bool
	// CaseMatters marks ids that can differ by case alone.
	CaseMatters bool
	// Zoned marks times that had offsets and are now in UTC.
	Zoned bool
	// Strays counts text among the numbers or dates, and FirstStray is an example.
	Strays     int
	FirstStray Example
	// Currencies has two of the currencies of a column that has several, and is therefore Text.
	Currencies []string
	// Problem says why the values cannot be trusted. It matters only to those who use them.
	Problem *Error

	index      int
	decimal    byte
	monthFirst bool
}

// Example is a cell and where it stands.
type Example struct {
	Line int
	Text string
}

// Value is the column's cell in a row: nil if blank, and a string if it is a stray.
func (c *Column) Value(row Row) (value any, stray bool) {
	cell := row.cell(c.index)
	if cell.Text == "" {
		return nil, false
	}
	switch c.Type {
	case Integer, Number:
		if n, ok := c.number(cell); ok {
			return n, false
		}
	case Date, DateTime:
		if d, ok := c.date(cell); ok {
			return d, false
		}
	default:
		return cell.Text, false
	}
	if isMissing(cell.Text) {
		return nil, false
	}
	return cell.Text, true
}

func (c *Column) number(cell Cell) (any, bool) {
	if c.Type == Integer {
		if n, err := strconv.ParseInt(cell.Text, 10, 64); err == nil {
			return n, true
		}
	}
	n, ok := c.float(cell)
	if c.Type == Integer {
		return int64(n), ok
	}
	return n, ok
}

func (c *Column) float(cell Cell) (float64, bool) {
	if cell.kind == exactNumber {
		n, err := strconv.ParseFloat(cell.Text, 64)
		return n, err == nil
	}
	if n, ok := readNumeral(cell.Text); ok {
		return n.value(c.decimal)
	}
	return 0, false
}

func (c *Column) date(cell Cell) (string, bool) {
	if isSerial(cell.Text) {
		cell.Text, _ = showing{date: true}.read(cell.Text, false)
	}
	d, ok := readDate(cell.Text)
	t, exists := d.time(c.monthFirst)
	if c.Type == Date {
		return t.Format(time.DateOnly), ok && exists
	}
	return t.Format(DateTimeLayout), ok && exists
}
