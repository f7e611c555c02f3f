package bot

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"chief/storage/ledger"
	"chief/tools/extract"
	"chief/tools/table"
	"chief/words"
)

// liftTables takes the tables that were pasted as text out of a reading, and
// makes attachments of them, so that their cells do not reach the model either.
func liftTables(reading *Reading) {
	lift := func(text *string, earlier bool) {
		rest, tables := table.FindInText(*text)
		for _, rows := range tables {
			*text = rest
			reading.Attachments = append(reading.Attachments, ledger.Attachment{Rows: rows, Earlier: earlier})
		}
	}
	lift(&reading.Text, false)
	for i := range slices.Backward(reading.Earlier) {
		lift(&reading.Earlier[i].Text, true)
		reading.Earlier[i].Text = words.Cut(reading.Earlier[i].Text, MaxRemark) // Only now, or a table would lose rows.
	}
}

// liftTextFiles does the same for plain text files. A spreadsheet saved as text is one, and so is a long paste.
func liftTextFiles(ctx context.Context, attachments []ledger.Attachment) []ledger.Attachment {
	var all []ledger.Attachment
	for _, a := range attachments {
		var tables [][][]string
		if ext := strings.ToLower(path.Ext(a.Name)); ext == ".txt" || ext == "" && a.MIME == "text/plain" {
			text, _ := extract.Text(ctx, ".txt", a.Data) // What is wrong with it is found again later.
			if text, tables = table.FindInText(text); len(tables) > 0 {
				a.Data = []byte(text)
			}
		}
		if len(tables) == 0 || len(bytes.TrimSpace(a.Data)) > 0 {
			all = append(all, a)
		}
		for _, rows := range tables {
			all = append(all, ledger.Attachment{Rows: rows, Earlier: a.Earlier})
		}
	}
	return all
}
