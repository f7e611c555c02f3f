//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

// wholePage is the view that is loaded afresh.
const wholePage = "/"

// pageDoor is the page in Chromium. A time ends with the first frame that has the answer.
type pageDoor struct {
	*user
	tab context.Context
}

func withPage(u *user, use func(door)) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		fmt.Fprintln(os.Stderr, "Timing the page needs chromium.")
		return
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1360, 860), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(patience), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	browser, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	must(chromedp.Do(tab, chromedp.Navigate(u.link())))
	use(&pageDoor{u, tab})
}

func (d *pageDoor) do(q request) {
	switch {
	case q.view == wholePage:
		must(chromedp.Do(d.tab, chromedp.Navigate("about:blank")))
		d.timed(func() { must(chromedp.Do(d.tab, chromedp.Navigate(d.site))); d.sees("body", q.shows...) })
	case q.view != "":
		d.open("", ".welcome")
		d.timed(func() { d.run(`location.hash = %q`, "/"+q.view); d.sees("main", q.shows...) })
	case q.text != "":
		d.open("chats/"+d.chat, ".thread .message")
		if q.file.Name != "" {
			must(chromedp.Do(d.tab, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{d.onDisk(q.file)})))
		}
		d.run(`(box => (box.value = %q, box.dispatchEvent(new Event("input"))))(document.querySelector("textarea"))`, q.text)
		last := d.run(`[...document.querySelectorAll(".message[data-id]")].at(-1).dataset.id`)
		d.sees(send, "")
		d.timed(func() {
			d.run(`document.querySelector(%q).click()`, send)
			d.sees(fmt.Sprintf(`.message[data-id="%s"] ~ .message.chief:not(.working)`, last), q.shows...)
		})
	}
}

const send = ".composer [aria-label=Send]:enabled"

func (d *pageDoor) approve(effect func() bool) {
	d.approving(func() { d.run(`[...document.querySelectorAll(".thread .card.asks button.primary")].at(-1).click()`) }, effect)
}

func (d *pageDoor) open(view, selector string) {
	d.run(`location.hash = %q`, "/"+view)
	d.sees(selector, "")
}

func (d *pageDoor) run(expression string, values ...any) string {
	value, err := chromedp.Run(d.tab, chromedp.Evaluate[string]("String("+fmt.Sprintf(expression, values...)+")"))
	must(err)
	return value
}

// sees waits until the elements that a selector finds hold some texts between them.
func (d *pageDoor) sees(selector string, texts ...string) {
	const holds = `(found => found.length > 0 && %s.every(text => found.some(e => e.textContent.includes(text))))([...document.querySelectorAll(%q)])`
	if _, err := chromedp.Run(d.tab, chromedp.Poll[bool](fmt.Sprintf(holds, asJSON(texts), selector), chromedp.WithPollingTimeout(patience))); err != nil {
		must(fmt.Errorf("waiting for %q in %s: %w; the page ends: %s", texts, selector, err, d.run(`document.querySelector("main").innerText.slice(-2000)`)))
	}
}
