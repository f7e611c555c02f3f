package sheet

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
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

// IsNumeric reports whether the values are numbers.
func (t Type) IsNumeric() bool { return t == Integer || t == Number }

// IsCalendar reports whether the values are dates, with or without a time.
func (t Type) IsCalendar() bool { return t == Date || t == DateTime }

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
	// YesNo marks text that is all spellings of yes and no.
	YesNo bool
	// Hint is one of a few fixed remarks, for a model. Notes say what was assumed, and hold cells.
	Hint  string
	Notes []string
	// Strays counts text among the numbers or dates, and FirstStray is an example.
	Strays     int
	FirstStray Example
	// Units has two of the currencies or units of a column that has several, and is therefore Text.
	Units []string
	// Problem says why the values cannot be trusted. It matters only to those who use them.
	Problem *Error

	index      int
	decimal    byte
	monthFirst bool
	minus      side // the mark that makes an amount negative
	clocks     bool // its cells are times of day

	duration func(text string) (float64, bool) // reads its cells, if they are durations
}

func (c *Column) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf("“%s” ", c.Name)+fmt.Sprintf(format, args...)+".")
}

// Example is a cell and where it stands.
type Example struct {
	Line int
	Text string
}

// Value is the column's cell in a row: nil if blank, and a string if it is a stray.
func (c *Column) Value(row Row) any {
	cell := row.cell(c.index)
	if cell.Text == "" {
		return nil
	}
	switch c.Type {
	case Integer, Number:
		if n, ok := c.number(cell); ok {
			return n
		}
	case Date, DateTime:
		if d, ok := c.date(cell); ok {
			return d
		}
	default:
		if c.clocks && strings.IndexByte(cell.Text, ':') == 1 { // So that 9:05 comes before 10:00.
			return "0" + cell.Text
		}
		return cell.shown()
	}
	if isMissing(cell.Text) {
		return nil
	}
	return cell.Text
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
	if c.duration != nil {
		return c.duration(cell.Text)
	}
	if plain, _ := isPlainNumber(cell.Text); cell.kind == exactNumber || plain && c.decimal != ',' {
		n, err := strconv.ParseFloat(cell.Text, 64)
		return n, err == nil
	}
	n, isNumeral := readNumeral(cell.Text)
	if !isNumeral {
		return 0, false
	}
	n.negative = n.negative || n.side&c.minus != 0
	return n.value(cmp.Or(c.decimal, '.'))
}

func (c *Column) date(cell Cell) (string, bool) {
	if c.Type == Date && isSureDate(cell.Text) {
		return cell.Text, true
	}
	if date, ok := numberAsDate(cell.Text); ok {
		cell.Text = date
	}
	d, ok := readDate(cell.Text)
	t, exists := d.time(c.monthFirst)
	if c.Type == Date {
		return t.Format(time.DateOnly), ok && exists
	}
	return t.Format(time.DateTime + ".999999999"), ok && exists
}
