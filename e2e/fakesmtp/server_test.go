package fakesmtp

import (
	"cmp"
	"fmt"
	"net/smtp"
	"strings"
	"testing"
)

const header = "From: a@example.com\r\nDate: Fri, 08 Jan 2027 09:00:00 +0000\r\nMessage-ID: <1@example.com>\r\n"

func send(s *Server, message string) error {
	client, err := smtp.Dial(fmt.Sprintf("%s:%d", s.Host, s.Port))
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	if err := cmp.Or(client.Hello("client.example.com"), client.Mail("a@example.com"), client.Rcpt("b@example.com")); err != nil {
		panic(err) // These tests are about the content.
	}
	w, err := client.Data()
	if err != nil {
		return err
	}
	_, err = w.Write([]byte(message))
	return cmp.Or(err, w.Close())
}

func TestWaitWakesForAMailFromAnotherClient(t *testing.T) {
	s := New(Options{})
	defer s.Close()
	sent := make(chan error)
	go func() { sent <- send(s, header+"Subject: =?utf-8?q?caf=C3=A9?=\r\n\r\nHello\r\n") }()
	if err := s.Wait(t.Context(), func() bool { return len(s.Mails()) == 1 }); err != nil {
		t.Fatal(err)
	}
	if m, err := s.Mails()[0], <-sent; err != nil || m.Subject != "café" || m.Text != "Hello\n" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestRefusesWhatRealServersRefuse(t *testing.T) {
	s := New(Options{})
	defer s.Close()
	for name, message := range map[string]string{
		"no date":     "From: a@example.com\r\n\r\nHello",
		"two senders": header + "From: c@example.com\r\n\r\nHello",
		"bad address": header + "To: nobody\r\n\r\nHello",
		"long line":   header + "\r\n" + strings.Repeat("x", 1100),
	} {
		if err := send(s, message); err == nil || len(s.Mails()) > 0 {
			t.Fatalf("%s was accepted", name)
		}
	}
}
