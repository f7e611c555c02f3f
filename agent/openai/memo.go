package openai

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
)

// memo is what came with a reply or a call, and goes back with it to the same model.
// It is stored as a part's Signature.
type memo struct {
	Fields fields `json:"fields,omitempty"`
	// Tagged and Thinking are reasoning that came within the content: between tags, or as parts of a list.
	Tagged   string `json:"tagged,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	// The Responses API names each item, and has items of encrypted reasoning.
	Item      string            `json:"item,omitempty"`
	Phase     string            `json:"phase,omitempty"`
	Reasoning []json.RawMessage `json:"reasoning,omitempty"`
}

func (m memo) signature() []byte {
	if encoded := encode(m); string(encoded) != "{}" {
		return encoded
	}
	return nil
}

func readMemo(signature []byte) (m memo) {
	_ = json.Unmarshal(signature, &m) // Another adapter's is no use here.
	return m
}

// encode is for values that were decoded from JSON or are made of strings, and so cannot fail.
func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// opaqueName matches the names that servers give to reasoning and its seals, such as reasoning_details,
// thinking_blocks and extra_content. Other unknown fields are dropped: some servers refuse their own.
var opaqueName = regexp.MustCompile(`(?i)reasoning|think|thought|signature|encrypted|extra_content|provider_specific`)

// fields are members of a JSON object that mean something only to the server.
type fields map[string]json.RawMessage

// beside encodes an object with the fields added to it.
func (f fields) beside(object any) ([]byte, error) {
	encoded, err := json.Marshal(object)
	if err != nil || len(f) == 0 {
		return encoded, err
	}
	return slices.Concat(encoded[:len(encoded)-1], []byte(","), encode(f)[1:]), nil
}

// pieces gathers opaque fields as they are streamed.
type pieces map[string][]json.RawMessage

func (p pieces) add(from fields) {
	for name, value := range from {
		if opaqueName.MatchString(name) && !isEmpty(value) {
			p[name] = append(p[name], value)
		}
	}
}

func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(value))
}

// joined makes each field whole: strings run on, lists are of blocks, and of anything else the last counts.
func (p pieces) joined() fields {
	whole := fields{}
	for name, values := range p {
		switch values[0][0] {
		case '"':
			whole[name] = joinStrings(values)
		case '[':
			whole[name] = joinBlocks(values)
		default:
			whole[name] = values[len(values)-1]
		}
	}
	return whole
}

func joinStrings(values []json.RawMessage) json.RawMessage {
	var whole []byte
	for _, value := range values {
		whole = append(whole, stringIn(value)...)
	}
	return encode(string(whole))
}

// stringIn returns "" for a value that is no string.
func stringIn(value json.RawMessage) (s string) {
	_ = json.Unmarshal(value, &s)
	return s
}

// block is an entry of a list such as reasoning_details. Its prose comes in fragments, and
// then its signature, which is valid only for all of the prose in one entry.
type block struct {
	fields fields
	prose  pieces
}

var proseNames = []string{"text", "summary", "thinking"}

func joinBlocks(lists []json.RawMessage) json.RawMessage {
	var blocks []block
	for _, list := range lists {
		var fragments []fields
		if json.Unmarshal(list, &fragments) != nil {
			return lists[len(lists)-1]
		}
		for _, fragment := range fragments {
			if len(blocks) == 0 || !blocks[len(blocks)-1].continuedBy(fragment) {
				blocks = append(blocks, block{fields{}, pieces{}})
			}
			blocks[len(blocks)-1].add(fragment)
		}
	}
	whole := make([]fields, len(blocks))
	for i, b := range blocks {
		maps.Copy(b.fields, b.prose.joined())
		whole[i] = b.fields
	}
	return encode(whole)
}

func (b block) continuedBy(next fields) bool {
	sealed := !isEmpty(b.fields["signature"]) || !isEmpty(b.fields["data"])
	return !sealed && bytes.Equal(b.fields["type"], next["type"]) && bytes.Equal(b.fields["index"], next["index"])
}

func (b block) add(fragment fields) {
	for name, value := range fragment {
		if slices.Contains(proseNames, name) && stringIn(value) != "" {
			b.prose[name] = append(b.prose[name], value)
		} else if isEmpty(b.fields[name]) {
			b.fields[name] = value
		}
	}
}
