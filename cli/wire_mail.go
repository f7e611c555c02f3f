package cli

import (
	"context"

	"chief/bot/email"
	"chief/bot/slack"
	"chief/bot/web"
	"chief/core"
)

func (w *wiring) addMail() error {
	if w.box.Mail = w.cfg.SMTP.On(); !w.box.Mail {
		return nil
	}
	surface := email.New(w.cfg, w.env.Roots, w.Store.Store, w.log)
	// Also without IMAP: mail that was taken in earlier may still be approved.
	w.options.Sources[core.Mail], w.options.Senders[core.Mail] = surface, surface
	if !w.cfg.IMAP.On() {
		return nil
	}
	people := email.People{Owner: core.Person{ID: web.OwnerID, Surface: core.Web, Email: w.cfg.OwnerEmail}}
	if workspace, ok := w.options.Sources[core.Slack].(*slack.Surface); ok {
		people.Slack = workspace
	}
	w.services = append(w.services, func(ctx context.Context) error {
		w.Store.Alone(ctx, "mailbox", func(ctx context.Context) { surface.Watch(ctx, w.Bot, people) })
		return nil
	})
	w.checks = append(w.checks, surface.Ready)
	return nil
}
