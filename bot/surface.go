package bot

import (
	"context"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Source is a surface that people write from.
type Source interface {
	// Person looks someone up. Active is false for anyone who is not a full member.
	Person(ctx context.Context, id string) (core.Person, error)
	// Read turns a run's message into plain words. For a message in a shared
	// thread it also returns what was said there after the message since.
	Read(ctx context.Context, run *ledger.Run, since string) (Reading, error)
}

// Fetcher is a Source whose attachments must be downloaded. That is asked for once there is memory for them.
type Fetcher interface {
	// Fetch gives each attachment that has a Source its content, or a Problem. It fails only if trying again might help.
	Fetch(ctx context.Context, attachments []ledger.Attachment) error
}

// Rememberer is a Source whose Person may answer from a memory that is some minutes old.
type Rememberer interface {
	// PersonNow is Person without that memory.
	PersonNow(ctx context.Context, id string) (core.Person, error)
}

// Reading is a message with the surface's markup resolved, and its surroundings.
type Reading struct {
	Text     string
	Mentions []Mention
	Earlier  []Remark
	// About is the message that this one is about: one that it forwards or, in a thread, the first. It is outside text,
	// and has no tables. Without a Link there is none; without a Text it could not be had, or is chief's own.
	About Remark
	// Cut is set if there were more earlier messages, and Unreadable if they could not be had.
	Cut, Unreadable bool
	// Unopened says why threads that it links or forwards are not among the Earlier.
	Unopened []string
	// Copies say which messages the Earlier are, so that a deletion finds those who have read it.
	Copies []ledger.Copy
	// RoomName is what people call the channel.
	RoomName string
	// Attachments are as they were stored, or have a Source for a Fetcher.
	Attachments []ledger.Attachment
}

// Mention ties a name in a message to its id.
type Mention struct{ Name, ID string }

// MaxRemark is how many characters of an earlier message the model is shown.
const MaxRemark = 4000

// Remark is an earlier message of a thread, or of one that is linked or forwarded.
type Remark struct {
	Author, Text string
	ByPerson     bool
	// Link opens it, where the surface has links. Where names its channel, if that is not the one in hand.
	Link, Where string
	// From are those of the reading's Copies that it is, or is quoted in.
	From []ledger.Copy
}

// Sender is a surface that deliveries go out on.
type Sender interface {
	// Send makes a delivery appear, exactly once as far as the surface allows.
	// It continues from the parcel's Progress and, if the parcel is Unsure,
	// first finds out what the last attempt did. It should fail with a *Fault;
	// after any other error the outcome is taken to be unknown.
	Send(ctx context.Context, p *Parcel) error
}

// Reporter is a Sender that itself tells the owner of a delivery how it ended: well, or else with a failure.
type Reporter interface {
	Report(tx *storage.Tx, d *ledger.Delivery, failure string) error
}

// FaultKind is what can be done about a surface's failure.
type FaultKind int

// The kinds of fault.
const (
	Passing FaultKind = iota // it surely had no effect; try again
	Paced                    // nothing is wrong, but it must wait its turn
	Unknown                  // it may have had its effect; try again, with care
	Lasting                  // trying again will not help
)

// Fault is a surface's failure.
type Fault struct {
	Kind FaultKind
	// Reason is a sentence for a person.
	Reason string
	// Wait is the least time before the next attempt.
	Wait time.Duration
	// Limit, if a Paced fault has one, names what is limited. All work that meets it waits in line, and people take turns.
	Limit string
	// Cause is for the log.
	Cause error
}

func (f *Fault) Error() string {
	if f.Cause != nil {
		return f.Reason + " (" + f.Cause.Error() + ")"
	}
	return f.Reason
}

func (f *Fault) Unwrap() error { return f.Cause }
