//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/e2e/fakecalendar"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeimap"
	"chief/e2e/fakemailbox"
	"chief/e2e/fakeslack"
)

// An office is a chief that a member and the local owner have used for a while. All that they have stored, and all that they send, grows with the scale.
type office struct {
	*rig
	scale         int
	site          string
	member, owner *user
	// colleagues have yet to be written to, and guests are the addresses of some with calendars.
	colleagues, guests []string
	// reports are one document in each format.
	reports  map[string][]byte
	requests int
}

func newOffice(r *rig, scale int) *office {
	o := &office{rig: r, scale: scale, colleagues: r.people("C", 50*scale), reports: map[string][]byte{}}
	member := r.people("M", 1)[0]
	o.member = &user{office: o, id: member, address: addressOf(member), header: http.Header{}}
	o.owner = &user{office: o, address: ownersAddress, header: http.Header{}}
	for i := range 20 * scale {
		must(os.WriteFile(filepath.Join(r.knowledge(), fmt.Sprint("policy", i, ".md")), []byte(prose(5000, "")), 0o600))
	}
	must(os.WriteFile(filepath.Join(r.knowledge(), "leave.md"), []byte("A sabbatical lasts 12 weeks, and has no budget."), 0o600))
	for _, guest := range o.nextColleagues(2 * scale) {
		o.guests = append(o.guests, addressOf(guest))
		o.putMeetings(addressOf(guest), 14, 4)
	}
	o.start()
	o.member.signIn()
	for _, u := range []*user{o.member, o.owner} {
		u.connectAccounts()
		u.storeThings()
		u.converse()
	}
	o.member.openLoops()
	for _, format := range []string{"md", "docx", "pdf"} {
		o.member.have(1, func(int) fakegemini.FunctionCall { return writing(format)(o.member, "Report").calls[0] })
		o.reports[format] = o.member.latestFile(format)
	}
	o.stop() // All that has spent the allowance of messages, which a start renews.
	o.start()
	return o
}

// start also finds out where chief listens, and how its owner gets in.
func (o *office) start() {
	o.rig.start()
	data, err := os.ReadFile(filepath.Join(o.dir, "chief.json"))
	must(err)
	var local struct{ URL, Key string }
	must(json.Unmarshal(data, &local))
	o.site = local.URL
	o.owner.header.Set("Authorization", "Bearer "+local.Key)
}

// nextColleagues hands each out once, so that no post to them waits for Slack's limit on a channel.
func (o *office) nextColleagues(n int) (next []string) {
	next, o.colleagues = o.colleagues[:n], o.colleagues[n:]
	return next
}

func day(fromToday int) time.Time {
	return time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, fromToday)
}

func (o *office) putMeetings(address string, days, each int) {
	for i := range days * each {
		start := day(i / each).Add(9*time.Hour + time.Duration(i%each)*4*time.Hour/time.Duration(each))
		o.google.Calendars.Put(address, fakecalendar.Entry{Title: fmt.Sprint("Meeting ", i%each), Start: start, End: start.Add(30 * time.Minute)})
	}
}

func (u *user) connectAccounts() {
	u.putMeetings(u.address, 14, 4*u.scale)
	for i := range 50 * u.scale {
		mail := fakeimap.Incoming{From: "sam@supplier.example", To: u.address, Subject: fmt.Sprint("Invoice ", i), Text: prose(2000, "")}
		u.google.Mailboxes.Put(u.address, fakemailbox.Mail{Raw: mail.Raw(), At: time.Now().Add(-time.Duration(i) * time.Hour)})
	}
	for _, use := range []string{"calendar", "mailbox"} {
		back, err := u.google.Consent(find(`"url":"(.*?)"`, u.api("POST /accounts/sign-ins", `{"kind": "google", "use": %q}`, use)), u.address)
		must(err)
		u.api("POST /accounts", `{"kind": "sign-in", "address": %q}`, back)
	}
}

func (u *user) storeThings() {
	for i := range 20 * u.scale {
		u.api("POST /tasks", `{"instructions": "Chore %d", "when": "every %s at 3am"}`, i, day(2+i%5).Weekday())
	}
	for i := range 30 * u.scale {
		u.api("POST /todos", `{"text": "Errand %d"}`, i)
	}
	u.have(15*u.scale, func(i int) fakegemini.FunctionCall { return call("remember", `{"text": %q}`, prose(80, fmt.Sprint(i))) })
}

// converse makes the long conversation, and a short one that is to be recalled.
func (u *user) converse() {
	u.gemini.Script(func(fakegemini.Request) fakegemini.Reply { return fakegemini.Say(prose(800, "")).WithTokens(fewTokens) })
	u.api("POST /messages", `{"text": "The lighthouse costs 4711, within the budget."}`)
	for range 8 * u.scale {
		u.chat = find(`"chat":"(\w+)"`, u.api("POST /messages", `{"chat": %q, "text": %q}`, u.chat, prose(200, "")))
	}
}

// openLoops leaves asks and assigned todos to wait for.
func (u *user) openLoops() {
	cards := u.have(2*u.scale, func(i int) fakegemini.FunctionCall {
		return call("ask_people", `{"people": %s, "question": "Status %d?", "within": "1h"}`, asJSON(u.nextColleagues(5)), i)
	}) + u.have(3*u.scale, func(i int) fakegemini.FunctionCall {
		return call("todo", `{"action": "add", "text": "Favour %d", "assignee": %q}`, i, u.nextColleagues(1)[0])
	})
	for _, found := range approveButton.FindAllStringSubmatch(cards, -1) {
		u.api("POST /approvals/"+found[1]+"/approve", "")
	}
}

// have makes the model call tools n times, ten to a new chat, and returns the replies.
func (u *user) have(n int, nth func(int) fakegemini.FunctionCall) (replies string) {
	calls := make([]fakegemini.FunctionCall, n)
	for i := range calls {
		calls[i] = nth(i)
	}
	for batch := range slices.Chunk(calls, 10) {
		u.gemini.Script(func(r fakegemini.Request) fakegemini.Reply {
			if r.Step() == 0 {
				return fakegemini.Calls(batch...).WithTokens(fewTokens)
			}
			for _, result := range r.Results() {
				if result.Error != "" {
					return fakegemini.Say(result.Error)
				}
			}
			return fakegemini.Say("Finished").WithTokens(fewTokens)
		})
		reply := u.api("POST /messages", `{"text": "Please see to these."}`)
		replies += find(`(?s)(.*"markdown":"Finished".*)`, reply)
	}
	return replies
}

var vocabulary = strings.Fields(`the a of and to in for with our we team plan budget quarter launch customer price risk review
	market supplier contract meeting figures growth hiring office product release support should will expects needs **agreed** later`)

// prose is about n bytes of sentences, of which the last word may be given.
func prose(n int, last string) string {
	var text strings.Builder
	for i := 1; text.Len() < n; i++ {
		text.WriteString(vocabulary[rand.IntN(len(vocabulary))])
		if i%12 == 0 {
			text.WriteString(".")
		}
		text.WriteString(" ")
	}
	return text.String() + last + "."
}

// report is two pages of Markdown for each step of the scale.
func report(scale int) string {
	var text strings.Builder
	for i := range 4 * scale {
		fmt.Fprintf(&text, "## Part %d\n\n%s\n\n- %s\n- %s\n\n| Item | Cost |\n|---|--:|\n%s\n", i, prose(900, ""), prose(80, ""), prose(80, ""), strings.Repeat("| Travel | 1,200 |\n", 4))
	}
	return text.String()
}

// sales has a thousand rows for each step of the scale, in four regions.
func sales(scale int) fakeslack.File {
	table := []byte("id,region,sold,amount,note\n")
	for i := range 1000 * scale {
		table = fmt.Appendf(table, "%d,%s,2026-03-%02d,7,a few words on order %d\n", i, []string{"North", "South", "East", "West"}[i%4], 1+i%28, i)
	}
	return fakeslack.File{Name: "sales.csv", Data: table}
}
