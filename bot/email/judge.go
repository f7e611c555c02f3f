package email

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// replyLife is how long after chief's mail a reply to it needs no click.
const replyLife = 30 * 24 * time.Hour

// verdict is what a mail may start, and for whom. Without an act it starts nothing.
type verdict struct {
	act    func(*storage.Tx, request) error
	owner  core.Person
	thread string
	// unproven mail shares one allowance, so that a forger cannot use up a real sender's.
	unproven bool
}

// take acts on a new mail that a person wrote.
func (in inbox) take(ctx context.Context, a arrival) error {
	v, err := in.judge(ctx, a)
	switch {
	case err != nil:
		return err
	case v.act == nil && !a.Verified:
		return in.ignore("the provider does not vouch for its sender; see IMAP_AUTH_SERVER")
	case v.act == nil || !v.owner.Active:
		return in.ignore("it is not from or for a member")
	}
	a.Subject, a.Text, a.Quoted = in.bot.Conceal(a.Subject), in.bot.Conceal(a.Text), in.bot.Conceal(a.Quoted) // A held letter is stored before it is a run.
	req := request{bot: in.bot, arrival: a, owner: v.owner, record: storedLetter{Key: a.key(), Owner: v.owner.ID, Thread: v.thread}}
	if !v.unproven {
		req.record.Sender = storage.IndexKey(strings.ToLower(a.From.Address))
	}
	return in.store.WriteIn(ctx, storage.Scope{v.owner.ID}, func(tx *storage.Tx) error {
		if seen, err := hasLetter(tx.Reader, req.record.Key); err != nil || seen {
			return err // Another replica had not yet noticed the end of its turn.
		}
		if dropped, err := dropIfCapped(tx, req); err != nil || dropped {
			return err
		}
		return v.act(tx, req)
	})
}

// judge decides what a mail may start. A From line proves nothing, and a token alone may have been forwarded.
func (in inbox) judge(ctx context.Context, a arrival) (verdict, error) {
	if a.sent.Token == "" {
		return in.judgeFresh(ctx, a)
	}
	owner, err := ledger.GetPerson(in.store.Read(ctx), a.sent.Owner)
	if errors.Is(err, storage.ErrNotFound) {
		return in.judgeFresh(ctx, a)
	} else if err != nil {
		return verdict{}, err
	}
	writtenTo, fromOwner := among(a.sent.Outline.Recipients, a.From.Address), strings.EqualFold(a.From.Address, owner.Email)
	// A signed mail that the owner wrote to someone else can be sent on to chief, and stays signed.
	toChief := slices.ContainsFunc(a.To, func(to string) bool { return among(in.addresses, to) })
	switch {
	case !a.Verified || !writtenTo:
	case a.sent.Thread == "" && !fromOwner:
		return verdict{act: passOn, owner: owner, thread: a.sent.Token}, nil
	case a.sent.Thread == "" || !fromOwner: // Others know that token, or the address is no longer the owner's.
	case a.Forwarded || !toChief || in.store.Now().Sub(a.sent.CreatedAt) > replyLife:
		owner, err := in.authorise(ctx, owner.Surface, owner.ID, a.From.Address)
		return verdict{act: hold, owner: owner, thread: a.sent.Thread}, err
	default:
		return verdict{act: answer, owner: owner, thread: a.sent.Thread}, nil
	}
	if v, err := in.judgeFresh(ctx, a); err != nil || v.act != nil {
		return v, err
	}
	return verdict{act: showUnproven, owner: owner, thread: cmp.Or(a.sent.Thread, a.sent.Token), unproven: true}, nil
}

// judgeFresh lets a member start a thread of their own, with a click.
func (in inbox) judgeFresh(ctx context.Context, a arrival) (verdict, error) {
	if !a.Verified {
		return verdict{}, nil
	}
	member, err := in.member(ctx, a.From.Address)
	if err != nil || !member.Active {
		return verdict{}, err
	}
	return verdict{act: hold, owner: member, thread: rand.Text()}, nil
}

// caps end a loop with a program whose mail bears no mark of one.
var caps = []struct {
	mails     int
	period    time.Duration
	perThread bool
	scope     string
}{
	{50, 24 * time.Hour, false, "in a day"},
	{30, 24 * time.Hour, true, "in one thread in a day"},
	{10, time.Hour, true, "in one thread in an hour"},
}

// dropIfCapped drops a mail that is past a cap. The owner hears of it at their home, once in the cap's period.
func dropIfCapped(tx *storage.Tx, req request) (dropped bool, err error) {
	letter := req.record
	for _, limit := range caps {
		thread := ""
		if limit.perThread {
			thread = letter.Thread
		}
		count, err := storage.One[int](tx.Reader, `SELECT count(*) FROM letters WHERE sender = $1 AND created_at > $2 AND owner = $3
			AND ($4 = '' OR thread = $4) AND fate <> 'dropped'`, letter.Sender, tx.Now.Add(-limit.period), letter.Owner, thread)
		if err != nil {
			return false, err
		} else if count < limit.mails {
			continue
		}
		letter.Fate = letterDropped
		if err := saveLetter(tx, letter); err != nil {
			return false, err
		}
		occasion := fmt.Appendln(nil, letter.Owner, letter.Sender, thread, limit.scope, tx.Now.Truncate(limit.period).Unix())
		if first, err := tx.Once("capped:" + digest(occasion)); err != nil || !first {
			return true, err
		}
		return true, ledger.Tell(tx, letter.Owner, ledger.Body{Plain: fmt.Sprintf(
			"I have had %s from %s %s, which is my limit, in case a program is answering me. Further ones are dropped until that time has passed. You can still write to me here.",
			words.Count(count, "mail"), cmp.Or(letter.Sender, "unverified senders"), limit.scope)})
	}
	return false, nil
}
