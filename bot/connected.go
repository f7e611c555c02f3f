package bot

import (
	"context"
	"encoding/json"
	"errors"

	"chief/storage"
	"chief/tools/mcp"
	"chief/words"
)

// maxToolAnswer is how much of a connected tool's answer its owner is shown.
const maxToolAnswer = 2500

// ToolCaller is the Sender of approved calls to connected tools.
type ToolCaller struct{ Servers *mcp.Servers }

// Send makes a call at most once. A tool cannot be asked what it did, so the call is marked as started first.
func (c ToolCaller) Send(ctx context.Context, p *Parcel) error {
	if p.Progress.Started {
		return &Fault{Kind: Lasting, Reason: "chief stopped while the call was under way."}
	}
	answer, err := c.Servers.Call(ctx, p.Owner, p.Place.Channel, json.RawMessage(p.Body.Note), func() error {
		p.Progress.Started = true
		return p.Save()
	})
	failure, ok := errors.AsType[*mcp.Error](err)
	if !ok {
		p.Progress.Started, p.Progress.Answer = err == nil, words.Cut(answer, maxToolAnswer)
		return err
	}
	p.Progress.Started = failure.Outcome == mcp.Unknown
	fault := &Fault{Kind: Lasting, Reason: words.Sentence(words.Cut(failure.Reason, maxToolAnswer))}
	if failure.Outcome == mcp.NotSent && p.Faults < maxToolFaults {
		fault.Kind = Passing
	}
	return fault
}

// maxToolFaults is how often a server that is down is tried again, which takes about five minutes.
const maxToolFaults = 10

// reportCall tells the owner of a call what came of it: where they asked, or else at home.
func reportCall(tx *storage.Tx, d *storage.Delivery, failure string) error {
	note := words.Lines(d.Body.Title+" is done.", d.Progress.Answer)
	switch {
	case failure != "" && d.Progress.Started:
		note = "I do not know whether " + d.Body.Title + " did its work. " + failure + " I have not called it again, so please check."
	case failure != "":
		note = d.Body.Title + " failed. " + failure
	}
	body := storage.Body{Title: "The outcome of " + d.Body.Title, Note: note, Quoted: true}
	run, err := tx.Run(d.RunID)
	if err != nil {
		return err
	} else if run.Kind != storage.MessageRun {
		return tx.Tell(d.Owner, body)
	}
	return tx.Deliver(&storage.Delivery{Purpose: storage.Notice, Owner: d.Owner, Place: run.Place, Body: body})
}
