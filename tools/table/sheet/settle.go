package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chief/words"
)

// This file gives a column its type, from its profile, its name and the use that is made of it.

// notation is how a whole sheet writes numbers and dates, as far as it shows.
type notation struct {
	marks, order choice
	grid         *grid
	use          Use
	Options
}

// What a column's name says of it. These match its words, in lower case.
var (
	// labelName is for columns in which 1.10 is not 1.1.
	labelName    = regexp.MustCompile(`\b(id|zip|zipcode|postcode|code|plz|phone|tel|mobile|fax|sku|iban|isbn|ip|release|ver|build|milestone|clause|section)$|\b(versions?|firmware)\b`)
	dateName     = regexp.MustCompile(`\b(date|fecha|dob|birthday|deadline|timestamp)\b|datum\b|^(created|updated|modified|opened|posted|day|when|buchungstag)$|ed (at|on)$`)
	amountName   = regexp.MustCompile(`\b(amount|salary|pay|price|cost|total|sum|revenue|sales|income|budget|balance|value|rate|fee|count|qty|quantity|units|number|no|key|score|weight|betrag|preis|prix|montant|precio|importe)\b`)
	durationName = regexp.MustCompile(`\b(hours|hrs|duration|elapsed|spent|worked|logged|overtime|length|dauer|arbeitszeit|stunden|durée|heures|horas)\b`)
	// minutesName is for columns in which 1:30 is a minute and a half, unless hoursName matches too.
	minutesName = regexp.MustCompile(`\b(mm? ?ss|min (sec|sek|s)|mins|minut(es|en|os)|pace|lap|(call|song|track|video) (duration|length))\b|.\bmin$`)
	hoursName   = regexp.MustCompile(`\b(hh?|hrs?|hours?|std|stunden|heures|horas)\b`)
)

// heading is what a column's name says of it.
type heading struct{ amount, label, date, duration, minutes bool }

func headingOf(name string) heading {
	name = strings.Join(wordsOf(name), " ")
	h := heading{
		amount: amountName.MatchString(name) && !strings.HasSuffix(name, " date") || strings.HasSuffix(name, "to date"),
		label:  labelName.MatchString(name), duration: durationName.MatchString(name),
	}
	h.minutes = minutesName.MatchString(name) && !hoursName.MatchString(name)
	h.date = dateName.MatchString(name) && !h.amount && !h.label
	return h
}

// mayBeDays reports whether every number could be a date.
func (p *profile) mayBeDays() bool {
	return p.numbers > 0 && !p.notDays && p.numbers+p.dates >= p.texts && !p.hasCode
}

// holdsDays needs more than that, as a salary looks the same: the heading, real dates beside them, or the query must say so.
// A query that calculates with them, as in Date >= 20240401, overrules the heading.
func (p *profile) holdsDays(h heading, use Use) bool {
	return p.mayBeDays() && (use.Dated || h.date && !use.Calculated || p.dates > 0 && !h.amount && !h.label)
}

// holdsDurations tells lengths of time from times of day, and from numbers that all have the same unit.
func (p *profile) holdsDurations(h heading) bool {
	return p.durations == p.numbers+p.texts && p.dates == 0 && (p.texts > 0 || len(p.units) > 1) && (p.hasHours || h.duration || h.minutes && p.shortClocks)
}

// holdsLabels spots the codes and versions that being numbers would harm.
func (p *profile) holdsLabels(h heading) bool {
	return p.hasVersions() && p.units == nil && !h.amount || h.label && (p.decorated || p.texts > 0)
}

func (p *profile) holdsNumbers(h heading, use Use) bool {
	return p.numbers > 0 && p.numbers >= p.texts && p.dates == 0 && !p.hasCode && (use.Calculated || !p.holdsLabels(h))
}

// holdsDates leaves as text the labels that only look like dates, such as version 10.11.12.
func (p *profile) holdsDates(h heading, use Use) bool {
	return p.dates > 0 && p.dates >= p.texts && p.numbers == 0 && !p.hasCode && (!h.label || use.Dated || !p.dotted && !p.slashed)
}

func (p *profile) settle(c *Column, sheet notation) {
	switch h := headingOf(c.Name); {
	case p.unread:
		c.Type = Text
	case p.holdsDays(h, sheet.use):
		p.hasClock = p.hasClock || p.dayTimes
		p.settleDates(c, sheet)
		c.note("has dates written as numbers, which I read as dates")
	case p.holdsDurations(h):
		p.settleDurations(c, h)
	case p.holdsNumbers(h, sheet.use):
		p.settleNumbers(c, sheet)
		if p.holdsLabels(h) && p.tenths != 0 {
			c.note("may hold versions, but is calculated with, so I read it as numbers: 3.10 is 3.1")
		}
		if p.mayBeDays() && (h.date || !p.oddDays && !h.amount && !h.label && !sheet.use.Calculated) {
			c.Hint = "or dates, if given to a date function"
			c.note("is read as numbers, but they could be dates. If they are, ask for them as dates")
		}
	case p.holdsDates(h, sheet.use):
		p.settleDates(c, sheet)
	case p.numbers+p.dates+p.texts+p.missing > 0 || p.hasCode:
		p.settleText(c)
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

func (p *profile) settleDurations(c *Column, h heading) {
	c.Type, c.duration, c.Hint, p.texts = Number, readDuration, "a duration in hours", 0
	switch {
	case h.minutes && p.shortClocks:
		c.duration, c.Hint = readMinutes, "a duration in minutes"
		c.note("has minutes and seconds, which are given in minutes: 1:30 is 1.5. If they are hours, put h:mm in the heading")
	case p.shortClocks:
		c.note("has durations, which are given in hours: 1:30 is 1.5. If they are minutes and seconds, put mm:ss in the heading")
	default:
		c.note("has durations, which are given in hours: 1:30 is 1.5")
	}
}

func (p *profile) settleText(c *Column) {
	onlyText := p.texts > 0 && p.numbers+p.dates+p.missing == 0 && !p.hasCode
	c.Type, c.CaseMatters, c.clocks = Text, p.camelTokens, p.durations == p.texts && !p.notClocks
	if c.YesNo = onlyText && !p.notTruths; c.YesNo {
		c.Hint = "yes or no; counts as 1 or 0"
	}
}

const severalUnits = "amounts in several currencies or units"

// noteUnits says what the numbers lose by being numbers.
func (p *profile) noteUnits(c *Column, formats []Format) {
	var shown []string
	for _, i := range p.formats {
		if int(i) < len(formats) {
			shown = append(shown, formats[i].unit())
		}
	}
	shown = slices.DeleteFunc(append(shown, p.currency), func(name string) bool { return name == "" })
	if shown = slices.Compact(slices.Sorted(slices.Values(shown))); len(shown) > 1 {
		c.Hint = severalUnits
		c.note("has amounts in %s, which only the cells' formats show. I did not convert them, so a total would mix them", strings.Join(shown, " and "))
	}
	if p.units != nil && p.currency == "" {
		c.note("is in %s", p.units[0])
	}
	// A card statement marks only its credits, which then count against the rest.
	if c.minus = debit; p.sides == credit && p.unsided {
		c.minus = credit
		c.note("has amounts marked as credits, which I read as negative")
	} else if p.sides != 0 {
		c.Hint = "debits are negative"
		c.note("has marks for debit and credit. I read debits as negative")
	}
}

func (p *profile) settleNumbers(c *Column, sheet notation) {
	if len(p.units) > 1 {
		c.Type, c.Units, c.Hint = Text, p.units, severalUnits
		return
	}
	p.noteUnits(c, sheet.grid.formats)
	mark := cmp.Or(p.marks.shown("point", "comma"), sheet.Decimal, sheet.marks.shown("point", "comma"), p.usualMark(sheet.grid))
	c.Type, c.Percent, c.decimal = Integer, p.percent, '.'
	fractions := p.fractions[0]
	if mark == "comma" {
		c.decimal, fractions = ',', p.fractions[1]
	}
	if p.percent {
		c.Hint = "a fraction, written as %"
	}
	if p.percent && p.notPercent {
		c.note("mixes percentages with plain numbers. I read 5%% as 0.05, and 5 as 5")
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
	case hasPoint && p.roundGroup && (p.currency == "" && p.unmarked || p.currency == "$"): // 1.500 may well be pesos.
		return ""
	case p.currency == "$" || p.currency == "£":
		return "point"
	case p.currency != "" && hasPoint && p.unmarked: // Beside 5 €, 1.234 € is no price with three decimals.
		return "comma"
	case p.currency != "" && (hasPoint || p.currency == "€" && !p.unmarked && g.separator != ','): // Fuel has such prices.
		return ""
	case p.currency != "", g.separator == ',' && !g.declared:
		return "point"
	}
	return ""
}

func (p *profile) settleDates(c *Column, sheet notation) {
	if c.Type = Date; p.hasZones {
		c.note("has times with offsets, which are given in UTC")
	}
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
