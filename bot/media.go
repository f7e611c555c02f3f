package bot

import (
	"context"
	"slices"

	"chief/agent"
	"chief/memory"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/extract"
)

// Images, PDFs and audio are sent again with every request, so those of earlier turns go along only up to this size.
const maxEarlierMedia = 10 << 20

// chooseMedia decides which of a turn's files, which are stored by id, go along with its requests.
func (b *Bot) chooseMedia(ctx context.Context, run *ledger.Run, turn *agent.Turn) (map[string]ledger.FileInfo, error) {
	r, room, chosen := b.Store.Read(ctx), maxMediaPerMessage, map[string]ledger.FileInfo{}
	choose := func(message agent.Message) error {
		for i, part := range message.Parts {
			if part.File == nil {
				continue
			}
			info, err := ledger.FindFile(r, run.Audience(), part.File.ID)
			if err != nil || info.Size > room {
				message.Parts[i].File = nil
				if message.Parts[i].Text, err = b.Prompts.Render("file_left_out", part.File.ID); err != nil {
					return err
				}
				continue
			}
			chosen[part.File.ID], room = info, room-info.Size
		}
		return nil
	}
	for _, prompt := range turn.Prompts() {
		if err := choose(*prompt); err != nil {
			return nil, err
		}
	}
	room = min(room, maxEarlierMedia)
	for _, message := range slices.Backward(turn.History) {
		if err := choose(message); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

// withMedia is a model whose requests get the content of their files. That is in
// memory only during a call, and not while tools work, which need memory of their own.
type withMedia struct {
	agent.Model
	store *storage.Store
	files map[string]ledger.FileInfo
}

func (m withMedia) Generate(ctx context.Context, req agent.Request, onText func(string)) (agent.Reply, error) {
	if len(m.files) == 0 {
		return m.Model.Generate(ctx, req, onText)
	}
	var sizes []int
	total := 0
	for _, info := range m.files {
		sizes, total = append(sizes, info.Size), total+info.Size
	}
	ctx, share, err := memory.Take(ctx, memory.Content, memory.Stored(sizes...))
	if err != nil {
		return agent.Reply{}, err
	}
	defer share.Release()
	if req.Messages, err = m.filled(m.store.Read(ctx), req.Messages); err != nil {
		return agent.Reply{}, err
	}
	share.Keep(total)
	return m.Model.Generate(ctx, req, onText)
}

// filled returns a copy of the messages, whose files have their content.
func (m withMedia) filled(r storage.Reader, messages []agent.Message) ([]agent.Message, error) {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Parts = slices.Clone(messages[i].Parts)
		for j, part := range messages[i].Parts {
			if part.File == nil {
				continue
			}
			file, err := ledger.GetFile(r, m.files[part.File.ID].FileRef)
			if err != nil {
				return nil, err
			}
			sent := &agent.File{ID: part.File.ID, MIME: part.File.MIME, Data: file.Data}
			if sent.MIME == gifType { // It is stored as it came, since it may be passed on.
				sent.MIME = "image/png"
				if sent.Data, _, err = extract.Still(file.Data); err != nil {
					return nil, err
				}
			}
			messages[i].Parts[j].File = sent
		}
	}
	return messages, nil
}

// withoutMedia is for the history of a run that failed. If a file was the cause, it would fail every later run too.
func withoutMedia(message agent.Message) agent.Message {
	message.Parts = slices.DeleteFunc(message.Parts, func(part agent.Part) bool { return part.File != nil })
	return message
}
