package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/agent"
	"chief/core"
	"chief/prompts"
	"chief/storage"
	"chief/tools/mcp"
)

// A few connected tools are offered like chief's own. Past either limit they would
// bloat every request, so the model gets find_tools and use_tool instead.
const (
	maxOffered      = 8
	maxOfferedBytes = 8000
	toolsFound      = 5
	// maxHeldArguments is what a person can be asked to check.
	maxHeldArguments = 20_000
)

var (
	findTools = spec{
		name: "find_tools", doing: "Looking for a tool", offered: (*Session).manyConnected, bind: typed((*Session).findTools),
		snapshot: func(s *Session, _ storage.Reader) (string, error) {
			var servers []string
			for _, tool := range s.connected() {
				servers = append(servers, tool.Server)
			}
			return s.Prompts.Render("connected", slices.Compact(servers))
		},
	}
	useTool = spec{name: "use_tool", doing: "Using", offered: (*Session).manyConnected, bind: bindUseTool}
)

// toolUser is whose connected tools the run has. Where others read its output, those are the ones that everyone may use.
func (s *Session) toolUser() string {
	if s.actor.Audience().Private() {
		return s.actor.Person.ID
	}
	return "*"
}

func (s *Session) connected() []mcp.Tool {
	if s.Connected == nil {
		return nil
	}
	return s.Connected.Tools(s.toolUser())
}

func (s *Session) manyConnected() bool {
	tools, size := s.connected(), 0
	for _, tool := range tools {
		size += len(tool.Description) + len(tool.Schema)
	}
	return len(tools) > maxOffered || size > maxOfferedBytes
}

// fewConnected returns the connected tools, unless they are too many to offer.
func (s *Session) fewConnected() []Tool {
	if s.manyConnected() {
		return nil
	}
	var tools []Tool
	for _, tool := range s.connected() {
		schema := new(jsonschema.Schema)
		if json.Unmarshal(tool.Schema, schema) != nil {
			continue
		}
		tools = append(tools, Tool{
			Definition: agent.Definition{Name: tool.Name, Description: tool.Description, Schema: schema},
			Run: func(ctx context.Context, args json.RawMessage) (commit, error) {
				return correctable(s.callConnected(ctx, tool.Name, args))
			},
		})
	}
	return tools
}

type findToolsInput struct {
	Query string `json:"query"`
}

type foundTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Arguments   json.RawMessage `json:"arguments"`
}

func (s *Session) findTools(_ context.Context, in findToolsInput) (commit, error) {
	var found []foundTool
	for _, tool := range s.Connected.Find(s.toolUser(), in.Query, toolsFound) {
		found = append(found, foundTool{tool.Name, tool.Description, tool.Schema})
	}
	if len(found) == 0 {
		return nil, core.Refusal("No connected tool fits. Try other words, or a server's name.")
	}
	return output(found), nil
}

// bindUseTool passes the arguments on as they were written. Decoded, a long number would lose digits.
func bindUseTool(s *Session, name string, prompt prompts.Tool) Tool {
	schema := &jsonschema.Schema{Type: "object", Required: []string{"name"}, Properties: map[string]*jsonschema.Schema{
		"name": {Type: "string"}, "arguments": {Type: "object"},
	}}
	return Tool{
		Definition: agent.Definition{Name: name, Description: prompt.Description, Schema: schema},
		Run: func(ctx context.Context, args json.RawMessage) (commit, error) {
			var in struct {
				Name      string
				Arguments json.RawMessage
			}
			_ = json.Unmarshal(args, &in) // What is missing is named by the check of the call.
			return correctable(s.callConnected(ctx, in.Name, in.Arguments))
		},
	}
}

// callConnected calls a tool that only reads. Any other call is held for approval.
func (s *Session) callConnected(ctx context.Context, name string, args json.RawMessage) (commit, error) {
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage(`{}`)
	}
	if insiders, err := s.onlyInsidersRead(ctx); err != nil {
		return nil, err
	} else if !insiders {
		return nil, core.Refusal("Guests or outsiders will read your answer, so the team's tools can be used only in private.")
	}
	tool, err := s.Connected.Check(s.toolUser(), name, args)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	if !tool.ReadOnly {
		return s.holdCall(tool, args)
	}
	text, err := s.Connected.Call(ctx, s.toolUser(), name, args, nil)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	return output(text), nil
}

func (s *Session) holdCall(tool mcp.Tool, args json.RawMessage) (commit, error) {
	var exact bytes.Buffer
	if err := json.Indent(&exact, args, "", "  "); err != nil || exact.Len() > maxHeldArguments {
		return nil, core.Refusef("A call that needs approval can have at most %d bytes of arguments.", maxHeldArguments)
	}
	return func(tx *storage.Tx) (any, error) {
		d := storage.Delivery{
			Purpose: storage.Result, Owner: s.actor.Person.ID, RunID: s.run.ID,
			Place: core.Place{Surface: core.Tool, Channel: tool.Name}, Body: storage.Body{Title: tool.Name, Note: exact.String()},
		}
		held, err := tx.Deliveries(s.run.ID)
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(held, func(h storage.Delivery) bool { return h.Place == d.Place && h.Body.Note == d.Body.Note }):
			return nil, core.Refusal("Exactly this call is already waiting for approval.")
		case len(held) >= maxSendsPerRun:
			return nil, core.Refusef("One request can ask for at most %d such calls.", maxSendsPerRun)
		}
		approval := storage.Approval{Kind: storage.Sending, Owner: d.Owner, RunID: d.RunID, Title: "the call of " + tool.Name}
		if err := tx.AddApproval(&approval); err != nil {
			return nil, err
		}
		d.ApprovalID = approval.ID
		if err := tx.Deliver(&d); err != nil {
			return nil, err
		}
		face := core.Face{Title: "Call " + tool.Name + "?", Lines: []string{"It may change something in " + tool.Server + ". These are its exact arguments:"}, Quote: d.Body.Note}
		return sendOutput{Status: "not called: waiting for the person's approval", ApprovalID: approval.ID}, tx.Receipt(s.actor, approval.Card(face))
	}, nil
}
