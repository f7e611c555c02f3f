package gemini

import (
	"cmp"
	"encoding/json"
	"fmt"

	"google.golang.org/genai"

	"chief/agent"
)

// response gathers the chunks of one stream.
type response struct {
	parts   []agent.Part
	usage   agent.Usage
	model   string
	finish  genai.FinishReason
	blocked genai.BlockedReason
}

func (r *response) add(chunk *genai.GenerateContentResponse, onText func(string)) error {
	r.model = cmp.Or(chunk.ModelVersion, r.model)
	if u := chunk.UsageMetadata; u != nil { // A running total, not an increment.
		r.usage = agent.Usage{
			Input:  int(u.PromptTokenCount + u.ToolUsePromptTokenCount),
			Output: int(u.CandidatesTokenCount + u.ThoughtsTokenCount),
			Cached: int(u.CachedContentTokenCount),
		}
	}
	if chunk.PromptFeedback != nil {
		r.blocked = cmp.Or(chunk.PromptFeedback.BlockReason, r.blocked)
	}
	if len(chunk.Candidates) == 0 {
		return nil
	}
	candidate := chunk.Candidates[0]
	r.finish = cmp.Or(candidate.FinishReason, r.finish)
	if candidate.Content == nil {
		return nil
	}
	for _, wire := range candidate.Content.Parts {
		part, err := fromPart(wire)
		if err != nil {
			return err
		}
		r.addPart(part)
		if part.Text != "" && !part.Thought && onText != nil {
			onText(part.Text)
		}
	}
	return nil
}

func fromPart(wire *genai.Part) (agent.Part, error) {
	part := agent.Part{Text: wire.Text, Thought: wire.Thought, Signature: wire.ThoughtSignature}
	call := wire.FunctionCall
	if call == nil {
		return part, nil
	}
	part.Call = &agent.Call{ID: call.ID, Name: call.Name, Args: json.RawMessage("{}")}
	var err error
	if call.Args != nil {
		part.Call.Args, err = json.Marshal(call.Args)
	}
	return part, err
}

// addPart joins adjacent deltas of text and drops empty ones. A signed part stays as it came.
func (r *response) addPart(part agent.Part) {
	plain := func(p agent.Part) bool { return p.Call == nil && len(p.Signature) == 0 }
	last := len(r.parts) - 1
	switch {
	case plain(part) && part.Text == "":
	case plain(part) && last >= 0 && plain(r.parts[last]) && r.parts[last].Thought == part.Thought:
		r.parts[last].Text += part.Text
	default:
		r.parts = append(r.parts, part)
	}
}

// reply judges a stream that ended without an error.
func (r *response) reply(asked string) (agent.Reply, error) {
	reply := agent.Reply{
		Message:   agent.Message{Role: agent.Assistant, Parts: r.parts, Model: asked},
		Usage:     r.usage,
		Model:     cmp.Or(r.model, asked),
		Truncated: r.finish == genai.FinishReasonMaxTokens || r.finish == genai.FinishReasonContinuation,
	}
	complete := r.finish == genai.FinishReasonStop
	// Text that stops short is still worth reading; half of a step's calls is not worth running.
	readable := reply.Truncated && len(reply.Message.Calls()) == 0
	if r.blocked == "" && (complete || readable) && !reply.Message.Blank() {
		return reply, nil
	}
	failure := r.failure()
	failure.Blank = complete && r.blocked == ""
	failure.Detail = fmt.Sprintf("finish reason %q", r.finish)
	if r.blocked != "" {
		failure.Detail = fmt.Sprintf("block reason %q", r.blocked)
	}
	return agent.Reply{Usage: r.usage, Model: r.model}, failure
}

func (r *response) failure() *agent.Error {
	if r.blocked != "" {
		return fail(agent.Blocked, "Gemini's content filters blocked this request; try other words, or start a new conversation.")
	}
	switch r.finish {
	case "":
		return fail(agent.Passing, "Gemini's answer was cut off; please try again in a moment.")
	case genai.FinishReasonRecitation, genai.FinishReasonImageRecitation:
		return fail(agent.Blocked, "Gemini withheld its answer because it was too close to published material; ask for a summary instead.")
	case genai.FinishReasonLanguage:
		return fail(agent.Blocked, "Gemini does not support this language; try another.")
	case genai.FinishReasonSafety, genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent,
		genai.FinishReasonSPII, genai.FinishReasonEscalation, genai.FinishReasonModelArmor,
		genai.FinishReasonImageSafety, genai.FinishReasonImageProhibitedContent, genai.FinishReasonImageOther:
		return fail(agent.Blocked, "Gemini's content filters blocked the answer; try asking in other words.")
	case genai.FinishReasonPupLimitedDisabled:
		return fail(agent.Lasting, "Google has restricted the account behind GEMINI_API_KEY; its owner needs to check it in Google AI Studio.")
	case genai.FinishReasonMissingThoughtSignature:
		return fail(agent.Lasting, "Gemini could not pick up its earlier reasoning; please ask again.")
	}
	return fail(agent.Garbled, "Gemini gave no usable answer; please ask again, perhaps in other words.")
}
