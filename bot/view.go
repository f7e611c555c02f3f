package bot

import (
	"context"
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
	links []string
}

// watch starts a view. The caller must close it before it ends the run.
func (b *Bot) watch(ctx context.Context, s *tools.Session, steps []agent.Step) *view {
	v, run := &view{session: s, links: tools.OutcomeOf(steps).Links}, s.Run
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
	case agent.UsageReport: // The reply has ended, though perhaps not well.
	case agent.ToolResult:
		v.links = append(v.links, tools.EffectOf(*e.Result).Links...)
	default:
		v.flush(e.Kind != agent.Reset)
		v.text.Reset()
		v.shown = 0
	}
	if signal, ok := signalOf(v.session.Box, e); ok && v.preview != nil {
		v.preview.Show(signal)
	}
}

// flush passes on what is new of the text. A guarded run's links wait until they are whole, and can be judged.
func (v *view) flush(ended bool) {
	s, text := v.session, v.text.String()
	if v.preview == nil {
		return
	} else if s.Guarded() && !ended {
		text = text[:max(v.shown, document.Settled(text))]
	}
	piece := text[v.shown:]
	if v.shown = len(text); s.Guarded() {
		piece = tools.Unlink(s.Reader, s.Run, v.links, piece)
	}
	if piece != "" {
		v.preview.Show(Signal{Kind: Wrote, Text: piece})
	}
}
