package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/extract"
	"chief/tools/table"
	"chief/words"
)

// The limits on what comes with one message.
const (
	MaxFileSize = 25 << 20
	MaxFiles    = 10
	// Encoded, this is within what Gemini takes in one request.
	maxMediaPerMessage = 60 << 20
)

// The Problems of an attachment that surfaces find too.
const (
	FileTooLarge = "It is larger than 25 MB."
	MailDamaged  = "It is damaged, or past my limits for one mail."
)

// attached is an attachment as chief took it in. The exported fields are for the prompt.
type attached struct {
	ID, Name, Problem string
	// Shape describes a table. Text is the beginning of a text, which goes on at Next.
	Shape, Text string
	Next        int

	file  ledger.File
	from  []ledger.Copy
	media bool
	// caveats tell the person what was assumed in reading it. They may quote cells.
	caveats []string
}

// pastedTable is the name of the file that a table in a message becomes.
const pastedTable = "pasted table.csv"

// examine does the slow part of taking attachments in. The message's own come first, then those of the thread, newest first.
func examine(ctx context.Context, actor core.Actor, attachments []ledger.Attachment) ([]attached, error) {
	ownFirst(attachments)
	var all []attached
	media, tables := 0, 0
	for _, a := range attachments[:min(len(attachments), MaxFiles)] {
		if a.Rows != nil {
			a.Name, a.MIME, a.Data = pastedTable, "text/csv", table.FromRows(a.Rows)
		}
		a.Name = words.Line(cmp.Or(a.Name, "file"), 200)
		taken := examineOne(ctx, actor, a, table.SourceName(tables))
		if taken.media {
			if media += len(a.Data); media > maxMediaPerMessage {
				taken.Problem = fmt.Sprintf("The images, PDFs and audio can total at most %d MB in one message.", maxMediaPerMessage>>20)
			}
		}
		if taken.Shape != "" {
			tables++
		}
		if !a.Earlier || taken.Problem == "" { // One that nobody asked about is not worth a complaint.
			all = append(all, taken)
		}
	}
	return append(all, surplus(attachments)...), ctx.Err()
}

// surplus is the one complaint about all of a message's own attachments beyond MaxFiles, if there are any.
func surplus(attachments []ledger.Attachment) []attached {
	unread := slices.DeleteFunc(slices.Clone(attachments[min(len(attachments), MaxFiles):]), func(a ledger.Attachment) bool { return a.Earlier })
	if len(unread) == 0 {
		return nil
	}
	name := words.Number(len(unread)) + " of the files and tables"
	if len(unread) == 1 {
		name = words.Line(cmp.Or(unread[0].Name, "the last table"), 200)
	}
	return []attached{{Name: name, Problem: fmt.Sprintf("I read at most %d files and tables with one message.", MaxFiles)}}
}

func examineOne(ctx context.Context, actor core.Actor, a ledger.Attachment, source string) attached {
	taken := attached{Name: a.Name, Problem: a.Problem, from: a.From, file: ledger.NewFile(actor, ledger.Upload, a.Name, a.MIME, a.Data)}
	var err error
	switch media := mediaType(a); {
	case a.Problem != "":
	case len(a.Data) > MaxFileSize:
		taken.Problem = FileTooLarge
	case len(a.Data) == 0:
		taken.Problem = "It is empty."
	case table.IsTable(a.Name, a.MIME):
		taken.Shape, taken.caveats, err = tools.DescribeTable(ctx, &taken.file, source)
	case media != "":
		taken.media, taken.file.MIME = true, media
		if media == gifType {
			taken.caveats, err = checkGIF(a.Data)
		}
	case extract.Reads(a.Name):
		err = taken.read(ctx, a.Name)
	case strings.HasPrefix(a.MIME, "text/") || slices.Contains(textTypes, a.MIME):
		err = taken.read(ctx, ".txt")
	default:
		taken.Problem = "I can read images, PDFs, audio, text, DOCX, PPTX, EML, CSV, TSV and XLSX, and it is none of those."
	}
	if err != nil {
		taken.Problem = words.Sentence(err.Error())
	}
	if a.Caveat != "" {
		taken.caveats = append(taken.caveats, a.Caveat)
	}
	taken.Text, taken.Next = tools.WindowOf(taken.file.Markdown, 0)
	return taken
}

// read takes the file's text, as the kind that name says.
func (a *attached) read(ctx context.Context, name string) error {
	content, err := extract.Read(ctx, name, a.file.Data)
	a.file.Markdown, a.caveats = content.Text, content.Remarks
	return err
}

const gifType = "image/gif"

func checkGIF(data []byte) (caveats []string, err error) {
	_, moves, err := extract.Still(data)
	if moves {
		caveats = []string{"Only its first frame was read."}
	}
	return caveats, err
}

// complaint is the one sentence about an attachment that has a Problem.
func (a *attached) complaint() string {
	reason := a.Problem
	if first, _, _ := strings.Cut(reason, " "); first == "It" || first == "Its" || first == "The" { // A name keeps its capital.
		reason = strings.ToLower(first) + reason[len(first):]
	}
	return "I could not read " + a.Name + ": " + reason
}

var textTypes = []string{"application/json", "application/xml", "application/yaml", "application/x-yaml", "application/javascript", "application/sql"}

// mediaTypes are the files that a model reads as they are.
var mediaTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp", ".heic": "image/heic", ".heif": "image/heif",
	".wav": "audio/wav", ".mp3": "audio/mp3", ".aiff": "audio/aiff", ".aac": "audio/aac", ".ogg": "audio/ogg", ".flac": "audio/flac",
	".m4a": "audio/mp4", ".pdf": "application/pdf", ".gif": gifType,
}

func mediaType(a ledger.Attachment) string {
	for _, known := range mediaTypes {
		if a.MIME == known {
			return known
		}
	}
	if known := mediaTypes[strings.ToLower(path.Ext(a.Name))]; known != "" || !strings.HasPrefix(a.MIME, "audio/") {
		return known
	}
	return a.MIME // Slack records clips in whatever the browser has.
}

// store keeps the attachments that could be read, and tells the person about the rest.
func store(tx *storage.Tx, actor core.Actor, attachments []attached) error {
	for i := range attachments {
		a := &attachments[i]
		var err error
		if a.Problem != "" {
			err = ledger.Receipt(tx, actor, ledger.Card{Face: core.Face{Remarks: []string{a.complaint()}}})
		} else {
			// The id of a try that was rolled back is not kept.
			a.file.ID = ""
			err = errors.Join(ledger.AddFile(tx, &a.file), ledger.Expose(tx, actor.Person.ID)) // Its name is shown to later runs.
		}
		if err == nil && a.Problem == "" {
			err = a.showCaveats(tx, actor)
		}
		if err != nil {
			return err
		}
		a.ID = a.file.ID
	}
	return nil
}

func (a *attached) showCaveats(tx *storage.Tx, actor core.Actor) error {
	if a.caveats == nil {
		return nil
	}
	return ledger.Receipt(tx, actor, ledger.Card{Face: core.Face{Remarks: []string{a.Name + ": " + strings.Join(a.caveats, " ")}}})
}

// mediaParts stand for the files that the model reads directly.
func mediaParts(attachments []attached) []agent.Part {
	var parts []agent.Part
	for _, a := range attachments {
		if a.media && a.Problem == "" {
			parts = append(parts, agent.Part{File: &agent.File{ID: a.ID, MIME: a.file.MIME}})
		}
	}
	return parts
}
