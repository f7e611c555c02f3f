package accounts

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/tools/calendar"
	"chief/tools/calendar/caldav"
	"chief/tools/calendar/ics"
	"chief/tools/rest"
)

// Entry is what a person types to connect an account.
type Entry struct {
	Kind     string `json:"kind" enum:"caldav,ics,sign-in" doc:"With sign-in, the address is the one at which a sign-in ended."`
	Address  string `json:"address" maxLength:"8000"`
	Username string `json:"username,omitempty" maxLength:"300"`
	Password string `json:"password,omitempty" maxLength:"1000"`
}

// pasted is the Kind of an Entry that ends a sign-in.
const pasted = "sign-in"

var webcal = regexp.MustCompile(`(?i)^webcals?://`)

func (e Entry) url() (*url.URL, error) {
	address := webcal.ReplaceAllString(strings.Trim(e.Address, "<>\"' \n"), "https://")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, core.Refusal("That is not a web address. It should begin with https:// or webcal://.")
	} else if e.Kind == CalDAV && (u.User != nil || u.RawQuery != "") {
		return nil, core.Refusal("Give the server's plain address, with no login in it and nothing after a question mark.")
	}
	return u, nil
}

// check finds what is wrong with an entry without the network.
func (k *Keeper) check(r storage.Reader, person string, e Entry) (err error) {
	if k.sealer == nil {
		return errOff
	} else if e.Kind != pasted {
		_, err = e.url()
	} else if answer, unreadable := answerIn(e.Address); unreadable != nil {
		err = unreadable
	} else {
		_, err = k.pending(r, person, answer)
	}
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		return core.FieldRefusal{Field: "address", Refusal: refusal}
	}
	return err
}

// prove returns the account that an entry leads to, once it has been tried.
func (k *Keeper) prove(ctx context.Context, person core.Person, e Entry) (row, error) {
	if err := k.check(k.store.Read(ctx), person.ID, e); err != nil {
		return row{}, err
	} else if e.Kind == pasted {
		answer, _ := answerIn(e.Address) // It has been checked.
		return k.finish(ctx, person, answer)
	}
	u, _ := e.url()
	a := row{Account: Account{Owner: person.ID, Kind: e.Kind, Use: Calendar, Name: u.Hostname(), Address: person.Email}, credentials: credentials{URL: u.String()}}
	if e.Kind == CalDAV {
		if u.Scheme == "http" && !k.listed(ctx, u.Hostname()) {
			return a, core.Refusal("Nothing was connected: use https://. I send a password unencrypted only to a server that is listed in CHIEF_FETCH_ALLOW.")
		}
		a.Name, a.credentials.Username, a.credentials.Password = e.Username+" at "+a.Name, e.Username, e.Password
		if strings.Contains(e.Username, "@") {
			a.Address = e.Username
		}
	}
	k.describe(&a)
	return a, k.try(ctx, a)
}

func (k *Keeper) listed(ctx context.Context, host string) bool {
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // A host that is not found is not listed.
	return slices.ContainsFunc(addresses, func(address netip.Addr) bool {
		return slices.ContainsFunc(k.options.Allow, func(p netip.Prefix) bool { return p.Contains(address.Unmap()) })
	})
}

// trialClient is Client for an account that is not stored yet.
func (k *Keeper) trialClient(a row) *http.Client {
	return &http.Client{Timeout: requestTimeout, Transport: transport(func(r *http.Request) (*http.Response, error) {
		resp, err := k.send(r, a)
		if err == nil && a.refusedBy(resp) {
			resp.Body.Close()
			return nil, core.Refusal(cmp.Or(refusals[a.Kind], "the provider does not let me in"))
		}
		return resp, err
	})}
}

// try lets a passing fault of Google or Microsoft go by: they have only just given the tokens.
func (k *Keeper) try(ctx context.Context, a row) error {
	if err := k.probe(ctx, k.trialClient(a), a.Account); err != nil && !rest.Passing(err) {
		return core.Refusef("Nothing was connected: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return nil
}

// Try finds out whether an account works now.
func (k *Keeper) Try(ctx context.Context, a Account) error { return k.probe(ctx, k.Client(a), a) }

// probe reads a little of an account, as a feature would.
func (k *Keeper) probe(ctx context.Context, client *http.Client, a Account) (err error) {
	kind := k.kind(a.Kind)
	switch offer, _ := kind.offer(a.Use); {
	case a.Kind == CalDAV:
		// Looking for no event lists the calendars, and one that is damaged does not keep the others out.
		if _, err = caldav.New(client, a.Location, a.Address).Event(ctx, "", time.UTC); errors.Is(err, calendar.ErrGone) {
			err = nil
		}
	case a.Kind == Feed:
		_, err = ics.NewFeed(client, a.Location, a.Address).Events(ctx, calendar.Span{}, time.UTC) // Nor does a damaged event.
	case kind.Remote != nil:
		err = kind.Remote.Try(ctx, client.Transport)
	case a.Use == Service:
		err = errors.New("its server is no longer configured")
	default:
		err = get(ctx, client, a, offer.Probe, nil)
	}
	if refusal, ok := errors.AsType[core.Refusal](err); ok {
		return refusal
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// get makes one request to Google or Microsoft.
func get(ctx context.Context, client *http.Client, a Account, address string, answer any) error {
	api := rest.New("Google", client, nil)
	if a.Kind == Microsoft {
		api = rest.NewGraph(client)
	}
	return api.Once(ctx, rest.Request{Method: http.MethodGet, URL: address}, answer)
}
