package query

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"chief/tools/table/sheet"
)

var errPattern = errors.New("a regular expression is not valid RE2")

// registerFunctions adds what office work needs and SQLite lacks. Arguments are of type any because
// go-sqlite3 converts nothing; a function gives NULL for a value that is not of its kind.
func registerFunctions(conn *sqlite3.SQLiteConn) error {
	patterns := patterns{}
	scalars := map[string]any{
		"round": round, "floor": whole(math.Floor), "ceil ceiling": whole(math.Ceil),
		"sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "ln": unary(math.Log), "log log10": unary(math.Log10),
		"pow power": binary(math.Pow), "mod": binary(math.Mod),

		"year":    datePart(time.Time.Year),
		"quarter": datePart(func(t time.Time) int { return (int(t.Month()) + 2) / 3 }),
		"month":   datePart(func(t time.Time) int { return int(t.Month()) }),
		"week":    datePart(func(t time.Time) int { _, week := t.ISOWeek(); return week }),
		"day":     datePart(time.Time.Day),
		"weekday": datePart(func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }),
		"hour":    datePart(time.Time.Hour),

		"lower": mapText(strings.ToLower), "upper": mapText(strings.ToUpper),
		"like": patterns.like, "regexp": patterns.match, "regexp_extract": patterns.extract, "regexp_replace": patterns.replace,
	}
	aggregates := map[string]any{
		"median":                   func() *median { return &median{} },
		"percentile_cont":          func() *percentile { return &percentile{} },
		"stddev stdev stddev_samp": func() *spread { return &spread{root: true, sample: true} },
		"stddev_pop stdevp":        func() *spread { return &spread{root: true} },
		"variance var_samp":        func() *spread { return &spread{sample: true} },
		"var_pop":                  func() *spread { return &spread{} },
	}
	return errors.Join(register(conn.RegisterFunc, scalars), register(conn.RegisterAggregator, aggregates))
}

// register adds each function under all the names in its key.
func register(add func(name string, function any, pure bool) error, functions map[string]any) (err error) {
	for names, function := range functions {
		for name := range strings.FieldsSeq(names) {
			err = errors.Join(err, add(name, function, true))
		}
	}
	return err
}

func number(value any) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	case string:
		n, err := strconv.ParseFloat(value, 64)
		return n, err == nil && finite(n) != nil
	}
	return 0, false
}

func text(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return sheet.FormatNumber(value), true
	}
	return "", false
}

func finite(n float64) any {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	}
	return n
}

func unary(f func(float64) float64) func(any) any {
	return func(value any) any {
		if n, ok := number(value); ok {
			return finite(f(n))
		}
		return nil
	}
}

func whole(f func(float64) float64) func(any) any {
	return func(value any) any {
		if n, ok := value.(float64); ok && math.Abs(n) < 1<<53 {
			return int64(f(n))
		}
		return value
	}
}

func binary(f func(x, y float64) float64) func(any, any) any {
	return func(a, b any) any {
		if x, ok := number(a); ok {
			return unary(func(y float64) float64 { return f(x, y) })(b)
		}
		return nil
	}
}

// round rounds as spreadsheets do: 2.675 to 2.68 although it is stored a little lower, and to tens
// and hundreds with negative places.
func round(value any, places ...any) any {
	n, ok := number(value)
	digits := 0.0
	if ok && len(places) > 0 {
		digits, ok = number(places[0])
	}
	if !ok {
		return nil
	}
	scale := math.Pow10(int(max(-20, min(digits, 20))))
	if math.Abs(n*scale) >= 1e15 {
		return finite(n)
	}
	scaled, _ := strconv.ParseFloat(strconv.FormatFloat(n*scale, 'g', 15, 64), 64)
	if digits < 0 {
		return math.Round(math.Round(scaled) / scale)
	}
	return math.Round(scaled) / scale
}

func datePart(part func(time.Time) int) func(any) any {
	return func(value any) any {
		s, _ := text(value)
		s = strings.Replace(s, "T", " ", 1)
		s = s[:min(len(s), len("2006-01-02 15:04"))]
		for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01", "2006", time.TimeOnly, "15:04"} {
			if t, err := time.Parse(layout, s); err == nil {
				return int64(part(t))
			}
		}
		return nil
	}
}

func mapText(f func(string) string) func(any) any {
	return func(value any) any {
		if s, ok := text(value); ok {
			return f(s)
		}
		return nil
	}
}

// patterns remembers compiled expressions. They ignore case, unless they begin with (?-i).
type patterns map[string]*regexp.Regexp

const maxPatterns = 1000

func (p patterns) apply(pattern, value any, f func(*regexp.Regexp, string) any) (any, error) {
	source, hasPattern := text(pattern)
	s, hasValue := text(value)
	if !hasPattern || !hasValue {
		return nil, nil
	}
	if p[source] == nil {
		compiled, err := regexp.Compile("(?i)" + source)
		if err != nil {
			return nil, errPattern
		}
		if len(p) == maxPatterns {
			clear(p)
		}
		p[source] = compiled
	}
	return f(p[source], s), nil
}

func (p patterns) match(pattern, value any) (any, error) {
	return p.apply(pattern, value, func(re *regexp.Regexp, s string) any { return re.MatchString(s) })
}

// extract gives the group asked for, else the first group, else the whole match.
func (p patterns) extract(value, pattern any, group ...int64) (any, error) {
	return p.apply(pattern, value, func(re *regexp.Regexp, s string) any {
		i := append(group, int64(min(re.NumSubexp(), 1)))[0]
		if found := re.FindStringSubmatch(s); i >= 0 && i < int64(len(found)) {
			return found[i]
		}
		return nil
	})
}

var groupReference = regexp.MustCompile(`[\\$](\d)|\$`)

// replace takes \1 and $1 for a group, and any other $ for itself.
func (p patterns) replace(value, pattern, replacement any) (any, error) {
	with, _ := text(replacement)
	with = groupReference.ReplaceAllStringFunc(with, func(reference string) string {
		if reference == "$" {
			return "$$"
		}
		return "${" + reference[1:] + "}"
	})
	return p.apply(pattern, value, func(re *regexp.Regexp, s string) any { return re.ReplaceAllString(s, with) })
}

// like is LIKE for all alphabets, and as forgiving about spaces as = is.
func (p patterns) like(pattern, value any, escape ...string) (any, error) {
	source, ok := text(pattern)
	if !ok {
		return nil, nil
	}
	expression, escaped := []byte("^"), false
	for _, r := range Fold(source) {
		switch {
		case !escaped && len(escape) > 0 && string(r) == Fold(escape[0]):
			escaped = true
			continue
		case !escaped && r == '%':
			expression = append(expression, ".*"...)
		case !escaped && r == '_':
			expression = append(expression, '.')
		default:
			expression = append(expression, regexp.QuoteMeta(string(r))...)
		}
		escaped = false
	}
	return p.apply(string(expression)+"$", value, func(re *regexp.Regexp, s string) any { return re.MatchString(Fold(s)) })
}
