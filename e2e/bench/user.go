//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"chief/e2e/fakeslack"
)

// A user is someone in an office, with a stopwatch.
type user struct {
	*office
	id, address string
	header      http.Header
	// chat is their long conversation.
	chat     string
	readings []reading
}

// A reading is how long a person waited, and how long chief worked for it, then and straight afterwards.
type reading struct{ wall, processor time.Duration }

func (u *user) timed(work func()) {
	before, began := u.quiet()+u.childTime(), time.Now()
	work()
	wall := time.Since(began)
	u.readings = append(u.readings, reading{wall, u.quiet() + u.childTime() - before})
}

// quiet waits until chief has all but stopped working, and returns its processor time.
func (r *rig) quiet() time.Duration {
	for last := r.processorTime(); ; {
		time.Sleep(5 * time.Millisecond)
		now := r.processorTime()
		if now-last < time.Millisecond/2 {
			return now
		}
		last = now
	}
}

// childTime is the processor time of the processes that have ended: chief's for tables, and the terminal's commands.
func (r *rig) childTime() time.Duration {
	var commands syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &commands))
	var user, system int64 // in hundredths of a second
	_, err := fmt.Sscan(strings.Join(strings.Fields(r.proc("stat"))[15:17], " "), &user, &system)
	must(err)
	return time.Duration(user+system)*10*time.Millisecond + time.Duration(commands.Utime.Nano()+commands.Stime.Nano())
}

// watch looks closely, until what is to be seen shows a request's answer.
func watch(q request, seen func() string) {
	if !soon(func() bool { return q.isShownIn(seen()) }) {
		expect(q, seen())
	}
}

// patience bounds the wait for one answer.
const patience = 30 * time.Second

func soon(cond func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if cond() {
			return true
		}
	}
	return false
}

func expect(q request, seen string) {
	if !q.isShownIn(seen) {
		must(fmt.Errorf("%q is not all in: %.3000s", q.shows, seen))
	}
}

// approving times a press of Approve until its effect.
func (u *user) approving(press func(), effect func() bool) {
	if effect() {
		panic("it was done without approval")
	}
	u.timed(func() {
		if press(); !soon(effect) {
			panic("an approval had no effect")
		}
	})
}

// find returns the first group of a pattern that must match.
func find(pattern, text string) string {
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found == nil {
		must(fmt.Errorf("no %s in: %.3000s", pattern, text))
	}
	return found[1]
}

func (u *user) link() string {
	answer, _ := u.command(u.id, "web")
	return find(`(http://\S+code=\w+)`, answer)
}

func (u *user) signIn() {
	request, err := http.NewRequest(http.MethodGet, u.link(), nil)
	must(err)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(err)
	must(response.Body.Close())
	u.header.Set("Cookie", find(`^([^;]+)`, response.Header.Get("Set-Cookie")))
}

// api calls a method and path, with a body that is formatted as by Sprintf.
func (u *user) api(route, body string, values ...any) string {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, u.site+"/api/v1"+path, strings.NewReader(fmt.Sprintf(body, values...)))
	must(err)
	request.Header = u.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(err)
	if response.StatusCode >= http.StatusMultipleChoices {
		must(fmt.Errorf("%s: %s", route, answer))
	}
	return string(answer)
}

// beginnings are how a file of each format starts.
var beginnings = map[string]string{"md": "#", "docx": "PK", "pdf": "%PDF", "png": "\x89PNG"}

// latestFile returns the newest of the person's files, which must be of a format.
func (u *user) latestFile(format string) []byte {
	content := u.api("GET /documents/"+find(`"id":"(\w+)"`, u.api("GET /documents?limit=1", ""))+"/content", "")
	if !strings.HasPrefix(content, beginnings[format]) {
		must(fmt.Errorf("the latest file is no %s: %.100q", format, content))
	}
	return []byte(content)
}

// onDisk returns the path of a copy of a file.
func (u *user) onDisk(file fakeslack.File) string {
	path := filepath.Join(u.dir, file.Name)
	must(os.WriteFile(path, file.Data, 0o600))
	return path
}
