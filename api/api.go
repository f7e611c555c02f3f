// Package api is the kit for declaring operations of the HTTP API, which bot/web serves.
package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Prefix begins the path of every operation of the API.
const Prefix = "/api/v1"

// API is the API while its operations are being registered.
type API struct {
	Huma  huma.API
	Store *storage.Store
	// Tag groups the operations that are registered next.
	Tag string
	// Do makes a change for a person, and Problem turns an error into what they may read.
	Do      func(context.Context, core.Person, func(*storage.Tx, core.Actor) error) error
	Problem func(context.Context, error) error
	// Followers is for features to add to.
	Followers Followers
}

// Caller is who made a request. They see all of their own things.
type Caller struct {
	core.Actor
	IdempotencyKey string
}

type callerKey struct{}

// WithCaller notes whom a request is proven to be from. No operation runs without that.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// Op describes an operation, given as a method and a path below the Prefix.
func Op(route, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	return huma.Operation{Method: method, Path: Prefix + path, OperationID: id, Summary: summary}
}

// Created makes an operation answer with 201.
func Created(o huma.Operation) huma.Operation {
	o.DefaultStatus = http.StatusCreated
	return o
}

// Handle registers an operation.
func Handle[In, Out any](a API, o huma.Operation, fn func(context.Context, Caller, *In) (*Out, error)) {
	o.Tags = []string{a.Tag}
	huma.Register(a.Huma, o, func(ctx context.Context, in *In) (*Out, error) {
		out, err := fn(ctx, ctx.Value(callerKey{}).(Caller), in)
		return out, a.Problem(ctx, err)
	})
	if o.Method == http.MethodPost {
		post := a.Huma.OpenAPI().Paths[o.Path].Post
		post.Parameters = append(post.Parameters, idempotencyParameter)
	}
}

// Response is an answer with just a body.
type Response[Body any] struct{ Body Body }

// Read registers an operation that changes nothing.
func Read[In, Out any](a API, o huma.Operation, fn func(storage.Reader, Caller, *In) (Out, error)) {
	Handle(a, o, func(ctx context.Context, c Caller, in *In) (*Response[Out], error) {
		body, err := fn(a.Store.Read(ctx), c, in)
		return &Response[Out]{body}, err
	})
}

// Change registers an operation that is one transaction, and one of the bot's forms.
func Change[In, Out any](a API, o huma.Operation, fn func(*storage.Tx, core.Actor, *In) (Out, error)) {
	Handle(a, o, func(ctx context.Context, c Caller, in *In) (*Response[Out], error) {
		return Commit(ctx, a, c, o, in, fn)
	})
}

// Commit is what Change does with a request. It is for an operation that must look something up first.
func Commit[In, Out any](ctx context.Context, a API, c Caller, o huma.Operation, in *In, fn func(*storage.Tx, core.Actor, *In) (Out, error)) (*Response[Out], error) {
	var out Response[Out]
	return &out, a.Do(ctx, c.Person, func(tx *storage.Tx, actor core.Actor) (err error) {
		actor.Here = c.Here
		out.Body, err = Once(tx, c, o.OperationID, in, func() (Out, error) { return fn(tx, actor, in) })
		return err
	})
}

// Write is Change for what needs no receipt, such as chats and tokens. It answers with no content.
func Write[In any](a API, o huma.Operation, fn func(*storage.Tx, Caller, *In) error) {
	Handle(a, o, func(ctx context.Context, c Caller, in *In) (*struct{}, error) {
		_, err := WriteOnce(ctx, a.Store, c, o.OperationID, in, func(tx *storage.Tx) (struct{}, error) { return struct{}{}, fn(tx, c, in) })
		return nil, err
	})
}

// WriteOnce does work in a transaction of its own, unless the request is a repeat.
func WriteOnce[Out any](ctx context.Context, s *storage.Store, c Caller, operation string, in any, work func(*storage.Tx) (Out, error)) (out Out, err error) {
	err = s.WriteIn(ctx, storage.Scope{c.Person.ID}, func(tx *storage.Tx) error {
		out, err = Once(tx, c, operation, in, func() (Out, error) { return work(tx) })
		return err
	})
	return out, err
}

// Named is the input of an operation on one thing.
type Named struct {
	ID string `path:"id" pattern:"^[a-z0-9]{1,32}$" patternDescription:"an id"`
}

// Deleted is the answer to a deletion.
type Deleted struct {
	Undo *core.Button `json:"undo,omitempty" doc:"Send this to /clicks to bring it back."`
}

// WithExample gives Swagger UI a body that works, in place of one made up of every field.
func WithExample(o huma.Operation, body any) huma.Operation {
	o.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Example: body}}}
	return o
}

// Undoable hands over the Undo of the receipt that a deletion has just left.
func Undoable(tx *storage.Tx, actor core.Actor) (Deleted, error) {
	receipts, err := ledger.Receipts(tx.Reader, actor.RunID)
	for _, card := range receipts {
		if len(card.Face.Buttons) > 0 {
			return Deleted{Undo: &core.Button{Verb: core.Undo, Target: strconv.FormatInt(card.ID, 10)}}, nil
		}
	}
	return Deleted{}, err
}

// Invalid refuses one field of a request.
func Invalid(location, why string) error {
	return huma.Error422UnprocessableEntity(why, &huma.ErrorDetail{Location: location, Message: why})
}

// OrMissing gives one answer for what does not exist and for what is someone else's.
func OrMissing(err error, what string) error {
	if core.IsRefusal(err) || errors.Is(err, storage.ErrNotFound) {
		return huma.Error404NotFound("That " + what + " was not found.")
	}
	return err
}
