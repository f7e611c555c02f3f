package openai

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/agent"
)

var notInNames = regexp.MustCompile(`[^\w-]`)

func (m *Model) toRequest(req agent.Request) request {
	body := request{Model: m.name, Messages: toMessages(req, m.name), Stream: true}
	if !m.noStore.Load() {
		body.Store = new(false) // Otherwise the provider may keep the conversation.
	}
	if !m.noStreamOptions.Load() {
		body.StreamOptions = &streamOptions{IncludeUsage: true}
	}
	for _, definition := range req.Tools {
		body.Tools = append(body.Tools, toTool(definition))
	}
	if req.NoCalls && len(req.Tools) > 0 {
		body.ToolChoice = "none"
	}
	return body
}

func toTool(definition agent.Definition) tool {
	schema := *cmp.Or(definition.Schema, &jsonschema.Schema{Type: "object"})
	if schema.Properties == nil { // OpenAI refuses an object without them.
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return tool{Type: "function", Function: declaration{definition.Name, definition.Description, &schema}}
}

// transcript is a conversation being converted for one model.
type transcript struct {
	model    string
	messages []message
	ids      map[string]bool
	// unanswered holds the latest calls that have no result yet. Results come in call order.
	unanswered []toolCall
}

func toMessages(req agent.Request, model string) []message {
	t := transcript{model: model, ids: map[string]bool{}}
	t.add(message{Role: "system", Content: text(req.System)})
	for _, stored := range req.Messages {
		if stored.Role == agent.Assistant {
			t.addAssistant(stored)
		} else {
			t.addUser(stored)
		}
	}
	return t.messages
}

// add drops an empty message and joins neighbours of one role, which many chat templates refuse.
func (t *transcript) add(next message) {
	if len(next.Content) == 0 && len(next.ToolCalls) == 0 {
		return
	}
	if last := len(t.messages) - 1; last >= 0 && t.messages[last].Role == next.Role && next.Role != "tool" {
		next.Content = slices.Concat(t.messages[last].Content, next.Content)
		t.messages = t.messages[:last]
	}
	t.messages = append(t.messages, next)
}

func (t *transcript) addAssistant(stored agent.Message) {
	own := stored.Model == t.model
	next := message{Role: "assistant", Content: text(stored.Text())}
	for _, call := range stored.Calls() {
		next.ToolCalls = append(next.ToolCalls, toolCall{ID: t.callID(call.ID, own), Type: "function", Function: function{
			// A model may have made the name up, and the server checks those in the history too.
			Name:      fmt.Sprintf("%.64s", notInNames.ReplaceAllString(call.Name, "_")),
			Arguments: cmp.Or(string(call.Args), "{}"),
		}})
	}
	for _, part := range stored.Parts {
		// A server that sends its reasoning wants it back with the calls that it led to.
		if part.Thought && own && len(next.ToolCalls) > 0 {
			next.Reasoning += part.Text
		}
	}
	t.unanswered = next.ToolCalls
	t.add(next)
}

// callID keeps the model's own id. One that is foreign, missing or taken becomes nine letters
// and digits, the only form that the strictest servers accept.
func (t *transcript) callID(id string, own bool) string {
	if !own {
		id = ""
	}
	for n := len(t.ids); id == "" || t.ids[id]; n++ {
		id = fmt.Sprintf("call%05d", n)
	}
	t.ids[id] = true
	return id
}

func (t *transcript) addUser(stored agent.Message) {
	for _, part := range stored.Parts {
		switch {
		case part.Result != nil && len(t.unanswered) > 0:
			t.add(message{Role: "tool", ToolCallID: t.unanswered[0].ID, Content: text(resultText(*part.Result))})
			t.unanswered = t.unanswered[1:]
		case holdsFile(part):
			attached, _ := toFile(*part.File)
			t.add(message{Role: "user", Content: content{attached}})
		default:
			t.add(message{Role: "user", Content: text(part.Text)})
		}
	}
}

func resultText(result agent.Result) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// The model reads this text as it is, so it must not find \u0026 in an address.
	decoder := json.NewDecoder(strings.NewReader(string(result.Output)))
	decoder.UseNumber()
	var output any
	_ = decoder.Decode(&output) // A failed call has none.
	_ = encoder.Encode(struct { // What was decoded can be encoded.
		Output any    `json:"output,omitempty"`
		Error  string `json:"error,omitempty"`
		Note   string `json:"note,omitempty"`
	}{output, result.Error, result.Note})
	return strings.TrimSpace(out.String())
}

// content is sent as one string unless it holds a file, since not every server reads lists.
type content []contentPart

func text(s string) content {
	if s == "" {
		return nil
	}
	return content{{Type: "text", Text: s}}
}

func (c content) MarshalJSON() ([]byte, error) {
	texts := make([]string, len(c))
	for i, part := range c {
		if part.Type != "text" {
			return json.Marshal([]contentPart(c))
		}
		texts[i] = part.Text
	}
	return json.Marshal(strings.Join(texts, "\n\n"))
}

// toFile converts an attachment. One that the protocol cannot carry becomes a mention, and !ok.
func toFile(file agent.File) (_ contentPart, ok bool) {
	kind, _, _ := mime.ParseMediaType(file.MIME)
	data := base64.StdEncoding.EncodeToString(file.Data)
	switch kind {
	case "image/png", "image/jpeg", "image/webp", "image/gif":
		return contentPart{Type: "image_url", Image: image{"data:" + kind + ";base64," + data}}, true
	case "application/pdf":
		return contentPart{Type: "file", File: document{"attachment.pdf", "data:" + kind + ";base64," + data}}, true
	case "audio/wav", "audio/x-wav", "audio/wave":
		return contentPart{Type: "input_audio", Audio: audio{"wav", data}}, true
	case "audio/mpeg", "audio/mp3":
		return contentPart{Type: "input_audio", Audio: audio{"mp3", data}}, true
	}
	return contentPart{Type: "text", Text: mention(file)}, false
}

func mention(file agent.File) string { return "[" + file.MIME + " attachment omitted]" }

// checkFiles refuses a turn whose own attachments cannot be sent.
func checkFiles(messages []agent.Message) error {
	for _, message := range messages[turnStart(messages):] {
		for _, part := range message.Parts {
			if !holdsFile(part) {
				continue
			}
			if _, ok := toFile(*part.File); !ok {
				return fail(agent.Lasting, fmt.Sprintf(
					"The model cannot read %.60q files; send PNG, JPEG, WebP, GIF, PDF, WAV or MP3.", part.File.MIME))
			}
		}
	}
	return nil
}

// turnStart returns the index of the latest message from the user that is not tool results.
func turnStart(messages []agent.Message) int {
	for i, message := range slices.Backward(messages) {
		if message.Role == agent.User && !slices.ContainsFunc(message.Parts, func(p agent.Part) bool { return p.Result != nil }) {
			return i
		}
	}
	return 0
}

func holdsFile(part agent.Part) bool { return part.File != nil && len(part.File.Data) > 0 }

func hasFiles(messages []agent.Message) bool {
	return slices.ContainsFunc(messages, func(m agent.Message) bool { return slices.ContainsFunc(m.Parts, holdsFile) })
}

// withoutEarlierFiles returns a copy in which the files of earlier turns are only mentioned.
func withoutEarlierFiles(messages []agent.Message) []agent.Message {
	messages = slices.Clone(messages)
	for i := range turnStart(messages) {
		parts := slices.Clone(messages[i].Parts)
		for j, part := range parts {
			if holdsFile(part) {
				parts[j] = agent.Part{Text: mention(*part.File)}
			}
		}
		messages[i].Parts = parts
	}
	return messages
}
