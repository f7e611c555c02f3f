package cli

import (
	"io"
	"log/slog"

	"chief/config"
)

// NewLog returns a logger that no secret of the configuration can get through.
func NewLog(cfg config.Config, w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(redactor{cfg, w}, &slog.HandlerOptions{Level: cfg.LogLevel}))
}

// redactor relies on slog writing each record whole.
type redactor struct {
	cfg config.Config
	w   io.Writer
}

func (r redactor) Write(record []byte) (int, error) {
	_, err := io.WriteString(r.w, r.cfg.Redact(string(record)))
	return len(record), err
}
