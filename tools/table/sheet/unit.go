package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// This file knows what may stand beside a number: a currency, a unit, or a mark for debit or credit.

// signs gives the one name for a currency that has several.
var signs = map[string]string{
	"USD": "$", "US$": "$", "EUR": "€", "Euro": "€", "GBP": "£", "JPY": "¥", "円": "¥", "INR": "₹", "Rs": "₹", "Rs.": "₹", "RUB": "₽", "руб.": "₽",
	"KRW": "₩", "원": "₩", "ILS": "₪", "NGN": "₦", "BRL": "R$", "Fr.": "CHF", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "元": "CNY", "RMB": "CNY",
	"kr": "kr", "kr.": "kr", "lei": "RON", "TL": "TRY", "₺": "TRY", "RM": "MYR", "Rp": "IDR", "KSh": "KES",
}

var currencyCodes = sync.OnceValue(func() map[string]bool {
	codes := map[string]bool{}
	for inUse := currency.Query(); inUse.Next(); {
		codes[inUse.Unit().String()] = true
	}
	return codes
})

// wordlikeCodes are currencies only beside a number with separators: TOP 10 and AMD 5600 are names.
var wordlikeCodes = setOf("ALL AMD BAM BOB COP CUP CVE GEL MAD MOP PEN PHP RON SOS TOP TRY TMT RM TL")

// currencyOf returns the name of the currency that text stands for, or nothing.
func currencyOf(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	country, isDollar := strings.CutSuffix(text, "$")
	if signs[text] != "" || size == len(text) && unicode.Is(unicode.Sc, r) || len(text) == 3 && currencyCodes()[text] ||
		isDollar && len(country) <= 2 && !strings.ContainsFunc(country, func(r rune) bool { return !unicode.IsUpper(r) }) {
		return cmp.Or(signs[text], text)
	}
	return ""
}

// units gives the one name for each spelling of a unit. Those of one letter need a space, as 5m and 4g may be anything.
var units = func() map[string]string {
	all := map[string]string{}
	for spellings := range strings.SplitSeq(`mg;g;kg kgs Kg KG;t;lb lbs;oz;mm;cm;m;km;mi mile miles;ft;m² m2 sqm;sqft;m³ m3;ml mL;l L;kWh;MWh;kW;W;kcal;
		km/h;mph;°C;°F;KB kB;MB;GB;TB;pcs pc Stk Stk.;units unit;ms;s sec secs second seconds;min mins minute minutes;h hr hrs hour hours Std Std.;days day;weeks week`, ";") {
		for spelling := range strings.FieldsSeq(spellings) {
			all[spelling] = strings.Fields(spellings)[0]
		}
	}
	return all
}()

// side is a bookkeeper's mark.
type side byte

const (
	debit side = 1 << iota
	credit
)

var sideMark = regexp.MustCompile(`(?i:(?:^|[^\pL])((dr|db|debit)|cr|credit)\.?\s*$)|^ ?(([DS])|[CH])$`)

// cutSide takes a mark off the end of what stands beside the digits. A mark of one letter needs an amount with cents.
func cutSide(affix string, hasCents bool) (rest string, mark side) {
	if !strings.ContainsAny(affix, "DdCcSH") {
		return affix, 0
	}
	at := sideMark.FindStringSubmatchIndex(affix)
	if at == nil || at[6] >= 0 && !hasCents {
		return affix, 0
	}
	if rest = affix[:max(at[2], 0)]; at[4] >= 0 || at[8] >= 0 {
		return rest, debit
	}
	return rest, credit
}

var (
	clockDuration = regexp.MustCompile(`^(\d{1,5}):([0-5]\d)(?::([0-5]\d))?$`)
	spokenLength  = regexp.MustCompile(`(?i)^(?:PT)?` + spoken("h|hrs?|hours?|std") + spoken("m|mins?|minutes?") + spoken("s|secs?|seconds?") + `$`)
)

func spoken(unit string) string { return `(?:(\d+(?:[.,]\d\d?)?) ?(?:` + unit + `)\.?,? ?)?` }

// readDuration gives the hours in 26:45, 1:30:00, 1h 30m or 90 min. Days are not read, as they may have 8 hours or 24.
func readDuration(text string) (hours float64, ok bool) {
	if len(text) < 2 || len(text) > 40 || !isDigit(text[0]) && (!strings.HasPrefix(text, "PT") || len(text) == 2) {
		return 0, false
	}
	parts := clockDuration.FindStringSubmatch(text)
	if parts == nil {
		if parts = spokenLength.FindStringSubmatch(text); parts == nil {
			return 0, false
		}
	}
	seconds := 0.0
	for _, part := range parts[1:] {
		n, _ := strconv.ParseFloat(strings.Replace(part, ",", ".", 1), 64) // A part that is absent is 0.
		seconds = 60*seconds + n
	}
	return seconds / 3600, true
}

// readMinutes gives the minutes in a duration, where 1:30 is a minute and a half.
func readMinutes(text string) (minutes float64, ok bool) {
	hours, ok := readDuration(text)
	if isShortClock(text) {
		return hours, ok
	}
	return 60 * hours, ok
}

// isShortClock spots a duration of two parts, which may be h:mm or mm:ss.
func isShortClock(duration string) bool { return strings.Count(duration, ":") == 1 }

// YesWords are the spellings of yes, in lower case.
var YesWords = strings.Fields("yes y true x ja j wahr oui vrai sí si sim ✓ ✔ ☑ ☒ ✅")

var noWords = setOf("no n false nein nee falsch non faux não ✗ ✘ ☐ ❌")

// Truth reads a spelling of yes or no.
func Truth(text string) (yes, ok bool) {
	text = strings.ToLower(text)
	yes = slices.Contains(YesWords, text)
	return yes, yes || noWords[text]
}
