package slack

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
)

// Slack shares a file only after scanning it. A share that may have been asked
// for is looked for this many times, this far apart, before the file is uploaded anew.
const (
	scanChecks = 4
	scanWait   = 15 * time.Second
)

// upload shares the parcel's one file. Only the last of its three steps shows
// anything, and that works once for a file id, so the id is stored before it.
func (s *Surface) upload(ctx context.Context, p *parcel) error {
	channel, err := s.channelID(ctx, p.Place)
	if err != nil {
		return err
	}
	if p.Progress.Upload == "" {
		if p.Progress.Upload, err = s.transfer(ctx, p); err != nil {
			return err
		}
		p.Unsure = false
		if err := p.save(); err != nil {
			return err
		}
	}
	if p.Unsure {
		_, ts, err := s.readBack(ctx, p, func(m posted) bool {
			return slices.ContainsFunc(m.Files, func(f file) bool { return f.ID == p.Progress.Upload })
		})
		if err != nil || ts != "" {
			return err
		}
	}
	if err := s.takeTurn(ctx, p); err != nil {
		return err
	}
	_, err = s.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{
		Files: []slack.FileSummary{{ID: p.Progress.Upload, Title: p.Files[0].Title}}, Channel: channel, ThreadTimestamp: p.Place.Thread,
	})
	if !lasting(err) || !p.Unsure && p.Faults == 0 {
		return err
	}
	// Either an earlier attempt did complete it, or the id has expired meanwhile.
	if p.Faults >= scanChecks || !p.Unsure {
		if refusals[code(err)] != "" || p.Faults > 2*scanChecks {
			return err
		}
		p.Progress.Upload = ""
	}
	return &bot.Fault{Kind: bot.Passing, Reason: "Slack has not shared the file yet.", Wait: scanWait, Cause: err}
}

func (s *Surface) transfer(ctx context.Context, p *parcel) (id string, err error) {
	file := p.Files[0]
	slot, err := s.api.GetUploadURLExternalContext(ctx, slack.GetUploadURLExternalParameters{FileName: file.Name, FileSize: len(file.Data)})
	if err != nil {
		return "", err
	}
	err = s.api.UploadToURL(ctx, slack.UploadToURLParameters{UploadURL: slot.UploadURL, Filename: file.Name, Reader: bytes.NewReader(file.Data)})
	if err != nil {
		return "", err
	}
	return slot.FileID, nil
}
