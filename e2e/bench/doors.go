//go:build linux

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/bot/web"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeimap"
	"chief/e2e/fakeslack"
)

type slackDoor struct {
	*user
	// before is how many posts there were before the last request.
	before int
}

func (d *slackDoor) do(q request) {
	command, isCommand := strings.CutPrefix(q.text, "!")
	post := fakeslack.Post{User: d.id, Text: q.text}
	if q.file.Name != "" {
		post.Files = []fakeslack.File{q.file}
	}
	switch d.before = len(d.slack.Posts()); {
	case q.home:
		published := d.slack.Calls("views.publish")
		d.timed(func() {
			d.slack.OpenHome(d.id, "home")
			soon(func() bool { return d.slack.Calls("views.publish") > published })
			watch(q, func() string { return d.slack.Home(d.id).Text })
		})
	case isCommand:
		d.timed(func() { d.slack.Command(d.id, "", command); watch(q, d.seen) })
	case q.text != "":
		d.awaitTurn()
		d.timed(func() { d.slack.Say(post); watch(q, d.seen) })
	}
}

// awaitTurn waits out Slack's limit of a post a second in the DM, which a person who reads their answers does not meet.
func (d *slackDoor) awaitTurn() {
	var free time.Time
	for _, post := range d.slack.Posts() {
		if post.Channel == d.slack.DM(d.id) && post.EphemeralTo == "" {
			free = slices.MaxFunc([]time.Time{free, post.Posted}, time.Time.Compare).Add(time.Second)
		}
	}
	time.Sleep(time.Until(free)) // A burst may have three posts, and a chart needs them all: the table, the picture and the answer.
}

func (d *slackDoor) answers() []fakeslack.Message {
	dm := d.slack.DM(d.id)
	return slices.DeleteFunc(d.slack.Posts()[d.before:], func(p fakeslack.Message) bool { return p.Channel != dm || p.Streaming })
}

func (d *slackDoor) seen() (text string) {
	for _, post := range d.answers() {
		text += post.Text
		for _, file := range post.Files {
			text += file.Name
		}
	}
	return text
}

func (d *slackDoor) approve(effect func() bool) {
	isApprove := func(b fakeslack.Button) bool { return b.Label == "Approve" }
	var cards []fakeslack.Message
	soon(func() bool {
		cards = slices.DeleteFunc(d.answers(), func(p fakeslack.Message) bool { return !slices.ContainsFunc(p.Buttons, isApprove) })
		return len(cards) > 0
	})
	card := cards[len(cards)-1]
	d.approving(func() { d.slack.Click(d.id, card, card.Buttons[slices.IndexFunc(card.Buttons, isApprove)]) }, effect)
}

type apiDoor struct {
	*user
	reply string
}

var approveButton = regexp.MustCompile(`"verb":"Approve","target":"(\w+)"`)

func (d *apiDoor) do(q request) {
	message := web.NewMessage{Text: q.text, Chat: d.chat}
	if q.file.Name != "" {
		message.Files = []web.Upload{{Name: q.file.Name, Data: q.file.Data}}
	}
	route, body := "POST /messages", asJSON(message)
	if q.route != "" {
		route, body = "GET "+q.route, ""
	} else if q.text == "" {
		return
	}
	d.timed(func() { d.reply = d.api(route, "%s", body) })
	expect(q, d.reply)
}

func (d *apiDoor) approve(effect func() bool) {
	id := find(approveButton.String(), d.reply)
	d.approving(func() { d.api("POST /approvals/"+id+"/approve", "") }, effect)
}

// mailDoor replies to mails of chief's, which needs no click.
type mailDoor struct {
	*user
	// threads have room for one more reply each.
	threads []string
}

// repliesInThread is below chief's cap for an hour.
const repliesInThread = 9

func (d *mailDoor) do(q request) {
	if q.text == "" {
		return
	}
	mail := fakeimap.Incoming{From: d.address, To: chiefsAddress, Subject: "Re: Thread", Text: q.text, Verified: true, Thread: d.threads[:1]}
	if d.threads = d.threads[1:]; q.file.Name != "" {
		mail.Attachments = []fakeimap.Attachment{{Name: q.file.Name, MIME: "application/octet-stream", Data: q.file.Data}}
	}
	raw, before := mail.Raw(), len(d.smtp.Mails())
	soon(d.imap.CaughtUp)
	d.timed(func() {
		d.imap.Deliver(raw)
		watch(q, func() (text string) {
			for _, answer := range d.smtp.Mails()[before:] {
				text += answer.Text
				for _, file := range answer.Attachments {
					text += file.Name
				}
			}
			return text
		})
	})
}

// newMailDoor has chief begin enough threads for all jobs.
func newMailDoor(u *user) *mailDoor {
	d, n := &mailDoor{user: u}, len(jobs)/repliesInThread+1
	u.have(n, func(i int) fakegemini.FunctionCall {
		return call("send_email", `{"subject": "Thread %d", "markdown": "Hello."}`, i)
	})
	u.await(func() bool { return len(u.smtp.Mails()) == n })
	for _, mail := range u.smtp.Mails() {
		d.threads = append(d.threads, slices.Repeat([]string{strings.Trim(mail.Header.Get("Message-ID"), "<>")}, repliesInThread)...)
	}
	return d
}

// approve does nothing, as nothing is approved by mail.
func (*mailDoor) approve(func() bool) {}

type terminalDoor struct {
	*user
	output string
}

func (d *terminalDoor) do(q request) {
	args := []string{"chat", "--chat", d.chat, q.text}
	switch {
	case q.args != nil:
		args = append(slices.Clip(q.args), d.onDisk(q.file))
	case q.text == "":
		return
	case q.file.Name != "":
		args = append(args, "--file", d.onDisk(q.file))
	}
	d.timed(func() { d.run(args...) })
	expect(q, d.output)
}

func (d *terminalDoor) approve(effect func() bool) {
	id := find(`--approve (\w+)`, d.output)
	d.approving(func() { d.run("chat", "--approve", id) }, effect)
}

func (d *terminalDoor) run(args ...string) {
	output, err := d.chief(args...).CombinedOutput()
	if d.output = string(output); err != nil {
		must(fmt.Errorf("%w: %s", err, output))
	}
}
