package cli

import (
	"context"
	"log/slog"

	"chief/config"
	"chief/features/connected"
	"chief/tools/mcp"
)

func (w *wiring) addConnectedTools() (err error) {
	if w.Connected, err = loadConnectedTools(w.cfg, w.log); err != nil || w.Connected == nil {
		return err
	}
	w.engines.Connected.Servers = w.Connected
	w.options.Senders[connected.Surface.Name] = w.engines.Connected
	w.Connected.Start(context.Background()) // They outlast the workers, so that a call under way can finish.
	w.closers = append(w.closers, func() error { w.Connected.Close(); return nil })
	return nil
}

// loadConnectedTools returns nil if none are configured.
func loadConnectedTools(cfg config.Config, log *slog.Logger) (*mcp.Servers, error) {
	if cfg.MCPConfig == "" {
		return nil, nil
	}
	variables, err := config.Variables()
	if err != nil {
		return nil, err
	}
	return mcp.Load(cfg.MCPConfig, func(name string) string { return variables[name] }, log)
}
