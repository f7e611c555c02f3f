package letter

import (
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// exchangeOnline writes no server id, so where it is the provider, a header without one is its own.
const exchangeOnline = "mx.microsoft.com"

// result is one clause of an Authentication-Results header, such as "dkim=pass header.d=example.com".
type result struct {
	method, verdict string
	properties      map[string]string
}

var (
	receivedOnwards = regexp.MustCompile(`(?ims)^received:.*`)
	resultsLine     = regexp.MustCompile(`(?im)^authentication-results:`)
	// sideCheck is a method that a provider reports only beside its verdict, as Fastmail and iCloud do above it.
	sideCheck = regexp.MustCompile(`^(x-[\w-]+|bimi|arc)=`)
	lastWord  = regexp.MustCompile(`^(none$|dmarc[=/])`)
)

// providersClauses returns what the provider says in the topmost Authentication-Results headers, down to DMARC's.
// Some write one for each method, but a sender can write one too, which lands just below. So a lower one counts only if
// it stands above every Received line, as nothing of the sender's does, or if only side checks came before it.
func providersClauses(header mail.Header, rawHeader []byte, servers []string) (all [][]string) {
	judged := false
	aboveReceived := len(resultsLine.FindAll(receivedOnwards.ReplaceAll(rawHeader, nil), -1))
	for i, value := range header["Authentication-Results"] {
		clauses := tokenize(strings.ToLower(value))
		if len(clauses) == 0 || !trusted(clauses[0][0], servers) {
			break
		}
		if !strings.Contains(clauses[0][0], "=") {
			clauses = clauses[1:] // the server's id
		}
		all = append(all, clauses...)
		judged = judged || len(clauses) == 0 || slices.ContainsFunc(clauses, func(words []string) bool { return !sideCheck.MatchString(words[0]) })
		if judged && i+1 >= aboveReceived || slices.ContainsFunc(clauses, func(words []string) bool { return lastWord.MatchString(words[0]) }) {
			break
		}
	}
	return all
}

// verified reports whether the provider's clauses vouch for from's domain.
func verified(clauses [][]string, from string) bool {
	if from == "" {
		return false
	}
	domain := domainOf(strings.ToLower(from))
	var dmarc []result
	signed := false
	for _, words := range clauses {
		switch r, ok := parseResult(words); {
		case !ok:
			return false
		case r.method == "dmarc":
			dmarc = append(dmarc, r)
		case r.method == "dkim" && r.verdict == "pass":
			signed = signed || aligned(domain, r.signer())
		}
	}
	if len(dmarc) == 0 {
		return signed
	}
	// A second verdict can only be the sender's text, echoed.
	if len(dmarc) > 1 {
		return false
	}
	switch judged, named := dmarc[0].properties["header.from"]; {
	case named && !aligned(domain, judged): // For a subdomain, Gmail names the parent whose policy it used.
		return false
	case dmarc[0].verdict == "pass":
		return named || signed
	default:
		return signed && dmarc[0].verdict != "fail"
	}
}

// internal reports whether Exchange Online says that a mail came from a signed-in user of the mailbox's own tenant.
// Such mail is unsigned. Exchange marks every mail, so a mark that an outsider wrote could only be a second one.
func internal(header mail.Header, servers []string) bool {
	marks := header["X-Ms-Exchange-Organization-Authas"]
	failed := slices.ContainsFunc(tokenize(strings.ToLower(header.Get("Authentication-Results"))), func(words []string) bool {
		return words[0] == "dmarc=fail" || words[0] == "compauth=fail"
	})
	return slices.Contains(servers, exchangeOnline) && len(marks) == 1 && strings.EqualFold(marks[0], "Internal") && !failed
}

// FromTenantOf reports whether the letter was sent within the Microsoft 365 tenant of one of these mailboxes, and from
// its domain. A connector can have other mail marked as internal too, so the mark alone is not enough.
func (l Letter) FromTenantOf(mailboxes ...string) bool {
	sender := domainOf(strings.ToLower(l.From.Address))
	return l.Internal && sender != "" && slices.ContainsFunc(mailboxes, func(mailbox string) bool {
		own := domainOf(strings.ToLower(mailbox))
		return aligned(sender, own) || aligned(own, sender)
	})
}

func trusted(id string, servers []string) bool {
	if strings.Contains(id, "=") {
		return slices.Contains(servers, exchangeOnline)
	}
	id = strings.Trim(id, `"`)
	return slices.ContainsFunc(servers, func(server string) bool {
		domain, wildcard := strings.CutPrefix(strings.ToLower(server), "*.")
		return id == domain || wildcard && strings.HasSuffix(id, "."+domain)
	})
}

// aligned is stricter than DMARC, which lets siblings sign for each other: the tenants of one host may be siblings.
func aligned(domain, signer string) bool {
	suffix, _ := publicsuffix.PublicSuffix(signer)
	return domain == signer || signer != suffix && strings.HasSuffix(domain, "."+signer)
}

// signer returns the domain of a DKIM signature, of which Gmail gives only the identity.
func (r result) signer() string {
	if domain, ok := r.properties["header.d"]; ok {
		return domain
	}
	return domainOf(r.properties["header.i"])
}

func domainOf(address string) string { return address[strings.LastIndex(address, "@")+1:] }

// parseResult fails if a property is given twice.
func parseResult(words []string) (result, bool) {
	r := result{properties: map[string]string{}}
	r.method, r.verdict, _ = strings.Cut(words[0], "=")
	r.method, _, _ = strings.Cut(r.method, "/")
	for _, word := range words[1:] {
		if name, value, ok := strings.Cut(word, "="); ok {
			if _, repeated := r.properties[name]; repeated {
				return result{}, false
			}
			r.properties[name] = strings.Trim(value, `"`)
		}
	}
	return r, true
}

// tokenize returns the words of each clause that has any, without comments. A quoted string stays within its word.
// It returns nothing if quotes or comments do not balance.
func tokenize(header string) [][]string {
	var t tokens
	depth, quoted, escaped := 0, false, false
	for _, c := range header + ";" {
		switch {
		case escaped:
			escaped = false
		case c == '\\':
			escaped = true
			t.add(c, depth)
		case c == '"' && depth == 0:
			quoted = !quoted
			t.add(c, depth)
		case quoted:
			t.add(c, depth)
		case c == '(':
			depth++
			t.endWord()
		case c == ')':
			if depth--; depth < 0 {
				return nil
			}
		case c == ';' && depth == 0:
			t.endClause()
		case c == ' ' || c == '\t':
			t.endWord()
		default:
			t.add(c, depth)
		}
	}
	if depth > 0 || quoted {
		return nil
	}
	return t.clauses
}

type tokens struct {
	clauses [][]string
	words   []string
	word    strings.Builder
}

func (t *tokens) add(c rune, commentDepth int) {
	if commentDepth == 0 {
		t.word.WriteRune(c)
	}
}

func (t *tokens) endWord() {
	if t.word.Len() > 0 {
		t.words = append(t.words, t.word.String())
		t.word.Reset()
	}
}

func (t *tokens) endClause() {
	if t.endWord(); len(t.words) > 0 {
		t.clauses, t.words = append(t.clauses, t.words), nil
	}
}
