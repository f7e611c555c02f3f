package bot

import (
	"context"
	"regexp"
	"strings"

	"chief/agent"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/document"
)

// view follows one attempt at a run, and shows it where its surface can.
type view struct {
	session *tools.Session
	// preview is nil if nothing is shown.
	preview Preview
	// text is the reply that is being written, of which the first shown bytes have been passed on.
	text  strings.Builder
	shown int
	// judged is how long the text was when it was last searched for unfinished links.
	judged int
}

// watch starts a view. The caller must close it before it ends the run.
func (b *Bot) watch(ctx context.Context, s *tools.Session) *view {
	v, run := &view{session: s}, s.Run
	if surface, ok := b.Sources[run.Place.Surface].(Previewer); ok && run.Attended() {
		lasting, place := context.WithoutCancel(ctx), run.Place
		v.preview = surface.Preview(ctx, run, PreviewStore{
			Save: func(shown ledger.Progress) error {
				return b.Store.WriteIn(lasting, run.Scope(), func(tx *storage.Tx) error { return ledger.SavePreview(tx, run, shown) })
			},
			Free: func() (bool, error) {
				sending, err := ledger.Sending(b.Store.Read(lasting), place)
				return !sending, err
			},
		})
	}
	return v
}

func (v *view) close() {
	if v.preview != nil {
		v.session.Run.Preview = v.preview.Close()
	}
}

func (v *view) show(e agent.Event) {
	switch e.Kind {
	case agent.TextDelta:
		v.text.WriteString(e.Text)
		v.flush(false)
		return
	case agent.UsageReport: // The reply has ended, though perhaps not well, so a link may still be cut short.
		v.flush(!v.session.Guarded())
	case agent.ToolResult:
	default:
		v.flush(e.Kind != agent.Reset)
		v.text.Reset()
		v.shown, v.judged = 0, 0
	}
	if signal, ok := signalOf(v.session.Box, e); ok && v.preview != nil {
		signal.Text = v.session.Named(signal.Text)
		v.preview.Show(signal)
	}
}

// judgeEvery is the fraction by which a text must grow before it is searched again, so that all searches together take linear time.
const judgeEvery = 256

// unfinishedID may yet become a name.
var unfinishedID = regexp.MustCompile(`<(?:[@#]\w*(?:\|[^<>\n]{0,80})?)?$`)

// flush passes on what is new of the text. A guarded run's links wait until they are whole, and can be judged.
func (v *view) flush(ended bool) {
	s, text := v.session, v.text.String()
	if v.preview == nil {
		return
	} else if s.Guarded() && !ended {
		if len(text) < v.judged+v.judged/judgeEvery {
			return
		}
		v.judged, text = len(text), text[:max(v.shown, document.Settled(text))]
	}
	if !ended {
		text = text[:len(text)-len(unfinishedID.FindString(text[v.shown:]))]
	}
	piece := s.Named(text[v.shown:])
	if v.shown = len(text); s.Guarded() {
		piece = tools.Unlink(s.Reader, s.Run, piece)
	}
	if piece != "" {
		v.preview.Show(Signal{Kind: Wrote, Text: piece})
	}
}
