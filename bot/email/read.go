package email

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/bot"
	"chief/bot/email/imap"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/letter"
	"chief/words"
)

// How many characters of quoted text are kept. A reply mostly quotes what the conversation already has.
const (
	maxForwarded = bot.MaxMessage
	maxQuoted    = 8000
	maxSubject   = 300
)

// Person implements bot.Source. A mailbox vouches for nobody: each person has a surface of their own.
func (s *Surface) Person(_ context.Context, id string) (core.Person, error) {
	return core.Person{ID: id, Surface: core.Mail}, nil
}

// Read implements bot.Source. All but the person's new words is material: a forwarded mail brings its subject too.
func (s *Surface) Read(ctx context.Context, run *ledger.Run, _ string) (bot.Reading, error) {
	stored, err := getLetter(s.store.Read(ctx), run.Key)
	reading := bot.Reading{Text: run.Input.Text, Attachments: slices.Clone(run.Input.Attachments)}
	for _, remark := range []bot.Remark{{Author: "Subject of the mail", Text: stored.Heading.Subject}, {Author: "Quoted in the mail", Text: stored.Quoted}} {
		if remark.Text != "" {
			reading.Earlier = append(reading.Earlier, remark)
		}
	}
	return reading, err
}

// prepare returns the input of the mail's run, and completes its record.
func (req *request) prepare(r storage.Reader) (ledger.Input, error) {
	req.record.Heading = heading{Subject: words.Line(req.Subject, maxSubject), MessageID: req.MessageID, References: req.Thread}
	var cells bool
	var charts []string
	if req.sent.Thread != "" {
		outlines, err := storage.Many[outline](r, `SELECT outline FROM sent_mails WHERE thread = $1`, req.sent.Thread)
		if err != nil {
			return ledger.Input{}, err
		}
		for _, sent := range outlines {
			cells, charts = cells || sent.Cells, append(charts, sent.Charts...)
		}
	}
	reply := req.sent.Thread == req.record.Thread && !req.Forwarded
	switch {
	case cells && reply: // It would bring back the cells that were kept from the model.
	case reply:
		req.record.Quoted = words.Cut(req.Quoted, maxQuoted)
	default:
		req.record.Quoted = words.Cut(req.Quoted, maxForwarded)
	}
	own, pasted := letter.CutPasted(req.Text, req.owner.Name)
	req.record.Quoted = words.Cut(words.Paragraphs(pasted, req.record.Quoted), maxForwarded)
	return ledger.Input{Text: req.ownWords(own), Ref: req.record.Key, Attachments: req.files(reply, charts)}, nil
}

var paragraphBreak = regexp.MustCompile(`\n\s*\n`)

// ownWords is what the person asks. Code reads commands and reminders, and must not take a greeting for part of one.
func (req *request) ownWords(text string) string {
	text = withoutSignOff(text, req.owner.Name)
	if text == "" && len(req.Thread) == 0 && !req.Forwarded {
		text = req.Subject
	}
	if bot.IsCommand(text) {
		text = paragraphBreak.Split(text, 2)[0]
	}
	return text
}

var signOff = regexp.MustCompile(`(?i)\n\n(?:(?:(?:many )?thanks|thank you|cheers|(?:all the )?best|(?:best |kind )?(?:regards|wishes))[,.!]?\s+|- ?)?([^\n]+)$`)

// withoutSignOff drops a last paragraph that is only the writer's name, with or without a greeting.
func withoutSignOff(text, name string) string {
	first, _, _ := strings.Cut(name, " ")
	if match := signOff.FindStringSubmatch(text); match != nil && (strings.EqualFold(match[1], name) || strings.EqualFold(match[1], first)) {
		return strings.TrimSuffix(text, match[0])
	}
	return text
}

// files are the mail's attachments, less the tables and charts of chief's own that a reply brings back.
func (req *request) files(reply bool, charts []string) []ledger.Attachment {
	var files []ledger.Attachment
	for _, file := range req.Attachments {
		if file.Quoted && reply || slices.Contains(charts, digest(file.Data)) {
			continue
		}
		files = append(files, ledger.Attachment{Name: file.Name, MIME: file.MIME, Size: len(file.Data), Data: file.Data, Earlier: file.Quoted})
	}
	if req.Damaged {
		files = append(files, ledger.Attachment{Name: "a part of the mail", Problem: bot.MailDamaged})
	}
	return files
}

// refusal says why a mail cannot start a run, or is empty.
func (req *request) refusal(input ledger.Input) string {
	switch {
	case req.tooLarge:
		return fmt.Sprintf("I read mails of at most %d MB, and this one is larger. Send less at a time.", imap.MaxBytes/1_000_000)
	case utf8.RuneCountInString(input.Text) > bot.MaxMessage:
		return "A message can have at most " + words.Number(bot.MaxMessage) + " characters. Attach the text as a file instead."
	case asksToSignIn(input.Text):
		return "I never mail a sign-in link: whoever reads it could approve things in your name. Use /chief web in Slack, or chief token where chief runs."
	}
	return ""
}

// asksToSignIn reports whether a message is the command that answers with a sign-in link.
func asksToSignIn(text string) bool {
	name, _ := bot.SplitCommand(text)
	return bot.IsCommand(text) && name == "web"
}
