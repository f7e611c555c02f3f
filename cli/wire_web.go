package cli

import (
	"context"
	"fmt"
	"net/netip"

	"chief/bot"
	"chief/bot/web"
	"chief/core"
)

// addWeb comes after addSlack, whose answers to /chief web it fills in.
func (w *wiring) addWeb() error {
	addr, err := netip.ParseAddrPort(w.Addr.String())
	if err != nil {
		return err
	}
	server := web.New(web.Options{Config: w.cfg, Store: w.Store.Store, Bot: func() *bot.Bot { return w.Bot }, Addr: addr, Log: w.log})
	w.options.Sources[core.Web], w.options.Senders[core.Web] = server, server
	if slack, ok := w.options.Senders[core.Slack]; ok {
		w.options.Senders[core.Slack] = server.WithLinks(slack)
	}
	w.routes.Handle("/", server.Handler())
	w.ready = append(w.ready, server.UpdateOwner)
	withdraw, err := advertise(w.cfg.DataDir, server.Local())
	if err != nil {
		return err
	}
	w.closers = append(w.closers, withdraw)
	return w.welcome(server)
}

// welcome prints the owner's sign-in link, which must stay out of the log.
func (w *wiring) welcome(server *web.Server) error {
	if w.env.Out == nil {
		return nil
	}
	link, err := server.Link(context.Background(), web.OwnerID)
	if err == nil {
		fmt.Fprintf(w.env.Out, "\nOpen chief in your browser:\n\n    %s\n\nThe link works once, within %.0f minutes. `chief token --link` prints another.\n\n",
			link, web.SignInLinkLife.Minutes())
	}
	return err
}
