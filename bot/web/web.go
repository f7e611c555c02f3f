// Package web is the surface for browsers, scripts and the terminal: a page, an
// API under /api/v1 and its description. The page and `chief chat` are both
// clients of that API, and the API only translates: runs and approvals are the
// bot's, and each feature adds its own routes.
package web

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"

	"chief/api"
	"chief/bot"
	"chief/config"
	"chief/core"
	"chief/storage"
)

// OwnerID is the id of the local owner, who needs no Slack account.
const OwnerID = "owner"

// Traits declares the surface.
var Traits = core.Surface{Name: core.Web, Own: "your web page", Help: help, Edits: true, Inbox: true, Tries: 24 * 60}

const help = `Just write to me. I research, write documents, send mail and do any of that later or on a schedule.
These need no model. You can start with ! instead of /chief, as in !tasks.`

// Feature is what the surface keeps in the kernel and the database.
func Feature() bot.Feature {
	const theirs = `person = $1`
	return bot.Feature{
		Name:          "web",
		Commands:      []bot.Command{{Name: "web", Help: "/chief web: a link to all of your things in the browser", Do: offerLink}},
		PersonChanged: signOutInactive,
		Tables: []storage.Table{
			{Name: "chats", Scoped: true, Theirs: theirs},
			{Name: "messages", Scoped: true, Theirs: theirs, Documents: []string{"content"}},
			{Name: "credentials", Scoped: true, Theirs: theirs, Hidden: []string{"hash"}, Revocable: "hash", Prune: pruneCredentials},
			api.Keys,
		},
	}
}

// Options is what a Server is made of.
type Options struct {
	Config config.Config
	Store  *storage.Store
	// Bot returns the bot, which is made after its surfaces.
	Bot func() *bot.Bot
	// Addr is where the Handler is served.
	Addr netip.AddrPort
	Log  *slog.Logger
}

// Server is the web surface: a bot.Source, a bot.Sender and a bot.Previewer.
type Server struct {
	Options
	// localKey lets the commands on this machine in as the owner. It dies with the process.
	localKey string
	visitors visitors
	// followers are filled in as the API is set up.
	followers api.Followers
}

// New returns a Server.
func New(options Options) *Server {
	return &Server{Options: options, localKey: rand.Text(), followers: api.Followers{"approval:": showDraft}}
}

// Handler serves the page, the API and its description.
func (s *Server) Handler() http.Handler {
	lazy := sync.OnceValue(s.newAPI) // A chief that is used only in Slack never pays for the schemas.
	operations := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { lazy().ServeHTTP(w, r) })
	routes := http.NewServeMux()
	routes.Handle(api.Prefix+"/", s.authenticated(operations))
	routes.Handle("GET /openapi.json", operations)
	routes.HandleFunc("GET /signin", s.signIn)
	addPages(routes)
	return s.guard(routes)
}

// Local is how a command on this machine reaches the running chief as its owner.
type Local struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

// Local is a secret: whoever has it is the owner.
func (s *Server) Local() Local { return Local{URL: s.localURL(), Key: s.localKey} }

func (s *Server) localURL() string {
	if s.Addr.Addr().IsUnspecified() {
		return "http://" + net.JoinHostPort("localhost", strconv.Itoa(int(s.Addr.Port())))
	}
	return "http://" + s.Addr.String()
}

// url is where people reach the page.
func (s *Server) url() string { return cmp.Or(s.Config.PublicURL, s.localURL()) }
