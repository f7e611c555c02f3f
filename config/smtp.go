package config

import (
	"cmp"
	"net"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const implicitTLSPort = 465

var (
	hostName      = regexp.MustCompile(`^[\w.-]+$`)
	loopbackHosts = []string{"localhost", "127.0.0.1", "::1"}
)

func (r *reader) smtp() SMTP {
	s := SMTP{
		Host:     strings.Trim(strings.ToLower(r.text("SMTP_HOST")), "[]"),
		Username: r.text("SMTP_USERNAME"),
		Password: Secret(r.text("SMTP_PASSWORD")),
	}
	s.Port, s.TLS = r.smtpPortAndTLS()
	from := r.text("SMTP_FROM")
	if !s.On() {
		return s
	}
	if !hostName.MatchString(s.Host) && net.ParseIP(s.Host) == nil {
		r.fail("SMTP_HOST", "must be a host alone, such as smtp.example.com: the port goes in SMTP_PORT")
	}
	switch addr, err := mail.ParseAddress(cmp.Or(from, s.Username)); {
	case err == nil:
		s.From = *addr
	case from == "":
		r.fail("SMTP_FROM", "is missing: set it to the address that chief sends from")
	default:
		r.fail("SMTP_FROM", "must be one address, such as chief@example.com or Chief <chief@example.com>")
	}
	r.checkSMTPLogin(s)
	return s
}

// smtpPortAndTLS lets each of the two settings suggest the other's default.
func (r *reader) smtpPortAndTLS() (int, string) {
	port, mode := 587, r.choice("SMTP_TLS", StartTLS, ImplicitTLS, NoTLS)
	if mode == ImplicitTLS {
		port = implicitTLSPort
	}
	if value := r.text("SMTP_PORT"); value != "" {
		n, err := strconv.ParseUint(value, 10, 16)
		if err != nil || n == 0 {
			r.fail("SMTP_PORT", "must be a port number, such as 587 or 465")
		}
		port = int(n)
	}
	if port == implicitTLSPort {
		return port, cmp.Or(mode, ImplicitTLS)
	}
	return port, cmp.Or(mode, StartTLS)
}

func (r *reader) checkSMTPLogin(s SMTP) {
	switch {
	case s.Username != "" && s.Password == "":
		r.fail("SMTP_PASSWORD", "is missing: set it, or remove SMTP_USERNAME to send without a login")
	case s.Username == "" && s.Password != "":
		r.fail("SMTP_USERNAME", "is missing: set it, or remove SMTP_PASSWORD to send without a login")
	case s.Password != "" && s.TLS == NoTLS && !slices.Contains(loopbackHosts, s.Host):
		r.fail("SMTP_TLS", "is none, which would send SMTP_PASSWORD over the network unencrypted: use starttls or tls")
	}
}
