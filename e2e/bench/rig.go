//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"chief/cli"
	"chief/core"
	"chief/e2e/fakegemini"
	"chief/e2e/fakegoogle"
	"chief/e2e/fakeimap"
	"chief/e2e/fakemicrosoft"
	"chief/e2e/fakeoauth"
	"chief/e2e/fakeslack"
	"chief/e2e/fakesmtp"
	"chief/e2e/fakeweb"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/when"
)

// rig is one chief on a new database, with Slack, the model, mail both ways, search, knowledge and personal accounts on.
type rig struct {
	binary, dir string
	slack       *fakeslack.Server
	gemini      *fakegemini.Server
	smtp        *fakesmtp.Server
	imap        *fakeimap.Server
	web         *fakeweb.Server
	google      *fakegoogle.Server
	microsoft   *fakemicrosoft.Server
	process     *exec.Cmd
	// database is a PostgreSQL address, or empty for SQLite.
	database string
}

const (
	chiefsAddress = "chief@team.example"
	ownersAddress = "owner@team.example"
)

// withRig gives use a new rig, whose chief is not yet started.
func withRig(binary, parent string, use func(*rig)) {
	dir, err := os.MkdirTemp(parent, "data")
	must(err)
	r := &rig{
		binary: binary, dir: dir, slack: fakeslack.New(time.Now), gemini: fakegemini.New(), web: fakeweb.New(),
		smtp: fakesmtp.New(fakesmtp.Options{TLS: "none"}), imap: fakeimap.New(fakeimap.Options{Username: "chief", Password: "imap-password"}),
		google: fakegoogle.New(), microsoft: fakemicrosoft.New(),
	}
	must(os.Mkdir(r.knowledge(), 0o700))
	if *postgres != "" {
		defer r.usePostgres()()
	}
	defer r.close()
	use(r)
}

func (r *rig) knowledge() string { return filepath.Join(r.dir, "knowledge") }

// chief is the program with some arguments, and with every provider on loopback.
func (r *rig) chief(args ...string) *exec.Cmd {
	command := exec.Command(r.binary, args...)
	command.Dir, command.Env = r.dir, []string{
		"SLACK_BOT_TOKEN=" + fakeslack.BotToken, "SLACK_APP_TOKEN=" + fakeslack.AppToken, "SLACK_API_URL=" + r.slack.APIURL(),
		"GEMINI_API_KEY=" + fakegemini.Key, "GOOGLE_GEMINI_BASE_URL=" + r.gemini.URL,
		"SMTP_HOST=" + r.smtp.Host, fmt.Sprint("SMTP_PORT=", r.smtp.Port), "SMTP_FROM=" + chiefsAddress, "SMTP_TLS=none",
		"IMAP_HOST=" + r.imap.Host, fmt.Sprint("IMAP_PORT=", r.imap.Port), "IMAP_TLS=none",
		"IMAP_USERNAME=chief", "IMAP_PASSWORD=imap-password", "IMAP_AUTH_SERVER=" + fakeimap.AuthServer,
		"GOOGLE_CLIENT_ID=" + fakeoauth.ClientID, "GOOGLE_CLIENT_SECRET=" + fakeoauth.ClientSecret, "GOOGLE_API_URL=" + r.google.URL,
		"MICROSOFT_CLIENT_ID=" + fakeoauth.ClientID, "MICROSOFT_CLIENT_SECRET=" + fakeoauth.ClientSecret, "MICROSOFT_API_URL=" + r.microsoft.URL,
		"MICROSOFT_TENANT=" + fakemicrosoft.Tenant, "CHIEF_SECRET_KEY=a-key-for-the-benchmark-7Rw4", "CHIEF_OWNER_EMAIL=" + ownersAddress,
		"DUCKDUCKGO_URL=" + r.web.URL, "TAVILY_URL=" + r.web.URL, "CHIEF_FETCH_ALLOW=127.0.0.1/32", "CHIEF_KNOWLEDGE_DIR=" + r.knowledge(),
		"CHIEF_DATABASE_URL=" + r.database, "CHIEF_DATA_DIR=" + r.dir, "CHIEF_HTTP_ADDR=127.0.0.1:0", "CHIEF_TIMEZONE=UTC", "CHIEF_LOG_LEVEL=warn",
	}
	return command
}

func (r *rig) start() {
	_, before := r.slack.Connections()
	r.process = r.chief()
	r.process.Stderr = os.Stderr
	must(r.process.Start())
	r.await(func() bool { _, total := r.slack.Connections(); return total > before })
	time.Sleep(500 * time.Millisecond) // For its start to die down.
}

func (r *rig) stop() {
	if r.process != nil {
		must(errors.Join(r.process.Process.Signal(syscall.SIGTERM), r.process.Wait()))
		r.process = nil
	}
}

func (r *rig) close() {
	r.stop()
	r.slack.Close()
	r.gemini.Close()
	r.smtp.Close()
	r.imap.Close()
	r.web.Close()
	r.google.Close()
	r.microsoft.Close()
	if refused := append(r.slack.Violations(), r.gemini.Violations()...); len(refused) > 0 {
		must(errors.New(refused[0]))
	}
}

// await looks now and then. Looking at every change would take the processor from chief.
func (r *rig) await(cond func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !cond(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			must(errors.New("chief did not finish"))
		}
	}
}

// posts waits for n finished posts that hold a text, and returns how long after since each came, in seconds.
func (r *rig) posts(n int, text string, since time.Time) []float64 {
	var delays []float64
	r.await(func() bool {
		if r.slack.Calls("chat.postMessage")+r.slack.Calls("chat.stopStream") < n {
			return false
		}
		delays = nil
		for _, post := range r.slack.Posts() {
			if strings.Contains(post.Text, text) && !post.Streaming {
				delays = append(delays, post.Posted.Sub(since).Seconds())
			}
		}
		return len(delays) >= n
	})
	if len(delays) > n {
		must(fmt.Errorf("%d posts for %d", len(delays), n))
	}
	return delays
}

// ask writes a DM, and returns the seconds until its answer is complete.
func (r *rig) ask(user, text string) float64 {
	answered := make(chan time.Time, 1)
	dm := r.slack.DM(user)
	r.slack.AfterCall(func(c fakeslack.Call) {
		if c.Param("channel") == dm && c.Param("metadata") != "" && r.has(dm) {
			select {
			case answered <- time.Now():
			default:
			}
		}
	})
	asked := time.Now()
	r.slack.Say(fakeslack.Post{User: user, Text: text})
	select {
	case at := <-answered:
		return at.Sub(asked).Seconds()
	case <-time.After(3 * time.Minute):
		panic("no answer")
	}
}

// has reports whether chief has a finished post in a channel.
func (r *rig) has(channel string) bool {
	return slices.ContainsFunc(r.slack.Posts(), func(p fakeslack.Message) bool { return p.Channel == channel && !p.Streaming })
}

func (r *rig) people(prefix string, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint("U", prefix, i)
		r.slack.AddUser(fakeslack.User{ID: ids[i], Name: "Person", Email: addressOf(ids[i]), Zone: "UTC"})
	}
	return ids
}

func addressOf(person string) string { return strings.ToLower(person) + "@team.example" }

// withStore opens chief's database, which it must not be using.
func (r *rig) withStore(use func(*storage.Store)) {
	store, err := queue.Open(context.Background(), storage.Location{Dir: r.dir, URL: r.database}, storage.Options{Clock: time.Now, Log: slog.Default(), Surfaces: cli.Surfaces})
	must(err)
	use(store.Store)
	must(store.Close())
}

// seed stores n reminders that are due at one time, dealt out among the owners.
func (r *rig) seed(n int, owners []string, due time.Time) {
	schedule, err := when.New(when.Spec{At: due.UTC().Format("2006-01-02T15:04:05")}, time.Now(), time.UTC)
	must(err)
	r.withStore(func(store *storage.Store) {
		must(store.Write(context.Background(), func(tx *storage.Tx) error {
			for i := range n {
				owner := core.Person{ID: owners[i%len(owners)], Surface: core.Slack, Name: "Person", Zone: "UTC", Active: true}
				task := scheduler.Task{Owner: owner.ID, State: scheduler.Active, NextAt: due, Spec: scheduler.Spec{
					Title: "stretch", Instructions: "stretch", Mode: scheduler.Remind, Schedule: schedule, Destinations: []core.Place{owner.Home()},
				}}
				if err := errors.Join(ledger.SavePerson(tx, owner), scheduler.InsertTask(tx, &task)); err != nil {
					return err
				}
			}
			return nil
		}))
	})
}
