package openai

import (
	"encoding/base64"
	"fmt"
	"mime"
	"slices"

	"chief/agent"
)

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
