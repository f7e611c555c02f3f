package slack

import (
	"context"
	"strings"
)

// Permalink returns the address of a message, which needs no call of its own. thread is that of a reply.
// It is empty while Slack has not said who chief is.
func (s *Surface) Permalink(ctx context.Context, channel, ts, thread string) string {
	self, err := s.identity(ctx)
	if err != nil {
		return ""
	}
	link := strings.TrimSuffix(self.URL, "/") + "/archives/" + channel + "/p" + strings.Replace(ts, ".", "", 1)
	if thread != "" && thread != ts {
		link += "?thread_ts=" + thread + "&cid=" + channel
	}
	return link
}
