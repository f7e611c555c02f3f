package accounts

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"chief/config"
	"chief/tools/mcp"
	"chief/tools/tokens"
	"chief/words"
)

// The kinds of account that chief knows by itself.
const (
	Google    = "google"
	Microsoft = "microsoft"
	CalDAV    = "caldav"
	Feed      = "ics"
)

// otherNames are what else people call a kind or a use. Words that name nothing stand for nothing.
var otherNames = map[string]string{
	"gmail": "google mailbox", "googlemail": "google mailbox", "gcal": "google calendar", "workspace": Google,
	"outlook": Microsoft, "office": Microsoft, "office365": Microsoft, "o365": Microsoft, "m365": Microsoft, "exchange": Microsoft,
	"mail": "mailbox", "email": "mailbox", "e-mail": "mailbox", "inbox": "mailbox", "calendars": "calendar",
	"ical": Feed, "webcal": Feed, "feed": Feed, "my": "", "the": "", "from": "", "account": "", "365": "",
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" ()", r) })
}

// translate puts chief's own words in place of otherNames.
func translate(given []string) (own []string) {
	for _, word := range given {
		if name, other := otherNames[word]; other {
			word = name
		}
		own = append(own, strings.Fields(word)...)
	}
	return own
}

// Kind is a service that people sign in to with OAuth. CalDAV and Feed have only a name and a title.
type Kind struct {
	// Name follows /chief connect, and is in lower case.
	Name, Title string
	// Off names the settings that it lacks, if any.
	Off    string
	Offers []Offer
	// Origins are the schemes and hosts to which its tokens may be sent, and Instead replaces each of them if it is set.
	Origins []string
	Instead string
	// WhoAmI answers with the account's address, for when no ID token has it.
	WhoAmI string
	// Permissions is where a person withdraws a grant by hand.
	Permissions string
	// Remote is set for an MCP server.
	Remote *mcp.Remote

	app App
}

// App is chief as an authorisation server knows it.
type App struct {
	// Without a RevokeURL, tokens are only forgotten.
	AuthURL, TokenURL, RevokeURL string
	ClientID                     string
	ClientSecret                 config.Secret
	// Resource is what tokens are asked for, as in RFC 8707. It may be empty.
	Resource string
	// Scopes and Params are added to each request for consent.
	Scopes []string
	Params url.Values

	// found is set where a sign-in at an MCP server begins, and the others where its tokens are asked for.
	found *found
	basic bool
	via   http.RoundTripper
}

// Offer is one use that a Kind can be connected for.
type Offer struct {
	Use Use
	// The first of the Permissions is needed, and a person may withhold the others.
	Permissions []Permission
	// Probe is an address that answers once the account works.
	Probe string
}

// A calendar is probed for a minute, any minute.
const probeFrom, probeTo = "2027-01-01T00:00:00Z", "2027-01-01T00:01:00Z"

// Permission is a scope, and what it lets chief do.
type Permission struct{ Scope, Lets string }

// Providers returns the kinds that chief knows by itself, whether or not they are set up.
func Providers(cfg config.Accounts) []Kind {
	return []Kind{google(cfg.Google), microsoft(cfg.Microsoft, cfg.MicrosoftTenant)}
}

func google(client config.OAuthClient) Kind {
	const scope = "https://www.googleapis.com/auth/"
	return Kind{
		Name: Google, Title: "Google", Permissions: "https://myaccount.google.com/connections", WhoAmI: "https://openidconnect.googleapis.com/v1/userinfo",
		Origins: []string{"https://www.googleapis.com", "https://gmail.googleapis.com", "https://openidconnect.googleapis.com"},
		Offers: []Offer{
			{Calendar, []Permission{
				{scope + "calendar.events", "read and change events"},
				{scope + "calendar.calendarlist.readonly", "list your calendars"},
				{scope + "calendar.events.freebusy", "see when colleagues are busy"},
			}, "https://www.googleapis.com/calendar/v3/calendars/primary/events?maxResults=1&singleEvents=true&timeMin=" + probeFrom + "&timeMax=" + probeTo},
			{
				Mailbox,
				[]Permission{{scope + "gmail.readonly", "read mail"}, {scope + "gmail.compose", "save drafts"}},
				"https://gmail.googleapis.com/gmail/v1/users/me/messages?maxResults=1",
			},
		},
	}.as(client, "GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET", App{
		AuthURL: "https://accounts.google.com/o/oauth2/v2/auth", TokenURL: "https://oauth2.googleapis.com/token", RevokeURL: "https://oauth2.googleapis.com/revoke",
		Scopes: []string{"openid", "email"}, Params: url.Values{"access_type": {"offline"}, "prompt": {"consent"}}, // Or no refresh token comes.
	})
}

func microsoft(client config.OAuthClient, tenant string) Kind {
	const graph = "https://graph.microsoft.com"
	login := "https://login.microsoftonline.com/" + tenant + "/oauth2/v2.0"
	return Kind{
		Name: Microsoft, Title: "Microsoft", Permissions: "https://myapps.microsoft.com", WhoAmI: graph + "/v1.0/me", Origins: []string{graph},
		Offers: []Offer{
			{
				Calendar,
				[]Permission{{"Calendars.ReadWrite", "read and change events, see when colleagues are busy"}},
				graph + "/v1.0/me/calendarView?startDateTime=" + probeFrom + "&endDateTime=" + probeTo,
			},
			{Mailbox, []Permission{{"Mail.ReadWrite", "read mail, save drafts"}}, graph + "/v1.0/me/mailFolders/inbox/messages?$top=1"},
		},
	}.as(client, "MICROSOFT_CLIENT_ID and MICROSOFT_TENANT", App{
		AuthURL: login + "/authorize", TokenURL: login + "/token",
		Scopes: []string{"openid", "email", "profile", "offline_access", "User.Read"}, Params: url.Values{"prompt": {"select_account"}},
	})
}

// as completes a provider with its settings.
func (kind Kind) as(client config.OAuthClient, settings string, app App) Kind {
	if kind.Instead = client.APIURL; client.ID == "" {
		kind.Off = settings
	}
	app.ClientID, app.ClientSecret = client.ID, client.Secret
	app.AuthURL, app.TokenURL, app.RevokeURL = kind.rehome(app.AuthURL), kind.rehome(app.TokenURL), kind.rehome(app.RevokeURL)
	kind.app = app
	return kind
}

// rehome applies Instead to an address.
func (kind Kind) rehome(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" && kind.Instead != "" && !strings.HasPrefix(address, kind.Instead+"/") {
		return kind.Instead + u.RequestURI()
	}
	return address
}

func (kind Kind) serves(r *http.Request) bool {
	return slices.Contains(kind.Origins, tokens.Origin(r.URL)) || kind.Instead != "" && strings.HasPrefix(r.URL.String(), kind.Instead+"/")
}

func (kind Kind) offer(use Use) (Offer, bool) {
	if i := slices.IndexFunc(kind.Offers, func(o Offer) bool { return o.Use == use }); i >= 0 {
		return kind.Offers[i], true
	}
	return Offer{}, false
}

// kind returns one that is Off for a name that it does not know.
func (k *Keeper) kind(name string) Kind {
	kinds := slices.Concat([]Kind{{Name: CalDAV, Title: "CalDAV"}, {Name: Feed, Title: "Subscribed"}}, k.options.Kinds)
	if i := slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Name == name }); i >= 0 {
		return kinds[i]
	}
	return Kind{Name: name, Title: name, Off: "it up again"}
}

// grants says what an account lets chief do.
func (k *Keeper) grants(a Account) string {
	if a.Use == Service {
		return strings.TrimSuffix("use its tools as you ("+words.Line(a.Scopes, 200)+")", " ()")
	}
	lets := map[string][]string{CalDAV: {"read and change events"}, Feed: {"read events"}}[a.Kind]
	offer, _ := k.kind(a.Kind).offer(a.Use)
	for _, p := range offer.Permissions {
		if a.Allows(p.Scope) {
			lets = append(lets, p.Lets)
		}
	}
	return strings.Join(lets, ", ")
}
