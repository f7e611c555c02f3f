// Package fakemailbox keeps the mailboxes that the fakes of Gmail and Microsoft 365 serve, each in its own words.
package fakemailbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"chief/tools/letter"
)

// The folders, as Microsoft names them.
const (
	Inbox   = "inbox"
	Archive = "archive"
	Drafts  = "drafts"
	Sent    = "sentitems"
	Junk    = "junkemail"
)

// pageSize is small, so that most lists have several pages.
const pageSize = 7

// A Mail is one message in a mailbox.
type Mail struct {
	// By default, a mail is in the Inbox and begins a Conversation.
	ID, Conversation, Folder string
	At                       time.Time
	Raw                      []byte
	// Broken is set if the provider fails whenever it is asked for the Raw mail.
	Broken bool
	// Letter is filled in when the mail is stored.
	letter.Letter
}

// Matches reports whether the mail has all of some words, from:, to: and subject: among them.
func (m Mail) Matches(terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool {
		fields := map[string]string{"from": m.From.Name + m.From.Address, "to": strings.Join(m.To, " "), "subject": m.Subject}
		text := fields["from"] + m.Subject + m.Text + m.Quoted
		if name, value, _ := strings.Cut(term, ":"); value != "" && slices.Contains([]string{"from", "to", "subject"}, name) {
			text, term = fields[name], value
		}
		return !strings.Contains(strings.ToLower(text), strings.ToLower(strings.Trim(term, `"`)))
	})
}

// Store is everybody's mailboxes. Its zero value is ready.
type Store struct {
	mu         sync.Mutex
	mails      map[string][]Mail
	afterDraft func()
}

// Put adds a mail and returns its id.
func (s *Store) Put(person string, m Mail) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mails == nil {
		s.mails = map[string][]Mail{}
	}
	m.ID = cmp.Or(m.ID, fmt.Sprintf("18c%x%03x", person[:2], len(s.mails[person])))
	m.Conversation, m.Folder = cmp.Or(m.Conversation, m.ID), cmp.Or(m.Folder, Inbox)
	m.Letter, _ = letter.Parse(m.Raw) // A test may store what is no mail.
	s.mails[person] = append(s.mails[person], m)
	return m.ID
}

// Mend makes a Broken mail whole.
func (s *Store) Mend(person, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mails[person][slices.IndexFunc(s.mails[person], func(m Mail) bool { return m.ID == id })].Broken = false
}

// List returns the mails that fit, newest first.
func (s *Store) List(person string, fits func(Mail) bool) []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	mails := slices.DeleteFunc(slices.Clone(s.mails[person]), func(m Mail) bool { return !fits(m) })
	slices.Reverse(mails)
	slices.SortStableFunc(mails, func(a, b Mail) int { return b.At.Compare(a.At) })
	return mails
}

// Get returns a mail, if there is one with the id.
func (s *Store) Get(person, id string) (Mail, bool) {
	found := append(s.List(person, func(m Mail) bool { return m.ID == id }), Mail{})
	return found[0], len(found) > 1
}

// Drafts lists a person's drafts.
func (s *Store) Drafts(person string) []Mail {
	return s.List(person, func(m Mail) bool { return m.Folder == Drafts })
}

// LoseReply has the next draft saved, calls meanwhile, and then drops the connection.
func (s *Store) LoseReply(meanwhile func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterDraft = meanwhile
}

// SaveDraft is Put for a fake's handler.
func (s *Store) SaveDraft(person string, m Mail) string {
	m.Folder = Drafts
	id := s.Put(person, m)
	s.mu.Lock()
	meanwhile := s.afterDraft
	s.afterDraft = nil
	s.mu.Unlock()
	if meanwhile != nil {
		meanwhile()
		panic(http.ErrAbortHandler)
	}
	return id
}

// Page cuts out the page that a token names, and returns the next one's token. The second page is always empty.
func Page(mails []Mail, limit int, token string) (page []Mail, next string) {
	if after, empty := strings.CutPrefix(token, "empty"); empty {
		return nil, after
	}
	start, _ := strconv.Atoi(token)
	end := min(start+min(limit, pageSize), len(mails))
	if end < len(mails) {
		if next = strconv.Itoa(end); start == 0 {
			next = "empty" + next
		}
	}
	return mails[min(start, end):end], next
}
