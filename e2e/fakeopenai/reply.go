package fakeopenai

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// Reply is a script's answer to a Request.
type Reply struct {
	failure *failure
	texts   []string
	between func(sent int)
	calls   []FunctionCall
	finish  string
	cut     bool
	tokens  int
}

// Say answers with text, in up to three deltas.
func Say(text string) Reply { return Reply{}.WithText(text) }

// Stream answers with exactly these deltas. between, if not nil, runs after each but the last
// has been flushed, with the number sent so far. It may block to hold the stream half way.
func Stream(deltas []string, between func(sent int)) Reply {
	return Reply{texts: deltas, between: between}
}

// Calls answers with parallel tool calls, whose arguments arrive in interleaved pieces.
func Calls(calls ...FunctionCall) Reply { return Reply{calls: calls} }

// Call describes a call of the named tool. As with a real model, args need not be valid JSON.
func Call(name, args string) FunctionCall { return FunctionCall{Name: name, Args: args} }

// Finish answers with no content and a finish reason such as "content_filter".
func Finish(reason string) Reply { return Reply{finish: reason} }

// WithText sets the reply's text, which precedes its calls or its finish reason.
func (r Reply) WithText(text string) Reply {
	r.texts = thirds(text)
	return r
}

// WithTokens sets the total number of tokens that the reply reports. A tenth of it is output.
func (r Reply) WithTokens(n int) Reply {
	r.tokens = n
	return r
}

// Cut ends the stream before the chunk that holds the finish reason.
func (r Reply) Cut() Reply {
	r.cut = true
	return r
}

func thirds(text string) []string {
	runes := []rune(text)
	var pieces []string
	for piece := range slices.Chunk(runes, max(1, (len(runes)+2)/3)) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

const callPrefix = "call_"

func (r Reply) write(w http.ResponseWriter, req Request, s Service) {
	if r.failure != nil {
		r.failure.write(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	if req.Responses {
		r.writeEvents(w, req)
		return
	}
	s.send(w, nil, choice{Delta: delta{Role: "assistant"}})
	s.think(w)
	r.eachText(func(text string) { s.send(w, nil, choice{Delta: delta{Content: text}}) })
	finish, pieces := "stop", r.callPieces()
	if s.signs {
		pieces = r.signedCalls()
	} else if len(pieces) > 0 {
		finish = "tool_calls"
	}
	for _, piece := range pieces {
		s.send(w, nil, choice{Delta: delta{ToolCalls: []any{piece}}})
	}
	if r.cut {
		return
	}
	s.send(w, nil, choice{Delta: delta{}, FinishReason: new(cmp.Or(r.finish, finish))})
	if used := r.usage(req); req.body.StreamOptions.IncludeUsage {
		if s.cuts {
			used.Prompt = min(used.Prompt, s.context-100)
			used.Total = used.Prompt + used.Completion
		}
		s.send(w, &used)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r Reply) eachText(send func(text string)) {
	for i, text := range r.texts {
		send(text)
		if r.between != nil && i+1 < len(r.texts) {
			r.between(i + 1)
		}
	}
}

func (r Reply) usage(req Request) usage {
	total := cmp.Or(r.tokens, req.tokens())
	return usage{Prompt: total - total/10, Completion: total / 10, Total: total}
}

func (r Reply) signedCalls() (calls []any) {
	for i, call := range r.calls {
		whole := toolCall{ID: callPrefix + rand.Text(), Type: "function", Function: call}
		if i == 0 {
			whole.Extra.Google.Signature = seal
		}
		calls = append(calls, whole)
	}
	return calls
}

// callPieces opens every call, and then sends a third of each one's arguments in turn.
func (r Reply) callPieces() []any {
	var pieces []any
	for i, call := range r.calls {
		pieces = append(pieces, callPiece{Index: i, ID: callPrefix + rand.Text(), Type: "function", Function: FunctionCall{Name: call.Name}})
	}
	for round := range 3 {
		for i, call := range r.calls {
			if args := thirds(call.Args); round < len(args) {
				pieces = append(pieces, callPiece{Index: i, Function: FunctionCall{Args: args[round]}})
			}
		}
	}
	return pieces
}

func (s Service) send(w http.ResponseWriter, used *usage, choices ...choice) {
	event, err := json.Marshal(chunk{Object: "chat.completion.chunk", Model: Model, Fingerprint: s.fingerprint, Choices: append([]choice{}, choices...), Usage: used})
	if err != nil {
		panic(err)
	}
	fmt.Fprintf(w, "data: %s\n\n", event)
	_ = http.NewResponseController(w).Flush() // Fails only if the client has gone.
}
