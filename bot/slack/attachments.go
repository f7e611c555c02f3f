package slack

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

// file is one of Slack's, of which an event may hold only a stub.
type file struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	MIME     string `json:"mimetype"`
	Subtype  string `json:"subtype"`
	Size     int    `json:"size"`
	External bool   `json:"is_external"`
	URL      string `json:"url_private"`
	Download string `json:"url_private_download"`
}

// mime sees through a voice clip, which some of Slack's apps record in a container for video.
func (f file) mime() string {
	if container, video := strings.CutPrefix(f.MIME, "video/"); video && f.Subtype == "slack_audio" {
		return "audio/" + container
	}
	return f.MIME
}

// Fetch implements bot.Fetcher.
func (s *Surface) Fetch(ctx context.Context, attachments []ledger.Attachment) error {
	for i := range attachments {
		a := &attachments[i]
		if a.Source == "" {
			continue
		}
		err := s.download(ctx, a)
		if refusal, ok := errors.AsType[core.Refusal](err); ok {
			a.Problem = string(refusal)
		} else if lasting(err) {
			a.Problem = bot.Explain(fault(err))
		} else if err != nil {
			return fault(err)
		}
	}
	return nil
}

func (s *Surface) download(ctx context.Context, a *ledger.Attachment) error {
	if a.Size > bot.MaxFileSize {
		return core.Refusal(bot.FileTooLarge)
	}
	id, _, _ := strings.Cut(a.Source, "/")
	info, err := s.postForm(ctx, "files.info", url.Values{"file": {id}})
	if err != nil {
		return err
	}
	file := info.File
	if a.Name, a.MIME = file.Name, file.mime(); file.External {
		return core.Refusal("It is kept outside Slack, so please attach a copy.")
	}
	content := &capped{data: make([]byte, 0, min(max(file.Size, 0), bot.MaxFileSize)), room: bot.MaxFileSize}
	err = s.api.GetFileContext(ctx, cmp.Or(file.Download, file.URL), content)
	status, answered := errors.AsType[slack.StatusCodeError](err)
	_, unanswered := errors.AsType[net.Error](err)
	switch {
	case content.room < 0:
		return core.Refusal(bot.FileTooLarge)
	case err == nil, unanswered, errors.Is(err, io.ErrUnexpectedEOF), answered && status.Retryable(), paced(err) > 0:
		a.Data = content.data
		return err
	}
	return core.Refusal("Slack would not give it to me.")
}

// capped collects what is written, until there is no room.
type capped struct {
	data []byte
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.room -= len(p); c.room < 0 {
		return 0, io.ErrShortWrite
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
