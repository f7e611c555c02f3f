package web

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"chief/core"
	"chief/storage"
)

// Prefix begins the path of every operation of the API.
const Prefix = "/api/v1"

const introduction = `Talk to chief, and manage your tasks, todos, documents and approvals.

If you are signed in to [the page](/), **Try it out** works as it is. Otherwise press **Authorize** and paste a token
from the page's settings or from ` + "`chief token`" + `. What you try here really happens.

Lists take a ` + "`limit`" + ` and the ` + "`cursor`" + ` that the last page gave as ` + "`next`" + `. Errors are problem details (RFC 9457).`

// api is the API while its operations are being registered.
type api struct {
	*Server
	huma huma.API
	// tag groups the operations that are registered next.
	tag string
}

// newAPI serves the operations, and their OpenAPI description.
func (s *Server) newAPI() http.Handler {
	config := huma.DefaultConfig("chief", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Transformers, config.RejectUnknownQueryParameters = []huma.Transformer{withoutValues}, true
	config.Info.Description = introduction
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}

	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "No operation has that method and path. /docs lists them.")
	})
	a := api{Server: s, huma: humago.New(routes, config)}
	for _, group := range []struct {
		tag, about string
		add        func(api)
	}{
		{"Messages", "Say something to chief, and get its answer.", api.addMessages},
		{"Chats", "What has been said. The chat `inbox` gets recurring results and notices.", api.addChats},
		{"Cards", "The buttons under a message: Undo, Snooze and the like.", api.addClicks},
		{"Tasks", "Reminders and scheduled work.", api.addTasks},
		{"Runs", "What tasks have done and will do, and what it cost.", api.addRuns},
		{"Todos", "Your own, and those on lists that are shared with you.", api.addTodos},
		{"Documents", "What chief wrote, computed or drew, and what you sent it.", api.addDocuments},
		{"Approvals", "What would reach other people, and waits for your word.", api.addApprovals},
		{"Events", "Everything that happens to your things, as it happens.", api.addEvents},
		{"Account", "Who you are, and how you get in.", api.addAccount},
	} {
		a.tag, config.Tags = group.tag, append(config.Tags, &huma.Tag{Name: group.tag, Description: group.about})
		group.add(a)
	}
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.huma.OpenAPI()) })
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

// op describes an operation, given as a method and a path below the Prefix.
func op(route, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	return huma.Operation{Method: method, Path: Prefix + path, OperationID: id, Summary: summary}
}

func created(o huma.Operation) huma.Operation {
	o.DefaultStatus = http.StatusCreated
	return o
}

// handle registers an operation.
func handle[In, Out any](a api, o huma.Operation, fn func(context.Context, caller, *In) (*Out, error)) {
	o.Tags = []string{a.tag}
	huma.Register(a.huma, o, func(ctx context.Context, in *In) (*Out, error) {
		out, err := fn(ctx, callerOf(ctx), in)
		return out, a.problem(ctx, err)
	})
	if o.Method == http.MethodPost {
		post := a.huma.OpenAPI().Paths[o.Path].Post
		post.Parameters = append(post.Parameters, idempotencyParameter)
	}
}

type response[Body any] struct{ Body Body }

// read registers an operation that changes nothing.
func read[In, Out any](a api, o huma.Operation, fn func(storage.Reader, caller, *In) (Out, error)) {
	handle(a, o, func(ctx context.Context, c caller, in *In) (*response[Out], error) {
		body, err := fn(a.Store.Read(ctx), c, in)
		return &response[Out]{body}, err
	})
}

// change registers an operation that is one transaction, and one of the bot's forms.
func change[In, Out any](a api, o huma.Operation, fn func(*storage.Tx, core.Actor, *In) (Out, error)) {
	handle(a, o, func(ctx context.Context, c caller, in *In) (*response[Out], error) {
		var out response[Out]
		return &out, a.Bot().Do(ctx, c.Person, func(tx *storage.Tx, actor core.Actor) (err error) {
			actor.Here = c.actor().Here
			out.Body, err = once(tx, c, o.OperationID, in, func() (Out, error) { return fn(tx, actor, in) })
			return err
		})
	})
}

// write is change for what only this surface keeps, such as chats and tokens. It answers with no content.
func write[In any](a api, o huma.Operation, fn func(*storage.Tx, caller, *In) error) {
	handle(a, o, func(ctx context.Context, c caller, in *In) (*struct{}, error) {
		return nil, a.Store.Write(ctx, func(tx *storage.Tx) error {
			_, err := once(tx, c, o.OperationID, in, func() (struct{}, error) { return struct{}{}, fn(tx, c, in) })
			return err
		})
	})
}

// Named is the input of an operation on one thing.
type Named struct {
	ID string `path:"id" pattern:"^[a-z0-9]{1,32}$" patternDescription:"an id"`
}

// Deleted is the answer to a deletion.
type Deleted struct {
	Undo *core.Button `json:"undo,omitempty" doc:"Send this to /clicks to bring it back."`
}

// withExample gives Swagger UI a body that works, in place of one made up of every field.
func withExample(o huma.Operation, body any) huma.Operation {
	o.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Example: body}}}
	return o
}
