package inbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chief/accounts"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/rest"
	"chief/words"
)

var drafting = core.Act{What: "a draft", Denial: "**No draft was saved.**"}

// A reply is a draft to be saved.
type reply struct {
	original mail
	to, cc   []string
	text     string
}

var replyPrefix = regexp.MustCompile(`(?i)^(re:\s*)+`)

func (r reply) subject() string { return "Re: " + replyPrefix.ReplaceAllString(r.original.Subject, "") }

// replyTo addresses a reply as a mail program would. One to the person's own mail goes to those whom that went to.
func replyTo(original mail, own string, all bool) reply {
	r := reply{original: original, to: []string{cmp.Or(original.ReplyTo, original.From.Address)}}
	others := slices.DeleteFunc(slices.Clone(original.To), func(address string) bool {
		return strings.EqualFold(address, own) || strings.EqualFold(address, r.to[0])
	})
	if original.isFrom(own) && len(others) > 0 {
		r.to, others = others[:1], others[1:]
	}
	if all {
		r.cc = others
	}
	return r
}

func draft(ctx context.Context, s *tools.Session, box mailbox, original mail, in input) (tools.Commit, error) {
	filled, _, err := s.Fill(s.Store.Read(ctx), in.Text)
	r := replyTo(original, cmp.Or(box.Address, s.Actor.Person.Email), in.ReplyAll)
	switch r.text = strings.TrimSpace(filled.Markdown); {
	case err != nil:
		return nil, err
	case r.text == "":
		return nil, core.Refusal("Give the reply's text.")
	case r.to[0] == "":
		return nil, core.Refusal("That mail names no sender to reply to.")
	case box.Kind == accounts.Google && !box.Allows("gmail.compose"):
		return nil, core.Refusal("This mailbox was connected without leave to save drafts. The person can allow that with /chief connect google.")
	}
	// The intent is stored first, so that an attempt after a crash knows to look for its draft.
	key := fmt.Sprintf("draft:%s:%d:%x", s.Run.Person, s.Run.ID, sha256.Sum256(fmt.Append(nil, original.id, r.cc, r.text)))
	var first bool
	if err := s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) (err error) {
		first, err = tx.Once(key)
		return cmp.Or(err, ledger.CheckStop(tx, s.Run))
	}); err != nil {
		return nil, err
	}
	title, status := "Draft saved, not sent", "It is in its thread in your "+box.Label+", for you to send."
	out := struct {
		Status string `json:"status"`
		Link   string `json:"thread_link,omitempty"`
	}{"saved as a draft, for the person to send", original.link}
	if err := box.saveOnce(ctx, r, first); rest.Passing(err) && ctx.Err() == nil {
		title, status = "I do not know whether the draft was saved", words.Sentence(err.Error())+" Look in your "+box.Label+"."
		out.Status = "it may or may not be saved: " + err.Error() + ". The same call again makes no second draft"
	} else if err != nil {
		return nil, tools.Refuse(ctx, err)
	}
	recipients := strings.Join(slices.Concat(r.to, r.cc), ", ")
	receipt := ledger.Card{Subject: key, Face: core.Face{
		Title: title, Status: status, Lines: []string{"To: " + recipients, "Subject: " + words.Line(r.subject(), maxLine)},
	}}
	// The draft is there even if the run is now stopped or interrupted, so its receipt does not wait for the result.
	err = s.Store.WriteIn(context.WithoutCancel(ctx), s.Run.Scope(), func(tx *storage.Tx) error {
		return cmp.Or(ledger.DropReceipt(tx, s.Run.ID, key), ledger.Receipt(tx, s.Actor, receipt))
	})
	return tools.Output(tools.With(out, core.Effect{Links: []string{original.link}})), err
}

// saveOnce looks among the thread's drafts before any attempt but the very first.
func (b mailbox) saveOnce(ctx context.Context, r reply, first bool) (blind error) {
	err := rest.Retry(ctx, func() error {
		if !first {
			var saved bool
			if saved, blind = b.hasDraft(ctx, r); saved || blind != nil {
				return nil //nolint:nilerr // Its own calls have been repeated already, so it is reported below.
			}
		}
		first = false
		return b.draft(ctx, r)
	})
	return cmp.Or(blind, err)
}

func (b mailbox) hasDraft(ctx context.Context, r reply) (bool, error) {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	ids, err := b.drafts(ctx, r.original.thread)
	for _, id := range ids {
		saved, getErr := b.get(ctx, id, whole)
		if strings.HasPrefix(squeezed(saved.body()), squeezed(r.text)) { // A provider may add a quotation.
			return true, nil
		} else if !rest.Missing(getErr) {
			err = cmp.Or(err, getErr)
		}
	}
	return false, err
}
