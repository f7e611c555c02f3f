package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chief/words"
)

// profile gathers what a column's cells show about its type and notation.
type profile struct {
	numbers, dates, texts, missing int

	firstText    Example
	firstFormula Example // with no saved value
	hasCode      bool
	notTokens    bool // some text is no id such as a0B5g00000XyZ
	camelTokens  bool

	marks      choice // point or comma
	fractions  [2]bool
	decorated  bool // some number is more than bare digits
	percent    bool
	currencies []string
	notSerials bool // some number is no spreadsheet's count of days

	order              choice // day or month first
	slashed            bool
	hasClock, hasZones bool
}

// choice is the evidence for two rival notations: a cell that fits only the first, one that fits
// only the second, and one that fits both with different meanings.
type choice struct{ first, second, either Example }

func (c *choice) add(first, second, differ bool, cell Example) {
	switch {
	case !second:
		c.first = cmp.Or(c.first, cell)
	case !first:
		c.second = cmp.Or(c.second, cell)
	case differ:
		c.either = cmp.Or(c.either, cell)
	}
}

// shown returns the name of the one notation that the evidence allows, or nothing.
func (c choice) shown(first, second string) string {
	switch {
	case c.conflicts():
		return ""
	case c.first.Line > 0:
		return first
	case c.second.Line > 0:
		return second
	}
	return ""
}

func (c choice) conflicts() bool { return c.first.Line > 0 && c.second.Line > 0 }

func (c choice) merge(other choice) choice {
	return choice{first: cmp.Or(c.first, other.first), second: cmp.Or(c.second, other.second)}
}

// enoughText is how many cells of text, with no number or date among them, settle a column's type.
const enoughText = 1000

func (p *profile) add(cell Cell, line int) {
	example := Example{line, cell.Text}
	switch {
	case cell.kind == uncalculated:
		p.firstFormula = cmp.Or(p.firstFormula, example)
	case cell.Text == "" || p.texts >= enoughText && p.numbers+p.dates == 0:
	case isCode(cell.Text):
		p.hasCode = true
	case cell.kind == exactNumber:
		p.numbers++
		p.notSerials = p.notSerials || !isSerial(cell.Text)
		if strings.Contains(cell.Text, ".") {
			p.fractions = [2]bool{true, true}
		}
	case !isISODate(cell.Text) && p.addNumber(example):
		p.numbers++
		p.notSerials = p.notSerials || !isSerial(cell.Text)
	case p.addDate(example):
		p.dates++
	case isMissing(cell.Text):
		p.missing++
	default:
		p.addText(example)
	}
}

func (p *profile) addNumber(cell Example) bool {
	n, ok := readNumeral(cell.Text)
	if !ok {
		return false
	}
	byPoint, fitsPoint := n.plain('.')
	byComma, fitsComma := n.plain(',')
	if !fitsPoint && !fitsComma {
		return false
	}
	p.marks.add(fitsPoint, fitsComma, byPoint != byComma, cell)
	for i, text := range []string{byPoint, byComma} {
		p.fractions[i] = p.fractions[i] || !isDigits(text) && text != "" || len(text) > maxExactDigits
	}
	p.decorated = p.decorated || !isDigits(strings.TrimSuffix(strings.TrimPrefix(cell.Text, "-"), ".0"))
	p.percent = p.percent || n.percent
	if n.currency != "" && len(p.currencies) < 2 && !slices.Contains(p.currencies, n.currency) {
		p.currencies = append(p.currencies, n.currency)
	}
	return true
}

func (p *profile) addDate(cell Example) bool {
	d, ok := readDate(cell.Text)
	if !ok {
		return false
	}
	_, dayFirst := d.time(false)
	_, monthFirst := d.time(true)
	p.order.add(dayFirst, monthFirst, d.swappable && d.day != d.month, cell)
	p.slashed = p.slashed || d.swappable && !d.dotted
	p.hasClock, p.hasZones = p.hasClock || d.clock != 0, p.hasZones || d.zoned
	return true
}

var (
	token      = regexp.MustCompile(`^[\w-]{10,}$`)
	camelToken = regexp.MustCompile(`\d.*[a-z]\d*[A-Z]|[a-z]\d*[A-Z].*\d`)
	dateName   = regexp.MustCompile(`(?i)(^|[ _])(date|datum)$`)
	toDate     = regexp.MustCompile(`(?i)to[ _]date$`)
	// labelName matches the names of columns in which 1.10 is not 1.1.
	labelName = regexp.MustCompile(`(?i)(^|[^a-z])(id|zip|zipcode|postcode|code|plz|phone|tel|mobile|fax|sku|iban|isbn|ip|version)$`)
)

func (p *profile) addText(cell Example) {
	p.texts++
	p.firstText = cmp.Or(p.firstText, cell)
	p.notTokens = p.notTokens || !token.MatchString(cell.Text)
	p.camelTokens = !p.notTokens && (p.camelTokens || camelToken.MatchString(cell.Text))
}

// notation is how a whole sheet writes numbers and dates, as far as it shows.
type notation struct {
	marks, order choice
	grid         *grid
	Options
}

// settle gives a column its type.
func (p *profile) settle(c *Column, sheet notation) {
	isLabel := labelName.MatchString(c.Name) && (p.decorated || p.texts > 0)
	switch {
	case p.numbers > 0 && !p.notSerials && p.texts == 0 && !p.hasCode && dateName.MatchString(c.Name) && !toDate.MatchString(c.Name):
		p.settleDates(c, sheet)
	case p.numbers > 0 && p.numbers >= p.texts && p.dates == 0 && !p.hasCode && !isLabel:
		p.settleNumbers(c, sheet)
	case p.dates > 0 && p.dates >= p.texts && p.numbers == 0 && !p.hasCode && !labelName.MatchString(c.Name):
		p.settleDates(c, sheet)
	case p.numbers+p.dates+p.texts+p.missing > 0 || p.hasCode:
		c.Type, c.CaseMatters = Text, p.camelTokens
	default:
		c.Type = Empty
	}
	if c.Type != Text {
		c.Strays, c.FirstStray = p.texts, p.firstText
	}
	if p.firstFormula.Line > 0 {
		c.Problem = refuse("has formulas that were saved with no values, the first in row %d; open the workbook and save it again", p.firstFormula.Line)
	}
}

func (p *profile) settleNumbers(c *Column, sheet notation) {
	if len(p.currencies) > 1 {
		c.Type, c.Currencies = Text, p.currencies
		return
	}
	mark := cmp.Or(p.marks.shown("point", "comma"), sheet.Decimal, sheet.marks.shown("point", "comma"), p.usualMark(sheet.grid))
	c.Type, c.Percent, c.decimal = Integer, p.percent, '.'
	fractions := p.fractions[0]
	if mark == "comma" {
		c.decimal, fractions = ',', p.fractions[1]
	}
	if fractions || p.percent {
		c.Type = Number
	}
	if p.marks.conflicts() {
		c.Problem = &Error{Reason: "mixes decimal points and decimal commas", Detail: both(p.marks)}
	} else if mark == "" && p.marks.either.Line > 0 {
		c.Problem = &Error{
			Reason: "does not show whether its decimal mark is a point or a comma",
			Detail: p.marks.either.String() + ". Which is it?", Ask: "decimal",
		}
	}
}

// usualMark reads 1.234 or 1,234 where custom leaves no real doubt.
func (p *profile) usualMark(g *grid) string {
	hasPoint := strings.Contains(p.marks.either.Text, ".")
	switch {
	case len(p.currencies) > 0 && hasPoint && p.currencies[0] != "$" && p.currencies[0] != "£": // Money has no three decimals.
		return "comma"
	case len(p.currencies) > 0, g.separator == ',' && !g.declared, hasPoint && g.separator != ';':
		return "point"
	}
	return ""
}

func (p *profile) settleDates(c *Column, sheet notation) {
	c.Type, c.Zoned = Date, p.hasZones
	if p.hasClock {
		c.Type = DateTime
	}
	order := cmp.Or(p.order.shown("dmy", "mdy"), sheet.DateOrder, sheet.order.shown("dmy", "mdy"))
	c.monthFirst = order == "mdy"
	if p.order.conflicts() {
		c.Problem = &Error{Reason: "has some dates with the day first and some with the month first", Detail: both(p.order)}
	} else if order == "" && p.order.either.Line > 0 && p.slashed {
		c.Problem = &Error{
			Reason: "has dates in which day and month cannot be told apart",
			Detail: p.order.either.String() + ". Does the day or the month come first?", Ask: "date_order",
		}
	}
}

func both(c choice) string { return fmt.Sprintf("%s, and %s.", c.first, c.second) }

func (e Example) String() string {
	return fmt.Sprintf("line %d has “%s”", e.Line, words.Line(e.Text, 60))
}
