package asks

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/table"
	"chief/words"
)

// Names and answers are copied wherever a digest is stored. The copies are found by what this package wrote, in texts that name the ask.

// copiedTo has, for each table, the column of JSON in which they may be.
var copiedTo = map[string]string{"deliveries": "body", "cards": "face", "messages": "content", "turns": "messages", "runs": "prompt", "results": "body"}

// These stand where an erased person's name was, and a summary that drew on their answer.
const (
	erasedName    = "(erased)"
	erasedSummary = "(The summary was removed, since someone who answered has been erased.)"
)

// eraseCopies takes a person's questions off their colleagues' offers, and their name and answers out of all that is kept of the digests.
func eraseCopies(tx *storage.Tx, person string) error {
	err := tx.Exec(`DELETE FROM cards WHERE subject LIKE '`+offerPrefix+`%'
		AND EXISTS (SELECT 1 FROM ask_answers WHERE `+theirRounds+` AND cards.subject LIKE '`+offerPrefix+`' || ask_answers.id || ':%')`, person)
	all, failure := storage.Many[signature](tx.Reader, `SELECT name, ask_id AS ask FROM ask_answers JOIN ask_rounds ON ask_rounds.id = round_id WHERE person = $1
		UNION SELECT name, ask_id FROM ask_people JOIN people ON id = person WHERE person = $1`, person)
	err = cmp.Or(err, failure, eraseSummaryRuns(tx, person))
	for _, signed := range all {
		without, failure := signed.eraser(tx.Reader, person)
		for name := range copiedTo {
			err = cmp.Or(err, failure, signed.rewrite(tx, name, without, `TRUE`))
		}
	}
	return err
}

// eraseSummaryRuns erases what the model read and wrote of the rounds that a person answered. One that it is still summing up is listed without them.
func eraseSummaryRuns(tx *storage.Tx, person string) error {
	const answered = ` FROM ask_answers WHERE person = $1 AND ` + isAnswered
	runs, err := storage.Many[ledger.Run](tx.Reader, `SELECT id FROM runs WHERE lane IN (SELECT '`+summaryKey+`' || round_id`+answered+`)`, person)
	for _, run := range runs {
		err = cmp.Or(err, ledger.Unread(tx, &run))
	}
	summing, failure := storage.Many[Round](tx.Reader, `SELECT * FROM ask_rounds WHERE state = 'summing' AND id IN (SELECT round_id`+answered+`)`, person)
	for _, round := range summing {
		err = cmp.Or(err, publish(tx, round, ""))
	}
	return cmp.Or(err, failure)
}

// eraser returns what takes a person out of a text about the ask. There is no telling which of a summary's words are theirs, so it goes whole.
func (s signature) eraser(r storage.Reader, person string) (func(string) string, error) {
	digests, err := storage.Many[ledger.Body](r, `SELECT body FROM deliveries WHERE purpose = 'result'
		AND `+storage.Holds("body", "$1")+` AND `+storage.Holds("body", "$2"), s.heading(), s.Ask)
	swaps := []string{`"` + inJSON(person+" "+s.Name) + `"`, `"` + erasedName + `"`} // As manage_ask lists people.
	for _, digest := range digests {
		if known, _ := table.FindInText(digest.Markdown); digest.Markdown != "" { // History has it without its tables.
			swaps = append(swaps, `"markdown":"`+inJSON(digest.Markdown)+`"`, `"markdown":"`+erasedSummary+`"`)
			swaps = append(swaps, inJSON("\n\n"+strings.TrimSpace(known))+`"`, inJSON("\n\n"+erasedSummary)+`"`)
		}
	}
	var labels []string
	for _, standing := range absences {
		labels = append(labels, standing.label())
	}
	absent := regexp.MustCompile(`((?:` + strings.Join(labels, "|") + `)(?:` + inLine + `*?, )??)` + regexp.QuoteMeta(inJSON(s.Name)) + `(, |"|\\n)`)
	swap, quotes := strings.NewReplacer(swaps...), s.quotes()
	return func(text string) string {
		return absent.ReplaceAllString(quotes.ReplaceAllString(swap.Replace(text), ""), "${1}"+erasedName+"$2")
	}, err
}

// requote puts what is left of an answer in place of the copies that have some deleted words, in its readers' conversations.
func (q question) requote(tx *storage.Tx, deleted string) (err error) {
	first, _, _ := strings.Cut(deleted, "\n")
	begins := inJSON("\n> " + strings.TrimSuffix(words.Cut(first, 40), "…")) // A copy may be cut short.
	without := func(quote string) string {
		if !strings.Contains(quote, begins) {
			return quote
		} else if q.answered() {
			return inJSON("\n" + q.quoted(maxAnswer))
		}
		return ""
	}
	signed := signature{q.Name, q.round.AskID}
	quotes := signed.quotes()
	change := func(text string) string { return quotes.ReplaceAllStringFunc(text, without) }
	for _, place := range append(q.round.Spec.Readers, q.asker.Home()) {
		err = cmp.Or(err, signed.rewrite(tx, "turns", change, `(owner = $2 OR room = $2) AND created_at >= $3`, place.Readers(), q.round.AskedAt))
	}
	return err
}

// signature tells one person's part in an ask from all others.
type signature struct{ Name, Ask string }

// inLine matches a character, other than a line's end, within a string of a stored document.
const inLine = `(?:[^"\\]|\\[^n])`

func (s signature) heading() string { return inJSON("\n" + s.Name + ":\n> ") }

// quotes matches what Entry.quoted wrote of their answers.
func (s signature) quotes() *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(s.heading()) + `(?:` + inLine + `|` + regexp.QuoteMeta(inJSON("\n> ")) + `)*`)
}

// rewrite changes a table's texts that name the ask, among the rows that meet a condition. Its arguments begin at $2.
func (s signature) rewrite(tx *storage.Tx, table string, change func(string) string, among string, args ...any) error {
	column := copiedTo[table]
	texts, err := storage.Many[string](tx.Reader, `SELECT DISTINCT `+column+` FROM `+table+` WHERE `+among+` AND `+storage.Holds(column, "$1"), append([]any{s.Ask}, args...)...)
	for _, text := range texts {
		changed := change(text)
		if changed == text {
			continue
		}
		same, values := ` WHERE `+among+` AND `+column+` = $1`, append([]any{text}, args...)
		if table == "turns" { // Their index is made anew.
			err = cmp.Or(err, tx.Exec(`DELETE FROM recall_index WHERE turn_id IN (SELECT id FROM turns`+same+`)`, values...))
		}
		err = cmp.Or(err, tx.Exec(`UPDATE `+table+` SET `+column+` = $`+strconv.Itoa(len(values)+1)+same, append(values, changed)...))
	}
	return err
}

// inJSON is a text as it stands within a string of a stored document.
func inJSON(text string) string {
	encoded, _ := json.Marshal(text) // It is a string.
	return string(encoded[1 : len(encoded)-1])
}
