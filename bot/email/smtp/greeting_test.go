package smtp

import (
	"net"
	"net/mail"
	"strings"
	"testing"

	"chief/config"
	"chief/e2e/fakesmtp"
)

func sendFrom(t *testing.T, hostname string, options fakesmtp.Options) error {
	t.Helper()
	server := fakesmtp.New(options)
	defer server.Close()
	client := New(config.SMTP{Host: server.Host, Port: server.Port, TLS: config.NoTLS, From: mail.Address{Address: "chief@example.com"}}, nil)
	client.hostname = hostname
	return client.Send(t.Context(), Message{ID: "n1", To: []string{"dana@example.com"}, Subject: "Note", Text: "Hello"}, func() error { return nil })
}

func TestMailGoesFromAMachineWithoutAFullName(t *testing.T) {
	for _, hostname := range []string{"box7", "", "3f2a9c1b7d", "my_box.example.com", "Dana’s Mac.local", "box7.example.com"} {
		if err := sendFrom(t, hostname, fakesmtp.Options{}); err != nil {
			t.Errorf("%q: %v", hostname, err)
		}
	}
}

func TestTheGreetingIsAPublicNameOrTheAddress(t *testing.T) {
	for _, c := range [][3]string{
		{"box7.example.com", "192.0.2.1", "box7.example.com"},
		{"box7.local", "192.0.2.1", "[192.0.2.1]"},
		{"localhost.localdomain", "2001:db8::1", "[IPv6:2001:db8::1]"},
	} {
		if got := greetingName(c[0], &net.TCPAddr{IP: net.ParseIP(c[1])}); got != c[2] {
			t.Errorf("%s at %s greets as %s", c[0], c[1], got)
		}
	}
}

func TestARefusedGreetingIsNotBlamedOnTheRecipient(t *testing.T) {
	err := sendFrom(t, "box7", fakesmtp.Options{NamesOnly: true})
	if err == nil || !strings.Contains(err.Error(), "host name") || strings.Contains(err.Error(), "dana@") {
		t.Errorf("got %v", err)
	}
}
