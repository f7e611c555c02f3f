package sheet

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// maxExactDigits is how many digits a spreadsheet keeps of a number.
const maxExactDigits = 15

// numeral is a number as written, taken apart. Its digits still have their separators.
type numeral struct {
	digits   string
	currency string
	unit     string
	side     side
	negative bool
	percent  bool
}

// readNumeral understands signs before and after, brackets, currencies, units, percentages, and marks for debit and credit.
func readNumeral(text string) (n numeral, ok bool) {
	if strings.Contains(text, "\xef\xbc") { // Full-width digits and signs start with these bytes.
		text = width.Narrow.String(text)
	}
	start, end := 0, len(text)
	for start < end && !isDigit(text[start]) {
		start++
	}
	for end > start && !isDigit(text[end-1]) {
		end--
	}
	if start == end {
		return n, false
	}
	if start > 0 && text[start-1] == '.' && (start == 1 || !isLetter(text[start-2])) {
		start--
	}
	n.digits = text[start:end]
	before, after := text[:start], text[end:]
	ok = before == "" && after == "" || n.takeAffixes(before, after)
	return n, ok
}

// takeAffixes reads what stands around the digits, and reports whether it belongs to a number.
func (n *numeral) takeAffixes(before, after string) bool {
	cents := len(n.digits) - len(".00")
	hasCents := cents > 0 && !isDigit(n.digits[cents])
	if after, n.side = cutSide(after, hasCents); n.side == 0 && hasCents {
		before, n.side = cutSide(before, false)
	}
	after = strings.TrimPrefix(strings.TrimPrefix(after, ",-"), ".-") // 12,- has no cents, and is no debt.
	if unit := strings.TrimSpace(after); units[unit] != "" && (len(after) > 1 || unit == "h") {
		n.unit, after = units[unit], ""
	}
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "-", 1), strings.Replace(after, ")", "", 1)
	}
	var unit []rune
	signs := 0
	for _, r := range before + after {
		switch {
		case r == '-' || r == '−' || r == '–':
			n.negative = true
			signs++
		case r == '+':
			signs++
		case !unicode.IsSpace(r):
			unit = append(unit, r)
		}
	}
	if n.percent = string(unit) == "%"; !n.percent && unit != nil {
		if n.currency = currencyOf(string(unit)); n.currency == "" || wordlikeCodes[string(unit)] && isDigits(n.digits) {
			return false
		}
	}
	// USD-12 is more likely a ticket than a debt.
	isTicket := n.negative && before != "" && isLetter(before[0]) && !strings.ContainsAny(before, " $")
	isRange := strings.Contains(after, "+") && !hasCents // 100+
	return signs <= 1 && !isTicket && !isRange
}

// plain writes the digits in Go's notation, if they are well formed with this decimal mark.
func (n numeral) plain(decimal byte) (text string, ok bool) {
	if isDigits(n.digits) {
		return n.digits, true
	}
	mantissa, exponent := n.digits, ""
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		mantissa, exponent = mantissa[:i], mantissa[i:]
		power := strings.TrimPrefix(strings.TrimPrefix(exponent[1:], "+"), "-")
		if !isDigits(power) || len(power) > 2 || mantissa == "" || isDigits(mantissa) && power == exponent[1:] { // 12E34 is a code.
			return "", false
		}
	}
	whole, fraction := mantissa, ""
	if i := strings.IndexByte(mantissa, decimal); i >= 0 {
		if whole, fraction = mantissa[:i], mantissa[i+1:]; !isDigits(fraction) {
			return "", false
		}
	}
	if whole == "" || isDigits(whole) {
		if decimal == '.' {
			return n.digits, true
		}
	} else if whole, ok = ungroup(whole); !ok {
		return "", false
	}
	if fraction != "" {
		whole += "." + fraction
	}
	return whole + exponent, true
}

// ungroup drops thousands separators, if they stand where they should: 1,234,567 or 12,34,567.
func ungroup(whole string) (string, bool) {
	for _, separator := range []string{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "’"} {
		if !strings.Contains(whole, separator) {
			continue
		}
		groups := strings.Split(whole, separator)
		for i, group := range groups {
			fits := len(group) == 3 || i == 0 && len(group) < 3 || separator == "," && len(group) == 2 && i < len(groups)-1
			if !fits || !isDigits(group) {
				return "", false
			}
		}
		return strings.Join(groups, ""), whole[0] != '0'
	}
	return "", false
}

// value is the number, with a percentage as a fraction.
func (n numeral) value(decimal byte) (float64, bool) {
	text, ok := n.plain(decimal)
	if !ok {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	if n.percent { // Dividing by 100 would leave 1.1% a hair off 0.011.
		value, err = strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", 64)
	}
	if n.negative {
		value = 0 - value
	}
	return value, err == nil
}

// isCode spots digits that would be harmed as a number: a postcode, a phone number, a long id.
func isCode(text string) bool {
	if digits, ok := strings.CutPrefix(text, "+"); ok {
		digits = strings.ReplaceAll(digits, " ", "")
		return len(digits) >= 9 && isDigits(digits)
	}
	digits := strings.TrimPrefix(text, "-")
	return len(digits) > 1 && (text[0] == '0' || len(digits) > maxExactDigits) && isDigits(digits)
}

func (c Cell) isNumber() bool {
	n, ok := readNumeral(c.Text)
	_, withPoint := n.plain('.')
	_, withComma := n.plain(',')
	return c.kind == exactNumber || ok && (withPoint || withComma)
}

// isMissing spots what people and programs write in a column of numbers or dates for "no value".
func isMissing(text string) bool {
	if len(text) > len("#DIV/0!") {
		return false
	}
	switch strings.ToLower(text) {
	case "-", "--", "–", "—", ".", "?", "n/a", "na", "n.a.", "nan", "nat", "null", "none", "nil", `\n`, "#n/a":
		return true
	}
	return false
}

// isPlainNumber spots digits with at most one point among them, which is how programs write numbers.
func isPlainNumber(text string) (plain, hasPoint bool) {
	for i := range len(text) {
		if b := text[i]; b == '.' && !hasPoint && i > 0 && i < len(text)-1 {
			hasPoint = true
		} else if !isDigit(b) {
			return false, false
		}
	}
	return text != "", hasPoint
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
