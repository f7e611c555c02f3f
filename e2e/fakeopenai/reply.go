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

func (r Reply) write(w http.ResponseWriter, req Request) {
	if r.failure != nil {
		r.failure.write(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	send(w, nil, choice{Delta: delta{Role: "assistant"}})
	for i, text := range r.texts {
		send(w, nil, choice{Delta: delta{Content: text}})
		if r.between != nil && i+1 < len(r.texts) {
			r.between(i + 1)
		}
	}
	finish := "stop"
	for _, piece := range r.callPieces() {
		finish = "tool_calls"
		send(w, nil, choice{Delta: delta{ToolCalls: []callPiece{piece}}})
	}
	if r.cut {
		return
	}
	send(w, nil, choice{FinishReason: new(cmp.Or(r.finish, finish))})
	if req.body.StreamOptions.IncludeUsage {
		total := cmp.Or(r.tokens, len(req.Raw)/4+20)
		send(w, &usage{Prompt: total - total/10, Completion: total / 10, Total: total})
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// callPieces opens every call, and then sends a third of each one's arguments in turn.
func (r Reply) callPieces() []callPiece {
	var pieces []callPiece
	for i, call := range r.calls {
		pieces = append(pieces, callPiece{Index: i, ID: "call_" + rand.Text(), Type: "function", Function: FunctionCall{Name: call.Name}})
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

func send(w http.ResponseWriter, used *usage, choices ...choice) {
	event, err := json.Marshal(chunk{Object: "chat.completion.chunk", Model: Model, Choices: append([]choice{}, choices...), Usage: used})
	if err != nil {
		panic(err)
	}
	fmt.Fprintf(w, "data: %s\n\n", event)
	_ = http.NewResponseController(w).Flush() // Fails only if the client has gone.
}
