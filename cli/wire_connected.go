package cli

import (
	"context"
	"log/slog"

	"chief/bot"
	"chief/config"
	"chief/core"
	"chief/tools/mcp"
)

func (w *wiring) addConnectedTools() (err error) {
	if w.Connected, err = loadConnectedTools(w.cfg, w.log); err != nil || w.Connected == nil {
		return err
	}
	w.box.Connected, w.options.Senders[core.Tool] = w.Connected, bot.ToolCaller{Servers: w.Connected}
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
