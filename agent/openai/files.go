package openai

import (
	"encoding/base64"
	"fmt"
	"mime"
	"slices"
	"strings"

	"chief/agent"
)

// The types of part that carry a file.
const imagePart, filePart, audioPart = "image_url", "file", "input_audio"

var partTypes = map[string]string{
	"image/png": imagePart, "image/jpeg": imagePart, "image/webp": imagePart, "image/gif": imagePart,
	"application/pdf": filePart,
	"audio/wav":       audioPart, "audio/x-wav": audioPart, "audio/wave": audioPart, "audio/mpeg": audioPart, "audio/mp3": audioPart,
}

func kindOf(file agent.File) string {
	kind, _, _ := mime.ParseMediaType(file.MIME)
	return kind
}

// reads reports whether a file would reach the model. Anthropic's endpoint drops audio and PDFs without
// an error, no gateway can make its models hear, and the Responses API takes no audio.
func (m *Model) reads(file agent.File, q quirks) bool {
	anthropic := strings.HasSuffix(m.base.Hostname(), ".anthropic.com")
	switch partTypes[kindOf(file)] {
	case imagePart:
		return true
	case filePart:
		return !anthropic
	case audioPart:
		return !anthropic && !q.responses && !strings.Contains(strings.ToLower(m.name), "claude")
	}
	return false
}

// toFile converts an attachment. Any server may drop audio or a PDF unasked, so the model is told to expect one.
func toFile(file agent.File) content {
	kind, data := kindOf(file), base64.StdEncoding.EncodeToString(file.Data)
	part := contentPart{Type: partTypes[kind]}
	switch {
	case part.Type == imagePart:
		part.Image = image{"data:" + kind + ";base64," + data}
		return content{part}
	case part.Type == filePart:
		part.File = document{"attachment.pdf", "data:" + kind + ";base64," + data}
	case strings.Contains(kind, "wav"):
		part.Audio = audio{"wav", data}
	default:
		part.Audio = audio{"mp3", data}
	}
	return append(text("["+kind+" attachment follows. If it has not reached you, say that this model cannot read it.]"), part)
}

// checkFiles refuses a turn whose own attachments cannot be sent.
func (m *Model) checkFiles(turn []agent.Message, q quirks) error {
	for _, message := range turn {
		for _, part := range message.Parts {
			switch {
			case !holdsFile(part) || m.reads(*part.File, q):
			case partTypes[kindOf(*part.File)] != "":
				return unreadableFile()
			default:
				return fail(agent.Lasting, fmt.Sprintf(
					"The model cannot read %.60q files; send PNG, JPEG, WebP, GIF, PDF, WAV or MP3.", part.File.MIME))
			}
		}
	}
	return nil
}

func unreadableFile() *agent.Error {
	return fail(agent.Lasting, "The model cannot read the attached file; send its text instead, or choose an OPENAI_MODEL that reads such files.")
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
