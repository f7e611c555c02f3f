//go:build linux

package main

import (
	"bytes"
	"compress/zlib"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
)

// load is some people who send the same at once. If anything is expected, the model makes the call, and must find that in its result.
type load struct {
	people   int
	post     fakeslack.Post
	call     fakegemini.FunctionCall
	expected string
}

func largeAttachments(r *rig) []figure {
	return r.heavy("12 attachments of 19 MB at once", scans(12, 1))
}

func largePages(r *rig) []figure {
	return r.heavy("200 pages of 1.4 MB at once", r.listings(200))
}

func everythingLarge(r *rig) []figure {
	data := densePDF()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }))
	defer site.Close()
	pdfs := load{3, fakeslack.Post{Text: "read " + site.URL + "/dense.pdf"}, readPage(site.URL + "/dense.pdf"), "too much memory"}
	return r.heavy("3 dense PDFs, 30 such pages, 6 tables of 19 MB and 4 messages with 57 MB, at once", pdfs, r.listings(30), orders(6), scans(4, 3))
}

func scans(people, each int) load {
	data := make([]byte, 19<<20)
	_, _ = rand.Read(data) // It never fails.
	files := slices.Repeat([]fakeslack.File{{Name: "scan.pdf", MIME: "application/pdf", Data: data}}, each)
	return load{people: people, post: fakeslack.Post{Text: "look at the scan", Files: files}}
}

func (r *rig) listings(people int) load {
	const item = `<li><a href="/item">An item</a> with <b>a price</b> and a few words about it.</li>`
	url := r.web.AddPage("/listing", "Listing", "<ul>"+strings.Repeat(item, 1_400_000/len(item))+"</ul>")
	return load{people, fakeslack.Post{Text: "read " + url}, readPage(url), "An item"}
}

func orders(people int) load {
	table := []byte("id,region,amount,note\n")
	for i := 0; len(table) < 19<<20; i++ {
		table = fmt.Appendf(table, "%d,region %d,%d.50,a few words on order %d\n", i, i%200, i%977, i)
	}
	post := fakeslack.Post{Text: "sum the orders", Files: []fakeslack.File{{Name: "orders.csv", Data: table}}}
	return load{people, post, fakegemini.Call("transform_table", `{"sql": "SELECT region, sum(amount), max(note) FROM source GROUP BY 1"}`), "200 rows"}
}

func readPage(url string) fakegemini.FunctionCall {
	return fakegemini.Call("read_page", fmt.Sprintf(`{"url": %q}`, url))
}

// densePDF is a small file whose page unpacks to millions of letters.
func densePDF() []byte {
	var content bytes.Buffer
	packer := zlib.NewWriter(&content)
	_, err := packer.Write(bytes.Repeat([]byte("BT /F 1 Tf 9 9 Td (word) Tj ET\n"), 1_500_000))
	must(err)
	must(packer.Close())
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d/Filter/FlateDecode>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
`, content.Len(), content.Bytes())
}

// answerLoads is the model for some loads, and for those who only say hello.
func answerLoads(loads []load, req fakegemini.Request) fakegemini.Reply {
	i := slices.IndexFunc(loads, func(l load) bool { return strings.HasSuffix(req.Prompt(), l.post.Text) })
	switch {
	case i < 0:
		return fakegemini.Say("Hello.")
	case loads[i].expected == "":
		if len(req.Raw) < len(loads[i].post.Files)*len(loads[i].post.Files[0].Data) {
			return fakegemini.Say("Finished badly: a file is missing.")
		}
	case req.Step() == 0:
		return fakegemini.Calls(loads[i].call)
	case !req.Contains(loads[i].expected):
		return fakegemini.Say(fmt.Sprint("Finished badly: ", req.Results()))
	}
	return fakegemini.Say("Finished well.")
}

// heavy sends the loads, and has a bystander say hello twice a second until all are answered.
func (r *rig) heavy(work string, loads ...load) []figure {
	r.gemini.Script(func(req fakegemini.Request) fakegemini.Reply { return answerLoads(loads, req) })
	var posts []fakeslack.Post
	for i, l := range loads {
		for _, l.post.User = range r.people(fmt.Sprint("L", i, "P"), l.people) {
			posts = append(posts, l.post)
		}
	}
	n, bystanders := len(posts), r.people("B", 400)
	r.start()
	floor, peak, began := r.ask(bystanders[0], "hello"), r.watchMemory(), time.Now()
	for _, post := range posts {
		r.slack.Say(post)
	}
	var waits []float64
	for _, bystander := range bystanders[1:] {
		time.Sleep(500 * time.Millisecond)
		if waits = append(waits, r.ask(bystander, "hello")); len(r.finished("Finished")) == n {
			break
		}
	}
	last := slices.Max(r.posts(n, "Finished", began))
	if bad := r.finished("Finished badly"); len(bad) > 0 {
		must(fmt.Errorf("%d of %d: %.300s", len(bad), n, bad[0].Text))
	}
	return []figure{
		{work + ": peak resident memory, with child processes", "MiB", 1024, peak()},
		{"The last of them is answered", "s", noTarget, last},
		{"A bystander meanwhile: the slowest answer", "s", 2, slices.Max(waits)},
		{"Floor: a bystander before", "s", noTarget, floor},
	}
}

func (r *rig) finished(text string) []fakeslack.Message {
	return slices.DeleteFunc(r.slack.Posts(), func(p fakeslack.Message) bool { return p.Streaming || !strings.Contains(p.Text, text) })
}

// watchMemory samples chief and its children until peak is called, which returns MiB.
func (r *rig) watchMemory() (peak func() float64) {
	pid, done := strconv.Itoa(r.process.Process.Pid), make(chan float64)
	go func() {
		for most := 0.0; ; {
			select {
			case <-time.After(50 * time.Millisecond):
				most = max(most, mebibytes(pid, "VmRSS")+childMemory(pid))
			case done <- most:
				return
			}
		}
	}()
	return func() float64 { return max(<-done, mebibytes(pid, "VmHWM")) }
}

// childMemory leaves out the program's code, which they share with chief, and a child that has yet to leave chief's memory.
func childMemory(pid string) (total float64) {
	processes, err := os.ReadDir("/proc")
	must(err)
	for _, process := range processes {
		stat, _ := os.ReadFile(filepath.Join("/proc", process.Name(), "stat")) // It may have ended, or be no process.
		if fields := strings.Fields(string(stat)); len(fields) < 4 || fields[3] != pid {
			continue
		}
		if command, _ := os.ReadFile(filepath.Join("/proc", process.Name(), "cmdline")); bytes.Contains(command, []byte("--table-child")) {
			total += mebibytes(process.Name(), "RssAnon")
		}
	}
	return total
}

// mebibytes returns a line of a process's status, or zero if the process has ended.
func mebibytes(pid, line string) float64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	match := regexp.MustCompile(line + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kB, err := strconv.ParseFloat(string(match[1]), 64)
	must(err)
	return kB / 1024
}
