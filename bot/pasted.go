package bot

import (
	"path"
	"slices"
	"strings"

	"chief/storage/ledger"
	"chief/tools/extract"
	"chief/tools/letter"
	"chief/tools/table"
	"chief/tools/text"
	"chief/words"
)

// liftTables takes the tables that were pasted as text out of a reading, and
// makes attachments of them, so that their cells do not reach the model either.
func liftTables(reading *Reading) {
	lift := func(said *string, earlier bool, from []ledger.Copy) {
		rest, tables := table.FindInText(*said)
		for _, rows := range tables {
			*said = rest
			reading.Attachments = append(reading.Attachments, ledger.Attachment{Rows: rows, Earlier: earlier, From: from})
		}
	}
	lift(&reading.Text, false, nil)
	for i := range slices.Backward(reading.Earlier) {
		lift(&reading.Earlier[i].Text, true, reading.Earlier[i].From)
		reading.Earlier[i].Text = words.Cut(reading.Earlier[i].Text, MaxRemark) // Only now, or a table would lose rows.
	}
}

// liftTextFiles does the same for text files. A spreadsheet saved as text is one, and so are a long paste and a list of JSON records.
func liftTextFiles(attachments []ledger.Attachment) []ledger.Attachment {
	var all []ledger.Attachment
	for _, a := range attachments {
		for _, part := range openMail(a) {
			all = append(all, liftTextFile(part)...)
		}
	}
	return all
}

// openMail makes a text file of a saved mail, and attachments of its files and tables. Anything else stays as it is.
func openMail(a ledger.Attachment) []ledger.Attachment {
	if !letter.IsMail(a.MIME, a.Name) || a.Problem != "" || len(a.Data) == 0 || len(a.Data) > MaxFileSize {
		return []ledger.Attachment{a}
	}
	mail, err := letter.Open(a.Data)
	if err != nil {
		a.Problem = words.Sentence(err.Error())
		return []ledger.Attachment{a}
	}
	parts := []ledger.Attachment{{Name: a.Name + ".txt", MIME: "text/plain", Data: []byte(mail.Quoted), Earlier: a.Earlier, From: a.From}}
	for _, file := range mail.Attachments {
		parts = append(parts, ledger.Attachment{Name: file.Name, MIME: file.MIME, Data: file.Data, Earlier: a.Earlier, From: a.From})
	}
	if mail.Damaged {
		parts = append(parts, ledger.Attachment{Name: "a part of " + a.Name, Problem: MailDamaged, Earlier: a.Earlier, From: a.From})
	}
	return parts
}

func liftTextFile(a ledger.Attachment) (parts []ledger.Attachment) {
	ext := strings.ToLower(path.Ext(a.Name))
	isText := ext == ".txt" || ext == ".dat" || ext == "" && a.MIME == "text/plain"
	if !isText && !slices.Contains([]string{".json", ".jsonl", ".ndjson"}, ext) && a.MIME != "application/json" {
		return []ledger.Attachment{a}
	}
	whole, encoding := text.Decode(a.Data, "")
	if table.IsTabular(whole) {
		a.MIME, isText = "text/csv", false
	}
	if !isText || len(a.Data) > extract.MaxTextBytes { // One so long is refused later.
		return []ledger.Attachment{a}
	}
	rest, tables := table.FindInFile(whole)
	if tables == nil {
		return []ledger.Attachment{a}
	}
	if a.Data = []byte(rest); rest != "" {
		parts = append(parts, a)
	}
	for _, rows := range tables {
		parts = append(parts, ledger.Attachment{Rows: rows, Earlier: a.Earlier, From: a.From})
	}
	parts[0].Caveat = encoding.Remark()
	return parts
}
