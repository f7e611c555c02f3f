package sheet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// Format is a number format: one of Excel's own, or a code.
type Format struct {
	ID   int
	Code string
}

// showing is what a number format makes of a workbook's number.
type showing struct {
	date, clock bool
	elapsed     bool  // the clock goes past 24 hours
	zeros       int   // 5 for 00000, which is how postcodes keep their leading zeros
	places      uint8 // 2 for 0.00
}

var (
	formatLiteral = regexp.MustCompile(`(?i)general|"[^"]*"|[\\_*].|\[[^\]]*\]`)
	elapsedCode   = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	fixedPlaces   = regexp.MustCompile(`^0\.0{1,9}$`)
	// formatSign finds what may be a unit: [$€-407], "CHF" or a bare sign. [$-409] is only a language.
	formatSign = regexp.MustCompile(`\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|_.|(\p{Sc})`)
)

// unit returns the currency, the unit or the mark for debit or credit that the format shows, if any.
func (f Format) unit() string {
	if f.ID >= 5 && f.ID <= 8 || f.ID == 42 || f.ID == 44 {
		return "$"
	}
	for _, sign := range formatSign.FindAllStringSubmatch(f.Code, -1) {
		text := strings.TrimSpace(sign[1] + sign[2] + sign[3])
		if name := cmp.Or(currencyOf(text), units[text], sideMark.FindString(text)); name != "" {
			return name
		}
	}
	return ""
}

// showings has an entry for each format, and at least one.
func showings(formats []Format) []showing {
	shows := make([]showing, max(len(formats), 1))
	for i, f := range formats {
		shows[i] = f.showing()
	}
	return shows
}

func (f Format) showing() showing {
	var code string
	if f.Code != "" {
		code = strings.ToLower(formatLiteral.ReplaceAllString(f.Code, ""))
	}
	switch id := f.ID; { // The ids are those of Excel's own formats.
	case id == 45, id == 46, elapsedCode.MatchString(f.Code):
		return showing{clock: true, elapsed: true}
	case id >= 18 && id <= 21, id == 47, id == 32, id == 33,
		strings.ContainsAny(code, "hs:") && !strings.ContainsAny(code, "dy#"):
		return showing{clock: true}
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, strings.ContainsAny(code, "dmy"):
		return showing{date: true}
	case id == 2:
		return showing{places: 2}
	case fixedPlaces.MatchString(f.Code):
		return showing{places: uint8(len(f.Code) - len("0."))}
	case strings.Trim(f.Code, "0") == "":
		return showing{zeros: len(code)}
	}
	return showing{}
}

const (
	secondsPerDay = 24 * 60 * 60
	lastSerial    = 2958465 // 31 December 9999
)

func (s showing) read(stored string, date1904 bool) (string, kind) {
	n, err := strconv.ParseFloat(stored, 64)
	switch inCalendar := n >= 0 && n <= lastSerial; {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return stored, typed
	case s.clock && inCalendar:
		seconds := int(math.Round(n * secondsPerDay))
		text := fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
		if s.elapsed {
			return text, elapsed
		}
		return text, typed
	case s.date && inCalendar:
		t, _ := excelize.ExcelDateToTime(n, date1904) // It fails only below zero.
		return strings.TrimSuffix(t.Round(time.Second).Format(time.DateTime), " 00:00:00"), typed
	case isDigits(stored):
		return strings.Repeat("0", max(s.zeros-len(stored), 0)) + stored, exactNumber
	}
	return FormatNumber(n), exactNumber
}

// FormatNumber writes a number to the 15 digits that a spreadsheet shows, so 0.1+0.2 is 0.3.
func FormatNumber(n float64) string {
	if n != math.Trunc(n) {
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', maxExactDigits, 64), 64)
	}
	return strconv.FormatFloat(n+0, 'f', -1, 64)
}

// ShowsDate reports whether the format makes a date of a number.
func (f Format) ShowsDate() bool { return f.showing().date }
