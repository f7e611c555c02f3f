package extract

import (
	"context"
	"errors"

	"chief/tools/letter"
)

var errMailDamaged = errors.New("the file is damaged or is not a mail")

// readMail reads a saved mail's text and tables.
func readMail(ctx context.Context, from source) (Content, error) {
	return within(ctx, htmlNeed(from.data), errMailDamaged, func(context.Context) (Content, error) {
		mail, err := letter.Open(from.data)
		if err != nil {
			return Content{}, err
		}
		text, unread := mail.Quoted, omissions{}
		if mail.Damaged {
			unread["damaged part"]++
		}
		for _, file := range mail.Attachments {
			if table, err := readPlain(ctx, source{data: file.Data}); file.MIME == "text/csv" && err == nil && len(text)+len(table.Text) <= MaxTextBytes {
				text += "\n\n## " + file.Name + "\n\n" + table.Text
			} else {
				unread["attachment"]++
			}
		}
		return Content{Text: text, Remarks: unread.remarks()}.withRemarksOnTop(), nil
	})
}
