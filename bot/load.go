package bot

import (
	"cmp"
	"context"
	"slices"

	"chief/memory"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/extract"
)

// load waits for the memory that a message's attachments need, and then gives them their content.
// It puts the message's own first. Those beyond MaxFiles are not read, and so not loaded.
func (b *Bot) load(ctx context.Context, run *ledger.Run, attachments []ledger.Attachment) (context.Context, *memory.Share, error) {
	ownFirst(attachments)
	attachments = attachments[:min(len(attachments), MaxFiles)]
	ctx, share, err := memory.Take(ctx, memory.Content, needOf(attachments))
	if err != nil {
		return ctx, nil, err
	}
	err = ledger.LoadContent(b.Store.Read(ctx), run.ID, attachments)
	if fetcher, ok := b.Sources[run.Place.Surface].(Fetcher); ok && err == nil {
		err = fetcher.Fetch(ctx, attachments)
	}
	if err != nil {
		share.Release()
		return ctx, nil, err
	}
	share.Keep(needOf(attachments))
	return ctx, share, nil
}

func ownFirst(attachments []ledger.Attachment) {
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(attachments, func(a, b ledger.Attachment) int { return rank[a.Earlier] - rank[b.Earlier] })
}

// needOf is the memory for taking attachments in. One of unknown size may be as large as any.
func needOf(attachments []ledger.Attachment) int {
	var sizes []int
	text := 0
	for _, a := range attachments {
		size := cmp.Or(len(a.Data), a.Size)
		if size == 0 && a.Source != "" {
			size = MaxFileSize
		}
		if size > MaxFileSize || a.Problem != "" {
			continue
		}
		if sizes = append(sizes, size); mediaType(a) == "" {
			text += extract.TextNeed(size)
		}
	}
	return memory.Stored(sizes...) + text
}

// shareFor waits for the memory that a delivery's files need.
func shareFor(ctx context.Context, r storage.Reader, files []ledger.FileRef) (*memory.Share, error) {
	var sizes []int
	for _, ref := range files {
		info, err := ledger.GetFileInfo(r, ref)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, info.Size)
	}
	_, share, err := memory.Take(ctx, memory.Content, memory.Stored(sizes...))
	return share, err
}
