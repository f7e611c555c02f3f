package cli

import (
	"chief/bot/email"
	"chief/bot/email/smtp"
	"chief/storage"
)

func (w *wiring) addMail() error {
	if w.box.Mail = w.cfg.SMTP.On(); w.box.Mail {
		w.options.Senders[storage.Mail] = email.Sender{Client: smtp.New(w.cfg.SMTP, w.env.Roots)}
	}
	return nil
}
