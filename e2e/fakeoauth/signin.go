package fakeoauth

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// A grant is what one person allowed at one sign-in.
type grant struct {
	person           string
	scopes           []string
	offline, revoked bool
}

// A consent waits for its code to be exchanged.
type consent struct {
	*grant
	challenge, redirect string
}

// Consent follows a sign-in link as person, who allows all but the withheld scopes. It returns the address to which the
// browser is then sent.
func (s *Server) Consent(link, person string, withheld ...string) (string, error) {
	return s.visit(link, http.Header{"Person": {person}, "Withheld": withheld})
}

// Deny is Consent by someone who presses Cancel.
func (s *Server) Deny(link string) (string, error) { return s.visit(link, http.Header{}) }

func (s *Server) visit(link string, choices http.Header) (string, error) {
	if !strings.HasPrefix(link, s.URL+"/") {
		return "", fmt.Errorf("the link %q leads elsewhere", link)
	}
	r, err := http.NewRequest(http.MethodGet, link, nil) //nolint:noctx // Loopback.
	if err != nil {
		return "", err
	}
	r.Header = choices
	answer, err := s.Client().Transport.RoundTrip(r)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusFound {
		why, _ := io.ReadAll(answer.Body)
		return "", fmt.Errorf("the link was refused: %s", why)
	}
	return answer.Header.Get("Location"), nil
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	back, err := url.Parse(q.Get("redirect_uri"))
	switch {
	case q.Get("client_id") != ClientID || q.Get("response_type") != "code" || q.Get("scope") == "":
		http.Error(w, "invalid_request", http.StatusBadRequest)
		return
	case q.Get("code_challenge_method") != "S256" || q.Get("code_challenge") == "":
		http.Error(w, "PKCE is required", http.StatusBadRequest)
		return
	case err != nil || back.Scheme != "https" && back.Hostname() != "localhost" && back.Hostname() != "127.0.0.1":
		http.Error(w, "redirect_uri_mismatch", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := url.Values{"state": {q.Get("state")}}
	if person := r.Header.Get("Person"); person == "" {
		answer.Set("error", "access_denied")
	} else {
		scopes := slices.DeleteFunc(strings.Fields(q.Get("scope")), func(scope string) bool {
			return slices.Contains(r.Header.Values("Withheld"), scope)
		})
		code := s.secret("4/code")
		s.codes[code] = consent{&grant{person: person, scopes: scopes, offline: s.dialect.Offline(r)}, q.Get("code_challenge"), back.String()}
		answer.Set("code", code)
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

type tokens struct {
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token,omitempty"`
	ID        string `json:"id_token,omitempty"`
	Type      string `json:"token_type"`
	Scope     string `json:"scope,omitempty"`
	ExpiresIn int    `json:"expires_in,omitempty"`
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	refreshing := r.PostFormValue("grant_type") == "refresh_token"
	s.mu.Lock()
	before := s.beforeRefresh
	s.mu.Unlock()
	if refreshing && before != nil {
		before()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	refuse := func(status int, code string) {
		// Providers do echo what they were sent.
		JSON(w, status, map[string]string{"error": code, "error_description": "Refused: " + r.PostForm.Encode()})
	}
	if status := next(&s.tokenFaults); status == http.StatusUnauthorized ||
		r.PostFormValue("client_id") != ClientID || r.PostFormValue("client_secret") != ClientSecret {
		refuse(http.StatusUnauthorized, "invalid_client")
		return
	} else if status != http.StatusOK {
		refuse(status, "temporarily_unavailable")
		return
	}
	g := s.redeem(r.PostForm)
	if g == nil || g.revoked {
		refuse(http.StatusBadRequest, "invalid_grant")
		return
	}
	JSON(w, http.StatusOK, s.issue(g, refreshing))
}

func (s *Server) redeem(form url.Values) *grant {
	switch form.Get("grant_type") {
	case "refresh_token":
		s.refreshes++
		if s.dialect.Rotates {
			defer delete(s.refresh, form.Get("refresh_token"))
		}
		if token := form.Get("refresh_token"); s.refresh[token] != nil || !strings.HasPrefix(token, "refresh-") {
			return s.refresh[token]
		}
		return s.inherited
	case "authorization_code":
		c := s.codes[form.Get("code")]
		delete(s.codes, form.Get("code"))
		if c.redirect == form.Get("redirect_uri") && c.challenge == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) {
			return c.grant
		}
	}
	return nil
}

func (s *Server) issue(g *grant, refreshing bool) tokens {
	t := tokens{Access: s.secret("access"), Type: "Bearer", Scope: strings.Join(s.dialect.Echo(g.scopes), " "), ExpiresIn: 3599}
	s.access[t.Access] = g
	if g.offline && (!refreshing || s.dialect.Rotates) {
		t.Refresh = s.secret("refresh")
		s.refresh[t.Refresh] = g
	}
	if s.terse {
		t.Scope, t.ExpiresIn = "", 0
	} else if slices.Contains(g.scopes, "openid") {
		claims := fmt.Appendf(nil, `{"aud":%q,%q:%q}`, ClientID, s.dialect.AddressClaim, g.person)
		t.ID = "eyJhbGciOiJSUzI1NiJ9." + base64.RawURLEncoding.EncodeToString(claims) + ".c2lnbmF0dXJl"
	}
	return t
}

func (s *Server) secret(kind string) string {
	random := rand.Text()
	s.secrets = append(s.secrets, random)
	return kind + "-" + random
}

// Secrets lists the random part of every code and token issued so far, which reads the same when escaped.
func (s *Server) Secrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.secrets)
}

// Terse has answers with tokens leave out all that OAuth lets them: the ID token, the scopes and the lifetime.
func (s *Server) Terse(terse bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.terse = terse
}

// Expire ends every access token, earlier than promised.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
}

// Revoke ends all that person has granted.
func (s *Server) Revoke(person string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.refresh {
		g.revoked = g.revoked || g.person == person
	}
}

// Inherit takes the refresh tokens that an earlier Server issued as person's, for tests that open an old database.
func (s *Server) Inherit(person string, scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inherited = &grant{person: person, scopes: scopes, offline: true}
}

// Holder returns the person to whom a refresh token was issued, or "".
func (s *Server) Holder(token string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.refresh[token]; g != nil && !g.revoked {
		return g.person
	}
	return ""
}

// Granted says whether any refresh token of person's still works.
func (s *Server) Granted(person string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.refresh {
		if g.person == person && !g.revoked {
			return true
		}
	}
	return false
}

// FailTokens answers the next requests for a token with these statuses. 401 says that the client's secret is wrong.
func (s *Server) FailTokens(statuses ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokenFaults = statuses
}

// BeforeRefresh has wait called ahead of each refresh, so that a test can hold one up.
func (s *Server) BeforeRefresh(wait func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeRefresh = wait
}

// Refreshes counts the uses of refresh tokens.
func (s *Server) Refreshes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refreshes
}
