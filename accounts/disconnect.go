package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools/tokens"
	"chief/words"
)

// A revocation is a run of its own, so that it outlasts a provider's outage and a restart.
const revokeRun ledger.RunKind = "revoke"

// revokeSort begins the id of what is stashed for that run.
const revokeSort = "r"

// disconnect forgets the person's accounts that a name stands for: an id, a kind, a use, an address, or several of these.
func (k *Keeper) disconnect(tx *storage.Tx, person, name string) (string, error) {
	theirs, err := k.rows(tx.Reader, `owner = $1`, person)
	named := slices.DeleteFunc(slices.Clone(theirs), func(a row) bool { return !a.answersTo(name) })
	switch {
	case err != nil:
		return "", err
	case len(named) == 0:
		return "", core.Refusal("That was not found among your accounts. /chief accounts lists them.")
	case slices.ContainsFunc(named[1:], func(a row) bool { return !a.sameLogin(named[0]) }):
		return "", core.Refusal("Several of your accounts go by that name: give an id from /chief accounts.")
	case named[0].Kind == Google: // Revoking either use ends both.
		first := named[0]
		named = slices.DeleteFunc(theirs, func(a row) bool { return !a.sameLogin(first) })
	}
	var lines []string
	for _, a := range named {
		lines, err = append(lines, "Disconnected: "+a.Label+"."), cmp.Or(err, k.forget(tx, a))
	}
	return words.Lines(append(lines, k.leftToDo(named[0]))...), err
}

func (a row) answersTo(name string) bool {
	known, given := wordsOf(a.ID+" "+a.Kind+" "+a.Label), wordsOf(name)
	unknown := func(word string) bool { return !slices.Contains(known, word) }
	fits := func(words []string) bool { return len(words) > 0 && !slices.ContainsFunc(words, unknown) }
	return fits(given) || fits(translate(given))
}

func (a row) sameLogin(b row) bool {
	return a.ID == b.ID || a.Kind == b.Kind && a.Name == b.Name && a.Use != b.Use
}

// leftToDo is for where chief has no way to revoke.
func (k *Keeper) leftToDo(a row) string {
	switch kind := k.kind(a.Kind); {
	case a.Kind == CalDAV:
		return "I have forgotten the password. If you made it just for me, you can delete it."
	case a.Kind == Feed:
		return "I have forgotten its address."
	case a.Kind == Microsoft || !a.Works && !a.Revoked || a.credentials.Found != nil && a.credentials.Found.RevokeURL == "":
		return "I have forgotten its tokens, and cannot revoke them. " + kind.byHand()
	}
	return ""
}

func (kind Kind) byHand() string {
	return "You can withdraw the permission at " + cmp.Or(kind.Permissions, kind.Title) + "."
}

func (k *Keeper) forget(tx *storage.Tx, a row) error {
	if err := cmp.Or(k.changed(tx, a.Account, false), ledger.Settle(tx, subject+a.ID, "Disconnected."),
		tx.Exec(`DELETE FROM accounts WHERE id = $1`, a.ID)); err != nil || !a.revocable() {
		return err
	}
	s := newStash(revokeSort, a.Owner)
	_, err := ledger.AddRun(tx, &ledger.Run{Key: "revoke:" + s.id, Kind: revokeRun, Person: a.Owner, Ticket: queue.Ticket{Lane: "revoke:" + a.Owner}, Input: ledger.Input{Ref: s.id}})
	return cmp.Or(err, k.put(tx, s, grant{a.Account, a.credentials}, 24*time.Hour))
}

func (a row) revocable() bool { return a.Works && a.credentials.Access != "" && a.Kind != Microsoft }

// leave disconnects everything of a person who may no longer use chief.
func (k *Keeper) leave(tx *storage.Tx, _, person core.Person) error {
	if person.Active {
		return nil
	}
	theirs, err := k.rows(tx.Reader, `owner = $1`, person.ID)
	for _, a := range theirs {
		err = cmp.Or(err, k.forget(tx, a))
	}
	return err
}

func (k *Keeper) workRevocation(ctx context.Context, _ *bot.Bot, run *ledger.Run, _ core.Person) error {
	var g grant
	r, s := k.store.Read(ctx), stash{run.Input.Ref, run.Person}
	err := k.peek(r, revokeSort, s, &g)
	if errors.Is(err, storage.ErrNotFound) {
		return core.Refusal("its token is gone")
	}
	// A revocation would also end a grant that they have given since.
	back, backErr := r.Exists(`accounts WHERE owner = $1 AND kind = $2 AND name = $3`, run.Person, g.Account.Kind, g.Account.Name)
	if err = cmp.Or(err, backErr); err == nil && !back {
		err = k.revoke(ctx, g)
	}
	if err != nil {
		return err
	}
	return k.store.WriteIn(ctx, run.Scope(), func(tx *storage.Tx) error { return cmp.Or(s.drop(tx), ledger.EndRun(tx, run, queue.Done, "")) })
}

func (k *Keeper) failRevocation(tx *storage.Tx, run *ledger.Run, trouble bot.Trouble) error {
	var g grant
	s := stash{run.Input.Ref, run.Person}
	known := k.peek(tx.Reader, revokeSort, s, &g) == nil
	person, err := ledger.GetPerson(tx.Reader, run.Person)
	if err = cmp.Or(err, s.drop(tx), ledger.EndRun(tx, run, queue.Failed, trouble.Reason)); err != nil || !known || !person.Active {
		return err
	}
	return ledger.Tell(tx, run.Person, ledger.Body{Plain: "I have forgotten your " + g.Account.Label + ", but could not revoke its tokens. " + k.kind(g.Account.Kind).byHand()})
}

// revoke follows RFC 7009. A token that the server does not know is as good as revoked.
func (k *Keeper) revoke(ctx context.Context, g grant) error {
	app, err := k.app(k.kind(g.Account.Kind), g.Credentials.Found)
	if err != nil || app.RevokeURL == "" {
		return err
	}
	form := url.Values{"token": {cmp.Or(g.Credentials.Refresh, g.Credentials.Access)}, "client_id": {app.ClientID}}
	if app.ClientSecret != "" && !app.basic {
		form.Set("client_secret", app.ClientSecret.Reveal())
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, app.RevokeURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	if req.Header.Set("Content-Type", "application/x-www-form-urlencoded"); app.basic {
		req.SetBasicAuth(url.QueryEscape(app.ClientID), url.QueryEscape(app.ClientSecret.Reveal()))
	}
	resp, err := tokens.Client(app.via).Do(req)
	if err != nil {
		return &bot.Fault{Reason: "The provider cannot be reached.", Cause: err}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusBadRequest {
		return &bot.Fault{Reason: fmt.Sprintf("The provider did not revoke it (HTTP %d).", resp.StatusCode)}
	}
	return nil
}

// Erase revokes a person's grants once erase has removed their rows. It returns a sentence for each that it could not.
func (k *Keeper) Erase(ctx context.Context, person string, erase func() error) (left []string, err error) {
	theirs, err := k.rows(k.store.Read(ctx), `owner = $1`, person)
	if err := cmp.Or(k.store.Current(ctx), err); err != nil {
		return nil, err
	} else if err := erase(); err != nil {
		return nil, err
	}
	for _, a := range theirs {
		if a.revocable() && k.revoke(ctx, grant{a.Account, a.credentials}) != nil {
			left = append(left, "The tokens of their "+a.Label+" are forgotten, but could not be revoked.")
		}
	}
	return left, nil
}
