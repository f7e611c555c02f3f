package web

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"chief/api"
	"chief/bot"
)

const introduction = `Talk to chief, and manage your tasks, todos, documents and approvals.

If you are signed in to [the page](/), **Try it out** works as it is. Otherwise press **Authorize** and paste a token
from the page's settings or from ` + "`chief token`" + `. What you try here really happens.

Lists take a ` + "`limit`" + ` and the ` + "`cursor`" + ` that the last page gave as ` + "`next`" + `. Errors are problem details (RFC 9457).`

// newAPI serves the operations, and their OpenAPI description.
func (s *Server) newAPI() http.Handler {
	config := huma.DefaultConfig("chief", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Transformers, config.RejectUnknownQueryParameters = []huma.Transformer{inPlainWords}, true
	config.Info.Description = introduction
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		return strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "View", "") // To a client, a TaskView is the task.
	})
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "No operation has that method and path. /docs lists them.")
	})
	b := s.Bot()
	groups := []bot.Routes{
		{Tag: "Messages", About: "Say something to chief, and get its answer.", Add: s.addMessages},
		{Tag: "Chats", About: "What has been said. The chat `inbox` gets recurring results and notices.", Add: s.addChats},
		{Tag: "Cards", About: "The buttons under a message: Undo, Snooze and the like.", Add: s.addClicks},
		{Tag: "Forms", About: "What Edit, Move, Answer and the like ask for.", Add: addForms},
	}
	for _, f := range b.Features {
		groups = append(groups, f.Routes...)
	}
	a := api.API{Huma: humago.New(routes, config), Store: s.Store, Do: b.Do, Problem: s.problem, Followers: s.followers}
	for _, group := range append(groups,
		bot.Routes{Tag: "Approvals", About: "What would reach other people, and waits for your word.", Add: s.addApprovals},
		bot.Routes{Tag: "Events", About: "Everything that happens to your things, as it happens.", Add: s.addEvents},
		bot.Routes{Tag: "Account", About: "Who you are, how you get in, and what you have used.", Add: s.addAccount},
	) {
		a.Tag, config.Tags = group.Tag, append(config.Tags, &huma.Tag{Name: group.Tag, Description: group.About})
		group.Add(a, b)
	}
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.Huma.OpenAPI()) })
	routes.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		body, err := document()
		if err != nil {
			writeProblem(w, s.problem(r.Context(), err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // Only the connection could fail.
	})
	return routes
}
