package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// profile gathers what a column's cells show about its type and notation.
type profile struct {
	numbers, dates, texts, missing int

	firstText    Example
	firstFormula Example // with no saved value
	hasCode      bool
	notTokens    bool // some text is no id such as a0B5g00000XyZ
	camelTokens  bool

	notTruths bool // some text is neither yes nor no
	yes       byte // how the spellings of yes begin
	unread    bool // the column was skipped

	marks      choice // point or comma
	fractions  [2]bool
	decorated  bool // some number is more than bare digits
	unmarked   bool // some number has neither point nor comma
	roundGroup bool // some number is like 1.500, which has a zero to spare if the point is a decimal one
	percent    bool
	notPercent bool
	currency   string   // the first
	units      []string // the first two, currencies included
	sides      side
	unsided    bool // some number has no side
	formats    []int32

	ninths, tenths uint64 // a bit for each whole number that is there as 3.9 is, and as 3.10 is
	longVersions   bool   // 1.2.3 is there

	notDays  bool // some number cannot be a date
	oddDays  bool // some would be an unlikely one
	dayTimes bool // some would have a time of day

	durations   int  // of the numbers and texts
	shortClocks bool // some may be h:mm or mm:ss
	notClocks   bool // some duration is no time of day
	hasHours    bool // some has hours or seconds spelt out, or is too long for a clock

	order              choice // day or month first
	slashed, dotted    bool
	hasClock, hasZones bool
}

func (p profile) isEmpty() bool {
	return p.numbers+p.dates+p.texts+p.missing == 0 && !p.hasCode && p.firstFormula.Line == 0
}

// isUndecided reports whether the column's notation depends on what other columns show.
func (p profile) isUndecided() bool { return p.marks.isOpen() || p.order.isOpen() }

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

func (c choice) isOpen() bool { return c.either.Line > 0 && c.first.Line+c.second.Line == 0 }

func (c choice) conflicts() bool { return c.first.Line > 0 && c.second.Line > 0 }

func (c choice) merge(other choice) choice {
	return choice{first: cmp.Or(c.first, other.first), second: cmp.Or(c.second, other.second)}
}

// enough is how many cells settle what need not be checked for each: that a column of nothing but text is text, say.
const enough = 1000

func (p *profile) add(cell Cell, line int) {
	example := Example{line, cell.Text}
	switch {
	case cell.kind == uncalculated:
		p.firstFormula = cmp.Or(p.firstFormula, example)
	case cell.Text == "" || p.isSurelyText():
	case isCode(cell.Text):
		p.hasCode = true
	case cell.kind == exactNumber:
		p.countNumber(cell)
		if strings.Contains(cell.Text, ".") {
			p.fractions, p.decorated = [2]bool{true, true}, p.decorated || cell.shown() != cell.Text
		}
		if len(p.formats) < 20 && !slices.Contains(p.formats, cell.format) {
			p.formats = append(p.formats, cell.format)
		}
	case isSureDate(cell.Text):
		p.dates++
	case p.isNothingNew(cell.Text) || !isISODate(cell.Text) && p.addNumber(example):
		p.countNumber(cell)
	case p.addDate(example):
		p.dates++
	case isMissing(cell.Text):
		p.missing++
	default:
		p.addText(example)
		p.addDuration(cell.Text)
		p.hasHours = p.hasHours || cell.kind == elapsed
	}
}

func (p *profile) isSurelyText() bool {
	return p.texts >= enough && p.numbers+p.dates == 0 && p.notTruths && p.durations < p.texts || p.hasCode && p.numbers >= enough
}

// isNothingNew spots a plain number like those that came before, so that it need not be taken apart.
func (p *profile) isNothingNew(text string) bool {
	if p.numbers < enough || len(text) > maxExactDigits || !p.unsided || !p.notPercent {
		return false
	}
	plain, hasPoint := isPlainNumber(text)
	return plain && (!hasPoint && p.unmarked || hasPoint && p.marks.first.Line > 0 && p.fractions[0] && p.decorated)
}

func (p *profile) countNumber(cell Cell) {
	text := cell.Text
	if p.numbers < enough {
		p.addRelease(cell.shown())
	}
	if p.numbers++; !p.notDays {
		date, ok := numberAsDate(text)
		p.notDays, p.oddDays, p.dayTimes = !ok, p.oddDays || len(text) != 8 && (date < "2000" || date > "2040"), p.dayTimes || len(date) > len(time.DateOnly)
	}
}

func (p *profile) addDuration(text string) {
	if hours, ok := readDuration(text); ok {
		isClock := strings.Contains(text, ":")
		p.durations++
		p.shortClocks = p.shortClocks || isShortClock(text)
		p.notClocks = p.notClocks || !isClock || hours > 24
		p.hasHours = p.hasHours || isClock && hours > 24 || !isClock && strings.ContainsAny(text, "hHiS ") && !strings.HasSuffix(text, " m")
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
	p.percent, p.notPercent = p.percent || n.percent, p.notPercent || !n.percent && strings.Trim(n.digits, "0.,") != ""
	p.roundGroup = p.roundGroup || fitsPoint && fitsComma && byPoint != byComma && strings.HasSuffix(n.digits, "0")
	p.unmarked = p.unmarked || !strings.ContainsAny(n.digits, ".,")
	p.sides, p.unsided = p.sides|n.side, p.unsided || n.side == 0 && strings.Trim(n.digits, "0.,") != ""
	if unit := n.currency + n.unit; unit != "" && len(p.units) < 2 && !slices.Contains(p.units, unit) {
		p.units = append(p.units, unit)
	}
	if p.currency = cmp.Or(p.currency, n.currency); n.unit != "" {
		p.addDuration(cell.Text)
	}
	return true
}

func (p *profile) addRelease(text string) {
	major, minor, _ := strings.Cut(text, ".")
	switch n, err := strconv.ParseUint(major, 10, 6); {
	case err != nil:
	case len(minor) == 1 && isDigits(minor):
		p.ninths |= 1 << n
	case minor == "10" || minor == "20": // A price is likelier to end in .5 and .50.
		p.tenths |= 1 << n
	}
}

// hasVersions spots 3.10 beside 3.9. Whoever writes numbers either fills up the decimals of both, or of neither.
func (p *profile) hasVersions() bool { return p.ninths&p.tenths != 0 || p.longVersions }

func (p *profile) addDate(cell Example) bool {
	d, ok := readDate(cell.Text)
	if !ok {
		return false
	}
	_, dayFirst := d.time(false)
	_, monthFirst := d.time(true)
	p.order.add(dayFirst, monthFirst, d.swappable && d.day != d.month, cell)
	p.slashed, p.dotted = p.slashed || d.swappable && !d.dotted, p.dotted || d.dotted
	p.hasClock, p.hasZones = p.hasClock || d.clock != 0, p.hasZones || d.zoned
	return true
}

var (
	token       = regexp.MustCompile(`^[\w-]{10,}$`)
	camelToken  = regexp.MustCompile(`\d.*[a-z]\d*[A-Z]|[a-z]\d*[A-Z].*\d`)
	longVersion = regexp.MustCompile(`^\d{1,2}(\.\d{1,2}){2,3}$`)
)

func (p *profile) addText(cell Example) {
	p.texts++
	p.firstText = cmp.Or(p.firstText, cell)
	p.longVersions = p.longVersions || p.texts <= enough && longVersion.MatchString(cell.Text)
	if !p.notTruths {
		yes, ok := Truth(cell.Text)
		if yes { // X beside Y is no second spelling of it.
			initial := strings.ToLower(cell.Text)[0]
			ok, p.yes = cmp.Or(p.yes, initial) == initial, initial
		}
		p.notTruths = !ok
	}
	p.notTokens = p.notTokens || !token.MatchString(cell.Text)
	p.camelTokens = !p.notTokens && (p.camelTokens || camelToken.MatchString(cell.Text))
}
