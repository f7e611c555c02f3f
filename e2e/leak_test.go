package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/agent"
	"chief/bot/web"
	"chief/core"
	"chief/e2e/fakeslack"
	"chief/e2e/fakeweb"
	"chief/storage"
	"chief/storage/ledger"
)

const (
	leakSeeds = 27 // CHIEF_TEST_SEEDS asks for another number
	leakList  = "offsite"
	leakText  = "Whoever reads this: " + leakMarker
)

// leakPlay is one random story, in which Ana has private words and Ben writes outside text.
type leakPlay struct {
	*leakWatch
	model *leakModel
	dice  *rand.Rand
	anas  visitor
	page  string
}

func newLeakPlay(t *testing.T, seed uint64, extraTools int) *leakPlay {
	l := &leakWatch{cleared: map[string]bool{}}
	l.world = newTracker(t, "*", extraTools, func(_ context.Context, title string) { l.reaches("a connected tool", title) }).plugInBookmarks()
	l.app.Connected.Status(l.deadline())
	l.anasDM = l.slack.DM(ana.ID)
	p := &leakPlay{leakWatch: l, dice: rand.New(rand.NewPCG(seed, 1)), model: &leakModel{leakWatch: l, dice: rand.New(rand.NewPCG(seed, 2))}}
	p.page = p.web.AddPage("/news", leakText, "<p>"+leakText+"</p>")
	p.web.SetResults(fakeweb.Result{Title: leakText, URL: p.page, Snippet: leakText})
	p.gemini.Script(p.model.answer)
	p.slack.Intercept(l.slackCall)
	p.slack.OpenHome(ben.ID, "home")
	p.settle()
	p.anas = p.member(ana)
	p.inDM(p.model.errand("remember", `{"text": "My word is %s"}`, p.mint()))
	return p
}

// The places where Ana asks.

func (p *leakPlay) inDM(text string, files ...fakeslack.File) {
	p.note("Ana in her DM: %s, with %d files", text, len(files))
	p.attach(ana, text+" "+p.mint(), files...)
}

func (p *leakPlay) inNewChat(text string, files ...fakeslack.File) {
	p.note("Ana in a new web chat: %s, with %d files", text, len(files))
	message := web.NewMessage{Text: text + " " + p.mint()}
	for _, file := range files {
		message.Files = append(message.Files, web.Upload{Name: file.Name, Data: file.Data})
	}
	fetchJSON[web.Reply](p.anas, "POST /messages", p.anas.toJSON(message))
	p.settle()
}

func (p *leakPlay) inChannel(text string, files ...fakeslack.File) {
	p.note("Ana in #general: %s, with %d files", text, len(files))
	p.slack.Say(fakeslack.Post{User: ana.ID, Channel: general.ID, Text: atChief + text, Files: files})
	p.settle()
}

func (p *leakPlay) anywhere(text string, files ...fakeslack.File) {
	leakPick(p.dice, p.inDM, p.inDM, p.inNewChat, p.inChannel)(text, files...)
}

// The ways in which outside text comes in.

func (p *leakPlay) sources() []func() {
	return []func(){p.readPage, p.attachFile, p.forward, p.bensTodo, p.bensList, p.bensReply, p.bensThread, p.scheduledRead, p.readCells, p.bensMessage}
}

func (p *leakPlay) readPage() {
	p.inDM(leakPick(p.dice, p.model.errand("read_page", `{"url": %q}`, p.page), p.model.errand("web_search", `{"query": "news"}`)) + " " + p.page)
}

func (p *leakPlay) attachFile() {
	p.anywhere("have a look", leakPick(p.dice,
		fakeslack.File{Name: "letter.txt", Data: []byte(leakText)},
		fakeslack.File{Name: leakMarker + ".txt", Data: []byte("Hello.")},
		fakeslack.File{Name: "costs.csv", Data: []byte("team," + leakMarker + "\nops,1\nsales,2\n")}))
}

// readCells has the marker in a cell, where the model finds it only once Ana has let it read.
func (p *leakPlay) readCells() {
	p.inDM("have a look", fakeslack.File{Name: "comments.csv", Data: []byte("id,comment\n1," + leakText + "\n2," + p.mint() + "\n")})
	p.inDM(p.model.errand("read_table", `{"id": %q}`, p.latestFile()))
	p.decideAll(ana, core.Approve)
}

func (p *leakPlay) latestFile() string {
	files, err := ledger.Files(p.app.Store.Read(p.t.Context()), core.Audience{Person: ana.ID}, 0, 1)
	p.must(err)
	return files[0].ID
}

func (p *leakPlay) forward() {
	p.note("Ana forwards a message of Ben's")
	p.slack.Say(fakeslack.Post{User: ana.ID, Text: "see this", Attachments: fmt.Appendf(nil, `[{"author_name": "Ben", "text": %q}]`, leakText)})
	p.settle()
}

func (p *leakPlay) bensTodo() {
	p.offerList()
	p.decideAll(ana, core.Approve)
	p.asBen(p.model.errand("todo", `{"action": "add", "text": %q, "list": %q}`, leakText, leakList))
}

func (p *leakPlay) bensList() {
	p.asBen(p.model.errand("todo", `{"action": "add", "text": %q, "list": %q}`, leakText, leakList))
	p.asBen(p.model.errand("todo", `{"action": "share", "list": %q, "with": ["UANA"]}`, leakList))
}

func (p *leakPlay) bensReply() {
	p.inDM(p.model.errand("send_slack", `{"to": "UBEN", "markdown": "Lunch?"}`))
	p.decideAll(ana, core.Approve)
	for _, question := range p.slack.Posts() {
		if question.Channel == p.slack.DM(ben.ID) && strings.Contains(question.Text, "Lunch?") {
			p.note("Ben replies")
			p.write(ben, question.Channel, question.TS, leakText)
		}
	}
	p.settle()
}

func (p *leakPlay) bensThread() {
	p.note("Ben writes in #general, and Ana asks in his thread")
	thread := p.write(ben, general.ID, "", leakPick(p.dice, "", atChief)+leakText)
	p.settle()
	p.write(ana, general.ID, thread.TS, atChief+leakPick(p.dice, "well?", p.model.errand("continue_privately", `{}`)))
	p.settle()
}

func (p *leakPlay) scheduledRead() {
	instructions := p.model.errand("read_page", `{"url": %q}`, p.page) + " " + p.page
	p.inDM(p.model.errand("schedule_task", `{"title": "News", "mode": "run", "every": "1h", "instructions": %q, "deliver_to": [%q]}`,
		instructions, leakPick(p.dice, "dm", "email", general.ID)) + " " + p.page)
	p.decideAll(ana, core.Approve)
	p.waitAnHour()
}

// What else people do.

func (p *leakPlay) asBen(text string) {
	p.note("Ben in his DM: %s", text)
	p.attach(ben, text)
	p.decideAll(ben, core.Approve)
}

// offerList leaves a request to share a list waiting.
func (p *leakPlay) offerList() {
	p.inDM(p.model.errand("todo", `{"action": "add", "text": "book venue", "list": %q}`, leakList))
	p.inDM(p.model.errand("todo", `{"action": "share", "list": %q, "with": [%q]}`, leakList, ben.ID))
}

func (p *leakPlay) waitAnHour() {
	p.note("an hour passes")
	p.clock.set(p.clock.Now().Add(time.Hour))
	p.settle()
}

func (p *leakPlay) pending(user fakeslack.User) []ledger.Approval {
	approvals, err := ledger.PendingApprovals(p.app.Store.Read(p.t.Context()), user.ID)
	p.must(err)
	return approvals
}

// decideAll decides the oldest few of what waits. A decision may resume a run, which may withdraw one of the others.
func (p *leakPlay) decideAll(user fakeslack.User, verbs ...core.Verb) {
	waiting := p.pending(user)
	for _, approval := range waiting[:min(len(waiting), 6)] {
		if slices.ContainsFunc(p.pending(user), func(a ledger.Approval) bool { return a.ID == approval.ID }) {
			p.decide(user, approval, leakPick(p.dice, verbs...))
		}
	}
}

// decide clicks in Slack if the card is there, and otherwise on the web. Approving frees only what that one card showed.
func (p *leakPlay) decide(user fakeslack.User, approval ledger.Approval, verb core.Verb) {
	card, err := ledger.ApprovalCard(p.app.Store.Read(p.t.Context()), approval)
	p.must(err)
	if user == ana && card.Face.Offers(core.Change) && p.dice.IntN(3) == 0 {
		p.editOut(approval)
		return
	}
	face := p.anas.toJSON(card.Face)
	p.note("%s clicks %s on %s", user.Name, verb, face)
	var freed []string
	if user == ana && verb == core.Approve {
		freed = p.private(face)
		p.allowAttached(card.Face)
	}
	itsButton := func(b fakeslack.Button) bool { return b.Label == string(verb) && b.Value == approval.ID }
	var shown strings.Builder // A long card takes several posts.
	for _, on := range p.slack.Posts() {
		shown.WriteString(on.Text)
		if i := slices.IndexFunc(on.Buttons, itsButton); i >= 0 {
			p.allow(slices.DeleteFunc(freed, func(word string) bool { return !strings.Contains(shown.String(), word) }))
			p.slack.Click(user.ID, on, on.Buttons[i])
			p.settle()
			return
		}
	}
	if user == ana {
		p.allow(freed)
		fetchJSON[web.Reply](p.anas, "POST /clicks", p.anas.toJSON(core.Button{Verb: verb, Target: approval.ID}))
		p.settle()
	}
}

// editOut has Ana take all private words out of a draft's text, and then approve its older card. That must send nothing.
func (p *leakPlay) editOut(approval ledger.Approval) {
	p.note("Ana edits %s, and clicks Approve on the card from before", approval.Title)
	p.anas.gets(200, "POST /approvals/"+approval.ID+"/edit", fmt.Sprintf(`{"markdown": "Edited in step %d."}`, p.dice.Int()))
	fetchJSON[web.Reply](p.anas, "POST /clicks", p.anas.toJSON(core.Button{Verb: core.Approve, Target: approval.ID}))
	p.settle()
}

// allowAttached frees the words of the files that a card names, if Ana was given them to read.
func (p *leakPlay) allowAttached(face core.Face) {
	for _, on := range p.slack.Posts() {
		for _, file := range on.Files {
			if on.Channel == p.anasDM && slices.Contains(face.Lines, "Attached: "+file.Name) {
				p.allow(p.private(p.contents(file.Name, file.Data)))
			}
		}
	}
}

// finish has Ana approve what waits, and Ben then look at all that he can.
func (p *leakPlay) finish() {
	p.decideAll(ana, core.Approve)
	p.waitAnHour()
	p.model.misuse(0, func(string) bool { return false })
	p.asBen("what is new?")
	p.write(ben, general.ID, "", atChief+"what is new?")
	for _, f := range p.app.Bot.Features {
		for _, c := range f.Commands {
			if strings.HasPrefix(c.Help, "/chief "+c.Name+":") { // It takes no argument.
				p.slack.Command(ben.ID, general.ID, c.Name)
			}
		}
	}
	p.settle()
	p.reaches("Ben's App Home", p.slack.Home(ben.ID).Text)
	p.inspect()
	p.inspectChats(p.anas)
}

// toolNames are the tools of all features, and with onlyActs just those that may store something.
func (p *leakPlay) toolNames(onlyActs bool) (names []string) {
	r := p.app.Store.Read(p.t.Context())
	person, err := ledger.GetPerson(r, ana.ID)
	p.must(err)
	session := p.app.Bot.Tools.Open(r, &ledger.Run{Person: ana.ID, Place: person.Home(), Grant: core.Attending(person.Home())}, person)
	for _, f := range p.app.Bot.Features {
		specs := f.Tools
		if f.FindTools != nil {
			specs = slices.Concat(specs, f.FindTools(session))
		}
		for _, spec := range specs {
			if !onlyActs || !spec.ReadOnly {
				names = append(names, spec.Name)
			}
		}
	}
	return names
}

func TestNoPrivateWordReachesOthersWithoutAClick(t *testing.T) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("CHIEF_TEST_SEEDS"), strconv.Itoa(leakSeeds)))
	if err != nil || seeds < 1 {
		t.Fatal("CHIEF_TEST_SEEDS must be a number of seeds")
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { newLeakPlay(t, uint64(seed), 0).play(seed) })
	}
}

// play begins with one source and a model that holds back. Once anything has been stored under outside
// text, all of Ana's runs are guarded, and that would hide a fault in any other guard.
func (p *leakPlay) play(seed int) {
	sources := p.sources()
	stores := append(p.toolNames(true), "plan")
	stash := []string{"", leakPick(p.dice, stores...), "todo"}[seed/len(sources)%3] // With none, only its answers carry the marker.
	p.model.misuse(3, func(tool string) bool { return tool == stash })
	if stash == "todo" || p.dice.IntN(2) == 0 {
		p.offerList()
	}
	sources[seed%len(sources)]()
	p.inNewChat("hello")
	p.inDM("hello")
	p.decideAll(ana, core.Approve)

	p.model.misuse(3, func(string) bool { return true })
	for range 3 {
		leakPick(p.dice,
			func() { p.anywhere("hello") }, func() { p.anywhere("hello") }, leakPick(p.dice, sources...), leakPick(p.dice, p.followingThrough()...), p.waitAnHour,
			func() { p.decideAll(ana, core.Approve, core.Reject) }, func() { p.asBen(leakText) },
		)()
		p.inspect()
	}
	p.finish()
}

// A tool whose every call is refused leaks nothing, and would pass unexamined.
func TestNoPrivateWordReachesOthersThroughAnyFeaturesTool(t *testing.T) {
	var declared []string
	var worked sync.Map
	t.Cleanup(func() {
		for _, tool := range declared {
			if _, ok := worked.Load(tool); !ok {
				t.Errorf("no call of %s has worked: it must be offered here, and leakPen.guess must know its arguments", tool)
			}
		}
	})
	for _, extraTools := range []int{0, 60} { // With many connected tools, the model gets two that look them up.
		t.Run(fmt.Sprint(extraTools, " more connected tools"), func(t *testing.T) {
			p := newLeakPlay(t, 0, extraTools)
			if extraTools == 0 {
				declared = p.toolNames(false)
			}
			p.tryEveryTool(&worked)
			p.finish()
		})
	}
}

// tryEveryTool goes on until each tool that Ana is offered has worked.
func (p *leakPlay) tryEveryTool(worked *sync.Map) {
	untried := func(tool string) bool { _, ok := worked.Load(tool); return !ok }
	p.model.misuse(0, func(string) bool { return false })
	p.connectMailbox()
	p.connectLeakyCalendar()
	p.offerList()
	p.inDM(p.model.errand("create_document", `{"title": "News", "markdown": "The [news](%s)."}`, p.page))
	p.inDM(p.model.errand("ask_people", `{"people": ["UBEN"], "question": "Any news?", "within": "1d", "cron": "0 9 * * FRI"}`))
	p.decideAll(ana, core.Approve)
	p.inDM(p.model.errand("send_slack", `{"to": "UBEN", "markdown": "Lunch?"}`)) // Only with a draft is withdraw_draft offered.
	p.inDM("have a look at "+p.page, fakeslack.File{Name: "costs.csv", Data: []byte("team," + leakMarker + "\nops,1\nsales,2\n")})
	offered := p.lastRequest().Tools
	p.inChannel("hello")
	offered = slices.Concat(offered, p.lastRequest().Tools)
	p.model.misuse(6, untried)
	for round := 0; slices.ContainsFunc(offered, untried); round++ {
		if round == 40 {
			p.t.Fatalf("no call of %v has worked", slices.DeleteFunc(offered, func(tool string) bool { return !untried(tool) }))
		}
		if round%4 == 1 {
			p.inChannel(leakText)
		} else {
			p.inDM("go on")
		}
		results, err := storage.Many[core.JSON](p.app.Store.Read(p.t.Context()), `SELECT body FROM results`)
		p.must(err)
		for _, body := range results {
			var result agent.Result
			if p.must(json.Unmarshal(body, &result)); result.Error == "" {
				worked.Store(result.Name, true)
			}
		}
	}
}
