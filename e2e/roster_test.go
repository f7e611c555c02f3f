package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/bot/slack"
	"chief/cli"
	"chief/core"
	"chief/e2e/fakeslack"
	"chief/storage"
	"chief/tools"
)

// eventually waits for a state of chief's memory, whose changes give no signal.
func (s *services) eventually(what string, cond func() bool) {
	s.t.Helper()
	for ctx, look := s.deadline(), time.Tick(2*time.Millisecond); !cond(); <-look {
		if ctx.Err() != nil {
			s.t.Fatalf("waiting for %s", what)
		}
	}
}

// awaitRoster returns once chief has connected and listed the workspace, so that what a test changes next is news to it.
func (w *world) awaitRoster() {
	w.t.Helper()
	w.eventually("Slack's greeting", func() bool { return w.app.Slack.Ready() == nil })
	w.must(w.app.Slack.RenewRoster(w.deadline()))
	w.eventually("the greeting to be on record", func() bool { // Otherwise the test's next leap in time could pass for an outage.
		r := w.app.Store.Read(w.deadline())
		r.Now = r.Now.Add(24 * time.Hour)
		behind, err := w.app.Slack.Behind(r, nil)
		return err == nil && !behind
	})
}

func (w *world) pass(d time.Duration) { w.clock.set(w.clock.Now().Add(d)) }

// slackCalls returns a function that counts the calls of some methods made since.
func (s *services) slackCalls(methods ...string) func() int {
	total := func() (n int) {
		for _, method := range methods {
			n += s.slack.Calls(method)
		}
		return n
	}
	before := total()
	return func() int { return total() - before }
}

// failSlack has every call of some methods fail.
func (s *services) failSlack(methods ...string) {
	s.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if slices.Contains(methods, c.Method) {
			return &fakeslack.Fault{Status: http.StatusServiceUnavailable}
		}
		return nil
	})
}

// rosterHas reports whether Ana finds an id under a name.
func rosterHas(ctx context.Context, app *cli.App, name, id string) bool {
	matches, _ := app.Slack.Find(ctx, ana.ID, name)
	return slices.ContainsFunc(matches, func(m tools.Match) bool { return m.ID == id })
}

func numbered(i int) fakeslack.User {
	return fakeslack.User{ID: fmt.Sprint("UM", i), Name: fmt.Sprintf("Member %04d", i), Email: fmt.Sprint(i, "@team.example"), Zone: "UTC"}
}

func asGuest(u fakeslack.User) fakeslack.User { u.Guest = true; return u }

func TestOnlyThePostStandsBetweenAKnownPersonAndTheirAnswer(t *testing.T) {
	w := newWorld(t)
	w.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if c.Method != "chat.postMessage" && c.Method != "chat.update" && c.Method != "response_url" {
			<-t.Context().Done()
		}
		return nil
	})
	lookUps := w.slackCalls("users.info", "conversations.info", "conversations.open")
	w.script(say("Hello."))
	equal(t, "answer", w.dm(ana, "is <@UBEN> in <#COPS>?").Text, "Hello.")
	has(t, string(w.lastRequest().Raw), "is @Ben in #ops?")
	card, _ := w.use(ana, "send_email", `{"to": ["bob@client.example"], "subject": "S", "markdown": "m"}`)
	w.click(ana, card, "Approve")
	w.mails(1)
	equal(t, "look-ups", lookUps(), 0)
}

func TestThreeHundredPeopleAtOnceAreAllAnsweredWithinSlacksLimits(t *testing.T) {
	const crowd = 300
	w := newWorld(t)
	w.slack.RateLimits(true)
	w.script(say("Hello."))
	for i := range crowd { // They have joined since the roster was loaded, and no event says so.
		w.slack.AddUser(numbered(i))
	}
	for i := range crowd {
		w.write(numbered(i), "", "", "hi")
	}
	w.settleWithin(0) // The clock stands still, so Slack's allowances never refill.
	for _, answer := range w.exactly(crowd, w.unread()) {
		equal(t, "answer", answer.Text, "Hello.")
	}
}

func TestTenLookUpsInALargeWorkspaceShareOneRoster(t *testing.T) {
	w := newIdleWorld(t)
	for i := range 5000 {
		w.slack.AddUser(numbered(i))
	}
	for i := range 2000 {
		w.slack.AddChannel(fakeslack.Channel{ID: fmt.Sprint("C", i), Name: fmt.Sprintf("project-%04d", i), Private: i%10 == 0, Members: []string{numbered(i).ID}})
	}
	w.start()
	w.slack.RateLimits(true)
	listings := w.slackCalls("users.list", "conversations.list", "users.info", "conversations.members")
	for name, want := range map[string]string{"Member 4321": "UM4321", "#project-1999": "C1999", "project": "C1", "Nobody Atall": "No person or channel"} {
		w.gemini.Script(func(r request) reply {
			if r.Step() == 0 {
				return call("find", `{"name": %q}`, name)
			}
			return say(r.Results()[0].Output + r.Results()[0].Error)
		})
		for i := range 10 {
			w.write(numbered(i+1), "", "", "find it")
		}
		for _, answer := range w.exactly(10, w.news()) {
			has(t, answer.Text, want)
			lacks(t, answer.Text, "project-0000")
		}
	}
	equal(t, "calls that grow with the workspace", listings(), 0)
}

func TestAnUnknownPersonIsLookedUpOnceForAllWhoAsk(t *testing.T) {
	w := newWorld(t)
	w.slack.AddUser(dana)
	lookUps := w.slackCalls("users.info")
	var asking sync.WaitGroup
	for range 50 {
		asking.Go(func() {
			if person, err := w.app.Slack.Person(t.Context(), dana.ID); err != nil || !person.Active {
				t.Errorf("got %+v, %v", person, err)
			}
		})
	}
	asking.Wait()
	w.dm(dana, "who is <@UNOBODY>?")
	w.dm(dana, "and <@UNOBODY>?")
	equal(t, "look-ups of Dana and of nobody", lookUps(), 2)
}

func TestEventsKeepTheRosterFreshWithoutAListing(t *testing.T) {
	w := newWorld(t)
	w.failSlack("users.list", "conversations.list", "users.info")
	w.slack.Join(dana)
	w.script(say("Hello."))
	equal(t, "answer", w.dm(dana, "hi").Text, "Hello.")
	w.pass(time.Second)
	w.slack.UpdateUser(asGuest(dana))
	has(t, w.dm(dana, "hi").Text, "only for full members")

	launch := fakeslack.Channel{ID: "CLAUNCH", Name: "launch"}
	found := func() bool { return rosterHas(t.Context(), w.app, "#"+launch.Name, launch.ID) }
	w.slack.UpdateChannel(launch)
	w.eventually("a new channel", found)
	launch.Name = "landing"
	w.slack.UpdateChannel(launch)
	w.eventually("a new name", found)
	launch.Archived = true
	w.slack.UpdateChannel(launch)
	w.eventually("an archived channel to go", func() bool { return !found() })
	launch.Archived = false
	w.slack.UpdateChannel(launch)
	w.eventually("its return", found)

	w.slack.AddChannel(board)
	w.slack.Emit(`{"type": "message", "subtype": "channel_join", "user": "UCHIEF", "channel": "CBOARD", "ts": "1799139600.000001"}`)
	w.eventually("a private channel that chief was invited to", func() bool { return rosterHas(t.Context(), w.app, "#board", board.ID) })
	lacks(t, w.log.String(), "cannot read an event")
}

func TestALateEventLetsNobodyBackIn(t *testing.T) {
	w := newWorld(t)
	w.pass(2 * time.Second)
	w.slack.UpdateUser(guest) // A change to nothing that chief keeps.
	for _, user := range []string{
		fmt.Sprintf(`{"id": "UGUEST", "team_id": "THOME", "real_name": "Gus", "updated": %d}`, epoch.Unix()+1),
		`{"id": "UGUEST", "team_id": "THOME", "profile": []}`,
		`"UGUEST"`,
	} {
		w.slack.Emit(`{"type": "user_change", "user": ` + user + `}`)
		has(t, w.dm(guest, "hi").Text, "only for full members")
	}
}

func TestSomeoneWhoseDemotionWentUnheardIsShutOut(t *testing.T) {
	for name, findOut := range map[string]func(*world){
		"by the renewal after five minutes": func(w *world) {
			w.failSlack("users.info")
			w.pass(5 * time.Minute)
			w.must(w.app.Slack.RenewRoster(w.deadline()))
		},
		"after ten minutes though no renewal works": func(w *world) {
			w.failSlack("users.list")
			w.pass(10 * time.Minute)
		},
		"after a reconnection": func(w *world) {
			w.failSlack("users.info")
			w.slack.Disconnect("")
			w.await("a new socket", func() bool { _, total := w.slack.Connections(); return total == 2 })
			w.eventually("the renewal", func() bool { p, _ := w.app.Slack.Person(w.t.Context(), ana.ID); return !p.Active })
		},
		"by the check behind a request": func(w *world) {
			w.failSlack("users.list")
			w.pass(time.Minute)
			w.dm(ana, "hi")
			w.eventually("the check", func() bool { p, _ := w.app.Slack.Person(w.t.Context(), ana.ID); return !p.Active })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			card, _ := w.use(ana, "send_email", `{"to": ["bob@client.example"], "subject": "S", "markdown": "m"}`)
			w.script(say("Hello."))
			w.slack.AddUser(asGuest(ana))
			findOut(w)
			has(t, w.only(w.click(ana, card, "Approve")).Text, "only for full members")
			w.mails(0)
		})
	}
}

func TestARenewalDoesWhatALostEventWouldHave(t *testing.T) {
	w := newWorld(t)
	w.command(ana, "remind every day at 2pm to stretch")
	moved := ana
	moved.Zone = "America/New_York"
	w.slack.AddUser(moved)
	w.pass(5 * time.Minute)
	w.must(w.app.Slack.RenewRoster(w.deadline()))
	has(t, w.only(w.news()).Text, "Europe/Berlin to America/New_York")
}

func TestAListingDoesNotUndoWhatWasHeardWhileItRan(t *testing.T) {
	w := newWorld(t)
	w.pass(5 * time.Minute)
	w.slack.AfterCall(func(c fakeslack.Call) {
		if c.Method == "users.list" {
			w.slack.UpdateUser(asGuest(ana))
			_ = w.slack.WaitAcked(t.Context())
		}
	})
	w.must(w.app.Slack.RenewRoster(w.deadline()))
	has(t, w.dm(ana, "hi").Text, "only for full members")
}

func TestWhoIsInAChannelIsAskedEachTime(t *testing.T) {
	w := newWorld(t)
	w.slack.AddChannel(board)
	place := core.Place{Surface: core.Slack, Channel: board.ID}
	for _, c := range []struct {
		members        []string
		found, insider bool
	}{{[]string{ana.ID}, true, true}, {[]string{ana.ID, guest.ID}, true, false}, {[]string{ben.ID}, false, true}} {
		w.slack.AddChannel(fakeslack.Channel{ID: board.ID, Name: board.Name, Private: true, Members: c.members})
		equal(t, "Ana finds it", rosterHas(t.Context(), w.app, "#board", board.ID), c.found)
		insiders, err := w.app.Slack.Insiders(t.Context(), place)
		w.must(err)
		equal(t, "only members read it", insiders, c.insider)
	}
}

func TestAnAppWithoutTheRosterEventsStillFindsWhatIsNew(t *testing.T) {
	w := newIdleWorld(t)
	older := slices.DeleteFunc(strings.SplitAfter(slack.Manifest, "\n"), func(line string) bool {
		return strings.Contains(line, `"channel_`) || strings.Contains(line, `"group_`) || strings.Contains(line, `"team_join"`)
	})
	w.must(w.slack.Install(json.RawMessage(strings.Join(older, ""))))
	w.start()
	w.slack.Join(dana)
	w.slack.UpdateChannel(fakeslack.Channel{ID: "CLAUNCH", Name: "launch"})
	_, result := w.use(dana, "find", `{"name": "launch"}`)
	has(t, result.Output, "CLAUNCH")

	w.slack.UpdateChannel(fakeslack.Channel{ID: "CLAUNCH", Name: "launch", Archived: true})
	w.pass(5 * time.Minute)
	w.must(w.app.Slack.RenewRoster(w.deadline()))
	equal(t, "an archived channel is found", rosterHas(t.Context(), w.app, "launch", "CLAUNCH"), false)
}

// secondReplica starts another chief beside the world's.
func (w *world) secondReplica() *cli.App {
	w.t.Helper()
	if w.env["CHIEF_DATABASE_URL"] == "" {
		w.t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	w.env["CHIEF_DATA_DIR"] = w.t.TempDir()
	ctx, cancel := context.WithCancel(context.Background())
	w.t.Cleanup(cancel)
	app, err := w.launch(ctx)
	w.must(err)
	w.t.Cleanup(func() { cancel(); w.must(app.Wait()) })
	w.eventually("Slack's greeting", func() bool { return app.Slack.Ready() == nil })
	w.must(app.Slack.RenewRoster(w.deadline()))
	return app
}

func TestReplicasShareWhatOneOfThemHears(t *testing.T) {
	w := newWorld(t)
	replicas := []*cli.App{w.app, w.secondReplica()}
	w.failSlack("users.list", "conversations.list", "users.info")
	w.pass(time.Second)
	w.slack.Join(dana)
	w.slack.UpdateUser(asGuest(ben))
	w.slack.UpdateChannel(fakeslack.Channel{ID: "CLAUNCH", Name: "launch"})
	for _, app := range replicas {
		w.eventually("the news", func() bool {
			demoted, err := app.Slack.Person(t.Context(), ben.ID)
			return err == nil && !demoted.Active && rosterHas(t.Context(), app, "@dana", dana.ID) && rosterHas(t.Context(), app, "#launch", "CLAUNCH")
		})
	}
}

func TestAnOutdatedRosterDoesNotOverruleWhatIsStored(t *testing.T) {
	w := newWorld(t)
	w.dm(ana, "hi")
	w.slack.AddUser(asGuest(ana))
	w.must(w.app.Store.Write(t.Context(), func(tx *storage.Tx) error { // As by a replica whose news was lost.
		return w.app.Bot.UpdatePerson(tx, core.Person{ID: ana.ID, Surface: core.Slack})
	}))
	has(t, w.dm(ana, "hi").Text, "only for full members")
}

func TestARevokedBotTokenMakesChiefUnreadyUntilItIsTakenAgain(t *testing.T) {
	w := newWorld(t)
	readiness := func() int {
		_ = w.app.Slack.CheckToken(t.Context()) // Its error is for the log.
		return w.probe("/readyz")
	}
	w.failSlack("auth.test")
	equal(t, "/readyz after a passing fault", readiness(), http.StatusOK)
	w.failSlack()
	w.slack.RevokeBotToken(true)
	equal(t, "/readyz", readiness(), http.StatusServiceUnavailable)
	has(t, w.app.Slack.Ready().Error(), "SLACK_BOT_TOKEN was refused (token_revoked)")
	equal(t, "/healthz", w.probe("/healthz"), http.StatusOK)
	w.slack.RevokeBotToken(false)
	equal(t, "/readyz afterwards", readiness(), http.StatusOK)
	w.dm(ana, "hi")
}
