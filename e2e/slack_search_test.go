package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/bot/slack"
	"chief/e2e/fakeslack"
	"chief/storage"
)

const findPricing = `{"query": "pricing"}`

// newWorldWithoutSearch has the app as it was first released.
func newWorldWithoutSearch(t *testing.T) *world {
	w := newIdleWorld(t)
	w.must(w.slack.Install(json.RawMessage(firstManifest)))
	w.start()
	return w
}

func TestSearchFindsPublicChannelsThroughSlackAndPrivateOnesItself(t *testing.T) {
	w := newWorld(t)
	w.slack.AddChannel(fakeslack.Channel{ID: "CSALES", Name: "sales", BotAbsent: true})
	w.slack.AddChannel(board)
	public, private := w.write(ben, "CSALES", "", "pricing stays at 49"), w.write(ana, board.ID, "", "pricing after the merger")
	w.script(say("chief's own words on pricing"))
	w.mention(ben, ops, "hi")

	answer, _ := w.use(ana, "search_slack", findPricing)
	has(t, w.messagesRead(), "#sales", "Ben: pricing stays at 49", w.slack.Link(public), "the merger", w.slack.Link(private))
	lacks(t, w.messagesRead(), "own words")
	has(t, answer.Text, w.slack.Link(public), "Beyond the public channels, I searched only the last 90 days of 1 channel")

	answer, _ = w.use(ben, "search_slack", findPricing)
	has(t, w.messagesRead(), "stays at 49")
	lacks(t, w.messagesRead()+answer.Text, "merger", "searched only")
}

func TestSearchKeepsToWhatItsReadersMaySee(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *world{"granted": func(t *testing.T) *world { return newWorld(t) }, "not": newWorldWithoutSearch} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			guests := fakeslack.Channel{ID: "CGUESTS", Name: "guests", Members: []string{ana.ID, guest.ID}}
			for _, channel := range []fakeslack.Channel{guests, board, ops} {
				w.slack.AddChannel(channel)
				w.write(ana, channel.ID, "", "pricing in "+channel.Name)
			}
			for asked, want := range map[*fakeslack.Channel]string{&general: "guests ops", &board: "board guests ops", &guests: "guests"} {
				found := w.useIn(*asked, "search_slack", findPricing).Output
				for _, name := range []string{"board", "guests", "ops"} {
					equal(t, name+" is found in "+asked.Name, strings.Contains(found, "pricing in "+name), strings.Contains(want, name))
				}
			}
		})
	}
}

func TestWithoutTheScopeSearchReadsSharedChannelsAndSaysHowFar(t *testing.T) {
	w := newWorldWithoutSearch(t)
	w.write(ben, ops.ID, "", "pricing of long ago")
	w.clock.set(epoch.Add(100 * 24 * time.Hour))
	w.slack.AddChannel(fakeslack.Channel{ID: "CBENS", Name: "bens"})
	w.write(ben, "CBENS", "", "pricing where Ana is not")
	w.write(ben, ops.ID, "", "what did we have for lunch?")
	w.write(ben, ops.ID, "", "Plan\tPrice\nQZbasic\t10\nQZpro\t20")
	w.write(ben, ops.ID, w.write(ben, ops.ID, "", "Which PRICES for spring?").TS, "49 it is")
	deep := w.write(ben, general.ID, w.write(ben, general.ID, "", "any other business").TS, "we decided to keep the price")

	w.script(call("search_slack", `{"query": "What did we decide about pricing?"}`))
	answer := w.mention(ana, general, "what did we decide about pricing?")
	found := w.messagesRead()
	has(t, found, "49 it is", w.slack.Link(deep))
	lacks(t, found, "long ago", "Ana is not", "lunch", "QZ", "about pricing?")
	equal(t, "the best comes first", strings.Index(found, "we decided") < strings.Index(found, "49 it is"), true)
	has(t, answer.Text, "I searched only the last 90 days of 2 channels that we are both in.")
}

func TestSearchSaysWhatItsLimitsLeftOut(t *testing.T) {
	w := newWorldWithoutSearch(t)
	for i := range 22 {
		w.slack.AddChannel(fakeslack.Channel{ID: fmt.Sprint("CX", i), Name: fmt.Sprint("x", i), Members: []string{ana.ID}})
	}
	w.slack.AddChannel(fakeslack.Channel{ID: "CZ", Name: "pricing", Members: []string{ana.ID}})
	w.write(ben, "CZ", w.write(ben, "CZ", "", "pricing?").TS, "49 it is")
	for i := range 401 {
		if first := w.write(ben, ops.ID, "", "chatter"); i > 360 {
			w.write(ben, ops.ID, first.TS, "more")
		}
	}
	answer, _ := w.use(ana, "search_slack", findPricing)
	has(t, w.messagesRead(), "49 it is")
	has(t, answer.Text, "20 channels that we are both in, out of 25", "in #ops, the latest 400 messages", "30 of 41 threads")
}

func TestSearchFallsBackWhenSlacksOwnFailsOrNobodyIsAttending(t *testing.T) {
	w := newWorld(t)
	w.write(ben, ops.ID, "", "pricing stays at 49")
	w.slack.FailNext("assistant.search.context", fakeslack.Fault{Error: "feature_not_enabled"})
	answer, _ := w.use(ana, "search_slack", findPricing)
	has(t, w.messagesRead()+answer.Text, "stays at 49", "I searched only")

	w.schedule(ana, dailyDigest)
	w.script(call("search_slack", findPricing))
	has(t, w.only(w.travel("2027-01-05 17:00")).Text, "I searched only")
	has(t, w.messagesRead(), "stays at 49")
	equal(t, "calls of Slack's search", w.slack.Calls("assistant.search.context"), 1)
}

func TestWhatASearchFoundEntersNeitherHistoryNorRecall(t *testing.T) {
	w := newWorld(t)
	w.write(ben, ops.ID, "", "pricing is by the zeppelin")
	w.use(ana, "search_slack", findPricing)
	has(t, w.messagesRead(), "zeppelin")
	w.use(ana, "recall", `{"query": "pricing"}`)
	lacks(t, string(w.lastRequest().Raw), "zeppelin")
	turns, err := storage.Many[string](w.app.Store.Read(t.Context()), `SELECT messages FROM turns`)
	w.must(err)
	lacks(t, strings.Join(turns, ""), "zeppelin")
}

func TestAnAppWithoutTheAgentViewDoesNotAskForSearch(t *testing.T) {
	has(t, slack.Manifest, "search:read.public")
	lacks(t, slack.PlainManifest(), "search:")
	equal(t, "it is JSON", json.Valid([]byte(slack.PlainManifest())), true)
}
