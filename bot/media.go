package bot

import (
	"context"
	"slices"

	"chief/agent"
	"chief/storage/ledger"
)

// Images, PDFs and audio are sent again with every request, so those of earlier turns go along only up to this size.
const maxEarlierMedia = 10 << 20

// attachMedia puts the content back into a turn's files, which are stored by id.
func (b *Bot) attachMedia(ctx context.Context, run *ledger.Run, turn *agent.Turn) error {
	r, room := b.Store.Read(ctx), maxMediaPerMessage
	load := func(message agent.Message) error {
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
			file, err := ledger.GetFile(r, info.FileRef)
			if err != nil {
				return err
			}
			part.File.Data, room = file.Data, room-info.Size
		}
		return nil
	}
	if err := load(turn.Prompt); err != nil {
		return err
	}
	room = min(room, maxEarlierMedia)
	for _, message := range slices.Backward(turn.History) {
		if err := load(message); err != nil {
			return err
		}
	}
	return nil
}

// withoutMedia is for the history of a run that failed. If a file was the cause, it would fail every later run too.
func withoutMedia(message agent.Message) agent.Message {
	message.Parts = slices.DeleteFunc(message.Parts, func(part agent.Part) bool { return part.File != nil })
	return message
}
