package sheet

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/words"
)

// This file finds totals, subtotals and balances, which would count twice. A label makes a row suspect, and
// arithmetic decides, as a company may be called Total.

var (
	// summaryWords are the first, second or last word in the label of a summary.
	summaryWords = setOf(`total totals subtotal subtotals sub-total sous-total grand-total sum average avg mean balance forward b/f c/f summe gesamt gesamtsumme gesamtbetrag
		zwischensumme ergebnis gesamtergebnis durchschnitt mittelwert saldo anfangssaldo endsaldo kontostand übertrag totaal subtotaal
		beginsaldo eindsaldo totale totaux totales totalt solde moyenne suma summa razem toplam yhteensä celkem delsumma totalsumma итог итого всего остаток 合計 合计 小計 小计 総計 总计 합계`)
	// surelySummary needs no arithmetic: no record is called so, as one may be called "New Balance" or "Balance on delivery".
	surelySummary = regexp.MustCompile(`^((grand|sub)[ -]?totals?\b.*|(balance|(konto)?stand|saldo|solde) (as of|as at|at|on|am|per|vom|zum|au|al) .*\d.*|sous-total|total général|zwischensumme|gesamt(summe|ergebnis)|` +
		`(opening|closing|beginning|starting|ending|previous) balance\b.*|(balance )?(brought|carried) forward|balance (forward|[bc]/[fd])|` +
		`(anfangs|end|begin|eind)saldo\b.*|(alter|neuer) (saldo|kontostand)|(ancien|nouveau) solde|(solde|saldo) (initial|inicial|final|anterior))$`)
	balanceLabel = regexp.MustCompile(`balance|forward|saldo|solde|kontostand|übertrag|остаток`)
	statistic    = regexp.MustCompile(`(?i)^(count|min|max|minimum|maximum|median|st(andar)?d\.? ?dev.*|anzahl):?$`)
	averageLabel = regexp.MustCompile(`\b(average|avg|mean|durchschnitt|mittelwert|moyenne)\b`)
)

// summaryLabel returns, in lower case, the first of a row's leading texts that has a summary's word.
func summaryLabel(row Row) string {
	texts := 0
	for _, cell := range row.Cells {
		if cell.Text == "" || isDigit(cell.Text[0]) && isDigit(cell.Text[len(cell.Text)-1]) {
			continue
		}
		label := strings.TrimSuffix(strings.TrimSuffix(cell.Text, ":"), " ")
		first, rest, _ := strings.Cut(label, " ")
		second, rest, _ := strings.Cut(rest, " ")
		if len(label) <= 80 && (isSummaryWord(first) || isSummaryWord(second) || isSummaryWord(rest[strings.LastIndexByte(rest, ' ')+1:])) {
			return strings.ToLower(label)
		}
		if texts++; texts == 3 {
			break
		}
	}
	return ""
}

// summaryStarts marks how the words begin. Every row is looked at, and this spares most a look-up.
var summaryStarts = func() (starts [1 << 15]bool) {
	for word := range summaryWords {
		starts[startOf(word)] = true
	}
	return starts
}()

// startOf packs three letters of ASCII, in either case.
func startOf(word string) int { return int(word[0]&31)<<10 | int(word[1]&31)<<5 | int(word[2]&31) }

func isSummaryWord(word string) bool {
	if len(word) < 3 || word[0]|word[1]|word[2] < utf8.RuneSelf && !summaryStarts[startOf(word)] {
		return false
	}
	return summaryWords[strings.ToLower(strings.TrimSuffix(word, ":"))]
}

// isBare spots a row with numbers and nothing else, in a table whose records have labels or dates.
func (p pattern) isBare(row Row) (bare bool) {
	for _, c := range p {
		if c.Type == Text || c.Type.IsCalendar() {
			if bare = row.cell(c.index).blank(); !bare {
				break
			}
		}
	}
	return bare
}

func (r Row) sumsItsColumn() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.sums })
}

func (p pattern) mayBeSummary(row Row) bool {
	return p.isBare(row) || row.sumsItsColumn() || summaryLabel(row) != ""
}

// sums has a sum for each column, over so many rows.
type sums struct {
	of   []float64
	rows int
}

func (p pattern) amounts(row Row) sums {
	amounts := sums{make([]float64, len(p)), 1}
	for i, c := range p {
		if !c.Type.IsCalendar() {
			amounts.of[i], _ = c.float(row.cell(i))
		}
	}
	return amounts
}

func (s sums) plus(other sums, times int) sums {
	total := sums{slices.Clone(s.of), s.rows + times*other.rows}
	for i, n := range other.of {
		total.of[i] += float64(times) * n
	}
	return total
}

// near allows for a share of the amount.
func near(amount, want, tolerance float64) bool {
	return math.Abs(want-amount) <= tolerance*math.Abs(amount)
}

// exactly is the tolerance that binary fractions need.
const exactly = 1e-9

// suspect is a row that may be a summary.
type suspect struct {
	Row
	label   string
	amounts sums
	after   sums // the running sums, with this row if it was taken for data
	isOne   bool
}

// addsUp reports whether at least half of the row's amounts sum up a run of rows. The others may be rates or years.
func (s *suspect) addsUp(run sums) bool {
	tolerance := 0.001 // The figures above may be rounded.
	if s.label == "" {
		if tolerance = exactly; run.rows < 2 {
			return false
		}
	}
	amounts, matches := 0, 0
	for i, amount := range s.amounts.of {
		want := run.of[i]
		if averageLabel.MatchString(s.label) {
			want, tolerance = want/float64(run.rows), 0.005
		}
		if amount != 0 {
			if amounts++; near(amount, want, tolerance) {
				matches++
			}
		}
	}
	return run.rows > 0 && matches > 0 && 2*matches >= min(amounts, 4)
}

// maxGroups is how many groups back a subtotal may reach. A total of everything always may.
const maxGroups = 50

// audit keeps running sums of the rows that are data.
type audit struct {
	running  sums
	starts   []sums // the running sums at the top, and where each later group began
	suspects []*suspect
	balance  *suspect // the latest that is called one
}

func (a *audit) startGroup() {
	if a.starts = append(a.starts, a.running); len(a.starts) > maxGroups {
		a.starts = slices.Delete(a.starts, 1, 2)
	}
}

// convict takes a suspect out of the data.
func (a *audit) convict(s *suspect) {
	if !s.isOne {
		s.isOne, a.running = true, a.running.plus(s.amounts, -1)
	}
}

// lookBelow judges a suspect again as a total that stands above its rows, which end here.
func (a *audit) lookBelow(s *suspect) {
	if s.label != "" && s.addsUp(a.running.plus(s.after, -1)) {
		a.convict(s)
	}
}

// reconcile knows two balances by the rows between them, which lead from one to the other, downwards or upwards.
func (a *audit) reconcile(s *suspect) {
	if earlier := a.balance; earlier != nil {
		between := a.running.plus(earlier.after, -1)
		if between.rows > 0 && (s.addsUp(between.plus(earlier.amounts, 1)) || earlier.addsUp(between.plus(s.amounts, 1))) {
			s.isOne = true
			a.convict(earlier)
		}
	}
	a.balance = s
}

// judge reports whether a suspect is a summary of what lies above it.
func (a *audit) judge(s *suspect) bool {
	if balanceLabel.MatchString(s.label) {
		a.reconcile(s)
	}
	if len(a.suspects) > 0 {
		a.lookBelow(a.suspects[len(a.suspects)-1])
	}
	s.isOne = s.isOne || s.sumsItsColumn() || surelySummary.MatchString(s.label) ||
		slices.ContainsFunc(a.starts, func(start sums) bool { return s.addsUp(a.running.plus(start, -1)) })
	if s.isOne {
		a.startGroup()
	} else {
		a.running = a.running.plus(s.amounts, 1)
	}
	s.after, a.suspects = a.running, append(a.suspects, s)
	return s.isOne
}

// derives reports whether a row, right below a summary, is one too, whatever it is called: a statistic,
// or the sum or difference of two of the latest summaries, as a profit is.
func (a *audit) derives(s *suspect) bool {
	latest := slices.DeleteFunc(slices.Clone(a.suspects[max(0, len(a.suspects)-5):]), func(s *suspect) bool { return !s.isOne })
	for i, first := range latest {
		for _, second := range latest[i+1:] {
			for _, result := range []sums{first.amounts.plus(second.amounts, 1), first.amounts.plus(second.amounts, -1), second.amounts.plus(first.amounts, -1)} {
				if result.rows = 2; s.addsUp(result) {
					return true
				}
			}
		}
	}
	return statistic.MatchString(s.first())
}

// maxSuspects bounds the work. In a table with more, such rows are what it is about.
const maxSuspects = 20_000

// findSummaries leaves out the summaries, and warns of labels that promise one in vain.
func (t *Table) findSummaries(p pattern) {
	a := audit{running: sums{of: make([]float64, len(p))}}
	a.startGroup()
	belowSummary := false
	for row := range t.All() {
		if row.gap {
			a.startGroup()
		}
		s := suspect{Row: row, amounts: p.amounts(row)}
		if s.isOne = belowSummary && a.derives(&s); !s.isOne && !p.mayBeSummary(row) {
			belowSummary, a.running = false, a.running.plus(s.amounts, 1)
			continue
		}
		if len(a.suspects) == maxSuspects {
			t.note("More than %s rows look like totals, so I counted all of them as data", words.Number(maxSuspects))
			return
		}
		belowSummary = a.judge(&suspect{Row: row.clone(), label: summaryLabel(row), amounts: s.amounts, isOne: s.isOne})
	}
	if n := len(a.suspects); n > 0 {
		a.lookBelow(a.suspects[n-1])
		a.lookBelow(a.suspects[0])
	}
	t.reportSummaries(a.suspects, a.running.rows)
}

// reportSummaries has the last word: a label that fails to add up more often than not is a name, and what did add up was chance.
func (t *Table) reportSummaries(suspects []*suspect, dataRows int) {
	lead := map[string]int{}
	for _, s := range suspects {
		if lead[s.label]--; s.isOne {
			lead[s.label] += 2
		}
	}
	var left, kept []Row
	for _, s := range suspects {
		if s.isOne && lead[s.label] >= 0 && dataRows > 0 {
			left, t.skip[s.Line] = append(left, s.Row), true
		} else if s.label != "" && lead[s.label] >= -2 {
			kept = append(kept, s.Row)
		}
	}
	if left != nil {
		t.leaveOut(len(left), "%s of totals or balances: %s", words.Count(len(left), "row"), cite(left))
	}
	if kept != nil {
		t.note("I counted %s as data that may be a total or balance, but is no sum of the others: %s", words.Count(len(kept), "row"), cite(kept))
	}
}

// cite names the first few of some rows.
func cite(rows []Row) string {
	var cited []string
	for _, row := range rows[:min(len(rows), 3)] {
		cited = append(cited, Example{row.Line, strings.Join(row.filled(), ", ")}.String())
	}
	if len(rows) > len(cited) {
		cited = append(cited, "and so on")
	}
	return strings.Join(cited, ", ")
}
