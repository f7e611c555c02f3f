package config

import (
	"cmp"
	"net"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var hostName = regexp.MustCompile(`^[\w.-]+$`)

// IsLoopback reports whether host is this machine, the only place where a login may go unencrypted.
func IsLoopback(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host)
}

// protocol is what sets the settings of SMTP and IMAP apart.
type protocol struct {
	prefix             string
	plainPort, tlsPort int
	defaultTLS         string
}

var (
	smtpProtocol = protocol{"SMTP", 587, 465, StartTLS}
	imapProtocol = protocol{"IMAP", 143, 993, ImplicitTLS}
)

// server is the settings that SMTP and IMAP share.
type server struct {
	host, tls, username string
	port                int
	password            Secret
}

func (s server) usesOAuth() bool { return s.host != "" && s.username != "" && s.password == "" }

func (r *reader) mail() (SMTP, IMAP, MailOAuth) {
	oauth := r.mailOAuth()
	out, in := r.server(smtpProtocol, oauth), r.server(imapProtocol, oauth)
	if oauth.On() && !out.usesOAuth() && !in.usesOAuth() {
		r.fail("MAIL_OAUTH_TOKEN_URL", "would not be used: set SMTP_HOST and SMTP_USERNAME, and remove SMTP_PASSWORD; "+
			"or do the same for IMAP")
	}
	smtp := SMTP{Host: out.host, Port: out.port, Username: out.username, Password: out.password, TLS: out.tls}
	smtp.From = r.sender(smtp)
	imap := IMAP{Host: in.host, Port: in.port, Username: in.username, Password: in.password, TLS: in.tls}
	imap.AuthServer = r.authServer(imap.Host, smtp.From.Address)
	switch {
	case imap.On() && !smtp.On():
		r.fail("IMAP_HOST", "needs SMTP_HOST, so that chief can answer the mail that it reads")
	case imap.On() && imap.Username == "" && imap.Password == "":
		r.fail("IMAP_USERNAME", "is missing: set it to the login of chief's mailbox")
	}
	return smtp, imap, oauth
}

func (r *reader) server(p protocol, oauth MailOAuth) server {
	s := server{
		host:     strings.Trim(strings.ToLower(r.text(p.prefix+"_HOST")), "[]"),
		username: r.text(p.prefix + "_USERNAME"),
		password: Secret(r.text(p.prefix + "_PASSWORD")),
	}
	s.port, s.tls = r.portAndTLS(p)
	if s.host == "" {
		return s
	}
	if !hostName.MatchString(s.host) && net.ParseIP(s.host) == nil {
		r.fail(p.prefix+"_HOST", "must be a host alone, such as mail.example.com: the port goes in "+p.prefix+"_PORT")
	}
	switch {
	case s.usesOAuth() && !oauth.On():
		r.fail(p.prefix+"_PASSWORD", "is missing, and "+p.prefix+"_USERNAME asks for a login: set it, or set MAIL_OAUTH_TOKEN_URL")
	case s.username == "" && s.password != "":
		r.fail(p.prefix+"_USERNAME", "is missing: set it to the login that "+p.prefix+"_PASSWORD belongs to")
	case s.username != "" && s.tls == NoTLS && !IsLoopback(s.host):
		r.fail(p.prefix+"_TLS", "is none, which would send the login over the network unencrypted: use starttls or tls")
	}
	return s
}

// portAndTLS lets each of the two settings suggest the other's default.
func (r *reader) portAndTLS(p protocol) (int, string) {
	port, mode := p.plainPort, r.choice(p.prefix+"_TLS", StartTLS, ImplicitTLS, NoTLS)
	if cmp.Or(mode, p.defaultTLS) == ImplicitTLS {
		port = p.tlsPort
	}
	if value := r.text(p.prefix + "_PORT"); value != "" {
		n, err := strconv.ParseUint(value, 10, 16)
		if err != nil || n == 0 {
			r.fail(p.prefix+"_PORT", "must be a port number, such as "+strconv.Itoa(port))
		}
		port = int(n)
	}
	usual := map[int]string{p.plainPort: StartTLS, p.tlsPort: ImplicitTLS}
	return port, cmp.Or(mode, usual[port], p.defaultTLS)
}

func (r *reader) sender(s SMTP) mail.Address {
	from := r.text("SMTP_FROM")
	switch addr, err := mail.ParseAddress(cmp.Or(from, s.Username)); {
	case !s.On():
	case err == nil:
		return *addr
	case from == "":
		r.fail("SMTP_FROM", "is missing: set it to the address that chief sends from")
	default:
		r.fail("SMTP_FROM", "must be one address, such as chief@example.com or Chief <chief@example.com>")
	}
	return mail.Address{}
}

var knownAuthServers = map[string]string{
	"imap.gmail.com":        "mx.google.com",
	"imap.googlemail.com":   "mx.google.com",
	"outlook.office365.com": "mx.microsoft.com",
	"outlook.office.com":    "mx.microsoft.com",
	"imap-mail.outlook.com": "mx.microsoft.com",
}

// authServer returns the pinned ids, else the provider's known one, else the domains of the mailbox and its host.
func (r *reader) authServer(host, mailbox string) []string {
	var ids []string
	for _, id := range r.list("IMAP_AUTH_SERVER") {
		if !hostName.MatchString(strings.TrimPrefix(id, "*.")) {
			r.fail("IMAP_AUTH_SERVER", "must be the first word of your provider's Authentication-Results header, such as mx.example.com")
		}
		ids = append(ids, strings.ToLower(id))
	}
	if len(ids) > 0 || host == "" {
		return ids
	}
	if id, ok := knownAuthServers[host]; ok {
		return []string{id}
	}
	for _, name := range []string{host, strings.ToLower(mailbox[strings.LastIndex(mailbox, "@")+1:])} {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil && net.ParseIP(name) == nil {
			ids = append(ids, "*."+domain)
		}
	}
	return slices.Compact(ids)
}

func (r *reader) mailOAuth() MailOAuth {
	o := MailOAuth{
		TokenURL:     r.url("MAIL_OAUTH_TOKEN_URL"),
		ClientID:     r.key("MAIL_OAUTH_CLIENT_ID").Reveal(),
		ClientSecret: r.key("MAIL_OAUTH_CLIENT_SECRET"),
		RefreshToken: r.key("MAIL_OAUTH_REFRESH_TOKEN"),
		Scope:        strings.Join(r.list("MAIL_OAUTH_SCOPE"), " "),
	}
	switch u, err := url.Parse(o.TokenURL); {
	case o == MailOAuth{}:
	case o.TokenURL == "":
		r.fail("MAIL_OAUTH_TOKEN_URL", "is missing: set it to the provider's token endpoint, or remove the other MAIL_OAUTH settings")
	case err == nil && u.Scheme == "http" && !IsLoopback(u.Hostname()):
		r.fail("MAIL_OAUTH_TOKEN_URL", "must start with https://, as secrets are sent to it")
	case o.ClientID == "":
		r.fail("MAIL_OAUTH_CLIENT_ID", "is missing: copy it from the application that you registered with the provider")
	case o.ClientSecret == "" && o.RefreshToken == "":
		r.fail("MAIL_OAUTH_CLIENT_SECRET", "is missing: set it, MAIL_OAUTH_REFRESH_TOKEN, or both")
	}
	return o
}
