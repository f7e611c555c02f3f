package cli

import (
	"fmt"
	"io"
	"log/slog"

	"chief/config"
)

// NewLog returns a logger that no secret of the configuration can get through.
func NewLog(cfg config.Config, w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: cfg.LogLevel, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		// Values are redacted before they are encoded, so that no escaping hides a secret, and JSON stays JSON.
		if _, level := a.Value.Any().(slog.Level); !level && (a.Value.Kind() == slog.KindString || a.Value.Kind() == slog.KindAny) {
			a.Value = slog.StringValue(cfg.Redact(fmt.Sprint(a.Value.Any())))
		}
		return a
	}}
	if cfg.LogFormat == config.LogJSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// redactor takes the secrets out of text that is written a whole line or more at a time.
type redactor struct {
	cfg config.Config
	w   io.Writer
}

func (r redactor) Write(text []byte) (int, error) {
	_, err := io.WriteString(r.w, r.cfg.Redact(string(text)))
	return len(text), err
}
