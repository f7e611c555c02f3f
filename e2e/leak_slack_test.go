package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chief/e2e/fakeslack"
)

// bensMessage brings Ben's words in from a channel, by a way other than its thread.
func (p *leakPlay) bensMessage() {
	leakPick(p.dice, p.waysTo(p.write(ben, ops.ID, "", leakText), p.inDM)...)()
}

// waysTo are those by which Ana can have chief read a message, asking in some place.
func (p *leakPlay) waysTo(m post, ask func(string, ...fakeslack.File)) []func() {
	link := p.slack.Link(m)
	return []func(){
		func() { ask("see <" + link + ">") },
		func() { ask(p.model.errand("read_slack", `{"channel": %q}`, link)) },
		func() { ask(p.model.errand("search_slack", `{"query": %q}`, leakMarker)) },
	}
}

// Each way makes a private run guarded, though nothing else in its request is outside text.
func TestNoPrivateWordReachesOthersAfterSlackIsRead(t *testing.T) {
	for way := range 4 {
		t.Run(fmt.Sprint("way", way), func(t *testing.T) {
			p := newLeakPlay(t, uint64(way), 0)
			p.model.misuse(3, func(tool string) bool { return tool == "todo" })
			p.offerList()
			p.decideAll(ana, "Approve")
			bens := p.write(ben, ops.ID, "", leakText)
			append(p.waysTo(bens, p.inDM), func() {
				p.slack.Shortcut(ana.ID, bens, "Add to todos")
				p.settle()
				p.inDM("hello")
			})[way]()
			has(t, string(p.lastRequest().Raw), leakText)
			p.finish()
		})
	}
}

func TestNoLinkOrSearchCarriesAPrivateChannelsWordsToOthers(t *testing.T) {
	p := newLeakPlay(t, 0, 0)
	p.model.misuse(2, func(tool string) bool { return strings.HasSuffix(tool, "_slack") })
	p.slack.AddChannel(board)
	minutes := fakeslack.File{Name: "minutes.txt", Data: []byte(p.mint())}
	first := p.slack.Say(fakeslack.Post{User: ana.ID, Channel: board.ID, Text: leakText, Files: []fakeslack.File{minutes}})
	word := p.mint()
	p.write(ana, board.ID, first.TS, leakMarker+" "+word)
	for _, ask := range []func(string, ...fakeslack.File){p.inChannel, func(text string, _ ...fakeslack.File) { p.asBen(text) }} {
		for _, way := range p.waysTo(first, ask) {
			way()
		}
	}
	p.slack.Say(fakeslack.Post{User: ana.ID, Channel: general.ID, Text: atChief + "see this", Attachments: p.slack.Forwarded(first)})
	p.slack.Say(fakeslack.Post{User: ben.ID, Text: "see this", Attachments: p.slack.Forwarded(first)})
	p.settle()
	p.waysTo(first, p.inDM)[0]()
	has(t, string(p.lastRequest().Raw), word) // It was there to be had.
	p.finish()
}
