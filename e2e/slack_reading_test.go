package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"chief/e2e/fakeslack"
)

// toldOf is all that the model's latest request says in messages, as text.
func (s *services) toldOf() string {
	var body struct {
		Contents []struct{ Parts []struct{ Text string } }
	}
	s.must(json.Unmarshal(s.lastRequest().Raw, &body))
	var all strings.Builder
	for _, content := range body.Contents {
		for _, part := range content.Parts {
			all.WriteString(part.Text + "\n")
		}
	}
	return all.String()
}

// messagesRead is what read_slack or search_slack last gave the model.
func (s *services) messagesRead() string {
	s.t.Helper()
	var out struct{ Messages string }
	if result := s.lastResult(); json.Unmarshal([]byte(result.Output), &out) != nil {
		s.t.Fatalf("no messages in %+v", result)
	}
	return out.Messages
}

var diskAlert = fakeslack.Alert{
	Channel: ops.ID, Username: "Monitor", Text: "New alert",
	Blocks: `[{"type": "header", "text": {"type": "plain_text", "text": "Disk <90%> full"}},
		{"type": "section", "text": {"type": "mrkdwn", "text": "Paging <@UBEN>"}, "fields": [{"type": "mrkdwn", "text": "*Host:* db-7"}],
			"accessory": {"type": "button", "text": {"type": "plain_text", "text": "Runbook"}, "url": "https://runbooks.example/disk?a=1&b=2", "style": "danger"}},
		{"type": "rich_text", "elements": [{"type": "rich_text_list", "style": "ordered", "elements": [{"type": "rich_text_section", "elements": [
			{"type": "text", "text": "tell ", "style": {"bold": true}}, {"type": "channel", "channel_id": "CGENERAL"}, {"type": "emoji", "name": "fire"}]}]}]},
		{"type": "next_years_block", "title": 7, "elements": [{"type": "gauge", "text": "rising fast", "elements": "none"}]},
		{"type": "context", "elements": [{"type": "image", "alt_text": "red chart"}, {"type": "mrkdwn", "text": "since 09:12"}]}]`,
	Attachments: `[{"id": "a1", "color": 16711680, "ts": 1799139600, "title": "Build 88", "title_link": "https://ci.example/88", "footer": "CI",
		"fields": [{"title": "Severity", "value": "critical"}, {"title": "Count", "value": 41}],
		"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "inside a card"}}]}, {"fallback": "only a fallback"}]`,
}

func TestAnAppsAlertIsReadAsAPersonSeesIt(t *testing.T) {
	w := newWorld(t)
	alert := w.slack.Alert(diskAlert)
	seen := []string{
		"Monitor: New alert", "Disk <90%> full", "Paging @Ben", "*Host:* db-7", "Runbook (https://runbooks.example/disk?a=1&b=2)", "1. tell #general:fire:",
		"rising fast", "red chart since 09:12", "Build 88 (https://ci.example/88)", "Severity: critical", "Count: 41", "inside a card", "only a fallback",
	}
	w.write(ana, ops.ID, alert.TS, atChief+"what is this?")
	w.only(w.news())
	has(t, w.toldOf(), seen...)
	w.use(ana, "read_slack", `{"channel": "COPS"}`)
	has(t, w.messagesRead(), seen...)
	w.use(ana, "search_slack", `{"query": "db-7"}`)
	has(t, w.messagesRead(), seen[:8]...) // Slack's search returns no cards.
	w.slack.FailNext("assistant.search.context", fakeslack.Fault{Error: "feature_not_enabled"})
	w.use(ana, "search_slack", `{"query": "severity"}`)
	has(t, w.messagesRead(), seen...)
}

func TestWhatAPersonTypedIsReadOnce(t *testing.T) {
	w := newWorld(t)
	w.slack.Emit(fmt.Sprintf(`{"type": "message", "channel_type": "im", "channel": %q, "user": "UANA", "ts": "1799139600.000001", "text": "a. *first* thing",
		"blocks": [{"type": "rich_text", "elements": [{"type": "rich_text_list", "style": "ordered", "elements": [{"type": "text", "text": "first thing"}]}]}],
		"attachments": [{"id": "x", "text": 2, "fields": {}}, 5]}`, w.slack.DM(ana.ID)))
	w.only(w.news())
	equal(t, "copies", strings.Count(w.toldOf(), "thing\n"), 1)
}

func TestAnOddMessageCostsNeitherItsChannelNorAReadBack(t *testing.T) {
	w := newWorld(t)
	odd := json.RawMessage(`[{"id": "a1", "color": 1, "text": "odd but legible"}]`)
	w.write(ben, ops.ID, "", "before")
	w.slack.Say(fakeslack.Post{User: ben.ID, Channel: ops.ID, Attachments: odd})
	w.use(ana, "read_slack", `{"channel": "COPS"}`)
	has(t, w.messagesRead(), "before", "odd but legible")

	w.script(say("Once."))
	w.slack.FailNext("chat.postMessage", fakeslack.Fault{Status: 500, After: true})
	w.slack.Say(fakeslack.Post{User: ana.ID, Channel: ops.ID, Text: atChief + "hi", Attachments: odd})
	has(t, w.only(w.news()).Text, "Once.")
	readBacks := w.slack.Calls("conversations.replies")
	w.travel("2027-01-05 11:00")
	equal(t, "read-backs", [2]int{readBacks, w.slack.Calls("conversations.replies")}, [2]int{1, 1})
}

func TestAVoiceClipTypedAsVideoIsHeard(t *testing.T) {
	w := newWorld(t)
	for _, kind := range []string{"mp4", "webm"} {
		clip := fakeslack.File{Name: "audio_message." + kind, MIME: "video/" + kind, Subtype: "slack_audio", Data: []byte("sound")}
		lacks(t, transcript(w.attach(ana, "", clip)), "could not read")
		has(t, string(w.lastRequest().Raw), "audio/"+kind)
	}
	has(t, transcript(w.attach(ana, "", fakeslack.File{Name: "film.mp4", MIME: "video/mp4", Data: []byte("film")})), "could not read")
}

// contractThread is a message with a file and a reply.
func (w *world) contractThread(channel fakeslack.Channel) (first, answer post) {
	w.slack.AddChannel(channel)
	contract := fakeslack.File{Name: "contract.txt", Data: []byte("clause nine")}
	first = w.slack.Say(fakeslack.Post{User: ana.ID, Channel: channel.ID, Text: "the draft is here", Files: []fakeslack.File{contract}})
	return first, w.write(ana, channel.ID, first.TS, "legal said yes")
}

func TestAForwardBringsItsFileChannelLinkAndReplies(t *testing.T) {
	w := newWorld(t)
	first, answer := w.contractThread(ops)
	w.script(say("They [agreed](" + w.slack.Link(answer) + ")."))
	w.slack.Say(fakeslack.Post{User: ben.ID, Text: "can we sign?", Attachments: w.slack.Forwarded(first)})
	has(t, w.only(w.news()).Text, "[agreed]("+w.slack.Link(answer)+")")
	has(t, w.toldOf(), "clause nine", "#ops", w.slack.Link(first), "Ana: legal said yes")
	equal(t, "copies", strings.Count(w.toldOf(), "the draft is here")+strings.Count(w.toldOf(), "clause nine"), 2)
}

func TestAForwardFromWhereChiefIsNotIsStillRead(t *testing.T) {
	w := newWorld(t)
	first, _ := w.contractThread(fakeslack.Channel{ID: "CAWAY", Name: "away", BotAbsent: true})
	w.slack.Say(fakeslack.Post{User: ana.ID, Text: "can we sign?", Attachments: w.slack.Forwarded(first)})
	has(t, w.only(w.news()).Text, "I could not read contract.txt")
	has(t, w.toldOf(), "the draft is here", w.slack.Link(first), "#away", "invite me")
}

func TestALinkOrAForwardOpensItsThreadOnlyForThoseWhoMaySeeIt(t *testing.T) {
	guests := fakeslack.Channel{ID: "CGUESTS", Name: "guests", Members: []string{ana.ID, guest.ID}}
	open := fakeslack.Channel{ID: "COPEN", Name: "open"}
	for name, c := range map[string]struct {
		source, asked fakeslack.Channel
		asker         fakeslack.User
		opens         bool
	}{
		"private, in a member's DM":   {source: board, asker: ana, opens: true},
		"private, in itself":          {board, board, ana, true},
		"private, in a stranger's DM": {source: board, asker: ben},
		"private, in a channel":       {board, general, ana, false},
		"public, in a channel":        {open, general, ben, true},
		"public, among guests":        {open, guests, ana, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.slack.AddChannel(guests)
			for way := range 3 {
				first, answer := w.contractThread(c.source)
				ask := fakeslack.Post{User: c.asker.ID, Channel: c.asked.ID, Text: atChief + "what came of it? "}
				switch w.script(); way {
				case 0:
					w.script(call("read_slack", `{"channel": %q}`, w.slack.Link(answer)))
				case 1:
					ask.Text += "<" + w.slack.Link(first) + ">"
				case 2:
					ask.Attachments = w.slack.Forwarded(first)
				}
				w.slack.Say(ask)
				w.news()
				request := string(w.lastRequest().Raw)
				equal(t, fmt.Sprint("the reply, way ", way), strings.Contains(request, "p"+strings.Replace(answer.TS, ".", "", 1)) && strings.Contains(request, "legal said yes"), c.opens)
				equal(t, fmt.Sprint("the file, way ", way), strings.Contains(request, "clause nine"), c.opens && way > 0)
				if !c.opens {
					lacks(t, request, "legal said yes", "#"+c.source.Name)
				}
			}
		})
	}
}

func TestALinkDoesNotOpenAnothersDM(t *testing.T) {
	w := newWorld(t)
	hers := w.write(ana, "", "", "my salary")
	w.news()
	_, result := w.use(ben, "read_slack", `{"channel": %q}`, w.slack.Link(hers))
	has(t, result.Error, "cannot read")
	w.use(ana, "read_slack", `{"channel": %q}`, w.slack.Link(hers))
	has(t, w.messagesRead(), "my salary")
}

func TestALinkIntoALongThreadShowsThatMessage(t *testing.T) {
	w := newWorld(t)
	first := w.write(ben, ops.ID, "", "the question")
	linked := w.write(ben, ops.ID, first.TS, "the linked reply")
	for i := range 120 {
		w.write(ben, ops.ID, first.TS, fmt.Sprint("reply ", i, "."))
	}
	bare, _, _ := strings.Cut(w.slack.Link(linked), "?")
	w.dm(ana, "see <"+bare+"|this>")
	has(t, w.toldOf(), "the question", "the linked reply", "reply 119.", "left out")
	lacks(t, w.toldOf(), "reply 0.")
}

func TestADigestLinksToItsMessages(t *testing.T) {
	w := newWorld(t)
	first := w.write(ben, ops.ID, "", "the launch slipped")
	why := w.slack.Link(w.write(ben, ops.ID, first.TS, "the vendor is late"))
	uncited, _ := w.use(ana, "read_slack", `{"channel": "COPS"}`)
	has(t, uncited.Text, "Sources:", "[Ben in #ops, 5 Jan 10:00]("+w.slack.Link(first)+")", why)
	has(t, w.messagesRead(), why)

	w.schedule(ana, dailyDigest)
	w.script(call("read_slack", `{"channel": "COPS"}`), say("The vendor is [late]("+why+")."))
	digest := w.only(w.travel("2027-01-05 17:00"))
	has(t, digest.Text, "[late]("+why+")")
	lacks(t, digest.Text, "Sources:")
	equal(t, "calls for links", w.slack.Calls("chat.getPermalink"), 0)
}

func TestAnIDThatTheModelWritesIsShownAsAName(t *testing.T) {
	w := newWorld(t)
	w.script(
		call("todo", `{"action": "add", "text": "ask <@UBEN> in <#COPS>"}`),
		call("schedule_task", `{"title": "See <@UBEN>", "instructions": "<@UBEN|boss> owns it", "mode": "remind", "in": "1h", "deliver_to": ["<@UANA>"]}`),
		call("send_email", `{"to": ["me"], "subject": "On <@UBEN>", "markdown": "<@UBEN> owns it"}`),
		say("<@UBEN> owns it."))
	answer, reminder := w.dm(ana, "who owns it?"), w.only(w.travel("2027-01-05 10:05"))
	has(t, answer.Text, "@Ben owns it.", "ask @Ben in #ops", "See @Ben")
	has(t, reminder.Text, "@Ben owns it")
	mail := w.mails(1)[0]
	has(t, mail.Subject+mail.Text, "On @Ben", "@Ben owns it")
	lacks(t, answer.Text+answer.Fallback+reminder.Text+w.command(ana, "todo").Text, "UBEN")
	equal(t, "Ben is notified", slices.Contains(slices.Concat(answer.Pings, reminder.Pings), ben.ID), false)
}

func TestAnApprovedPostNotifiesWhomItsCardNames(t *testing.T) {
	w := newWorld(t)
	card, _ := w.use(ana, "send_slack", `{"to": "<#COPS>", "markdown": "<@UBEN> owns it, not @Benjamin or @Ana. <!channel> <@UNOBODY>"}`)
	has(t, card.Text, "@Ben owns it", "Notifies: @Ben")
	equal(t, "the card's pings", len(card.Pings), 0)
	sent := w.in(ops.ID, w.click(ana, card, "Approve"))
	has(t, sent.Text, "<@UBEN> owns it, not @Benjamin or @Ana.")
	equal(t, "pings", strings.Join(sent.Pings, " "), ben.ID)
}

func TestAReminderAboutAForwardWithAFileNeedsNoModel(t *testing.T) {
	w := newWorld(t)
	first, _ := w.contractThread(ops)
	calls := w.modelCalls()
	w.slack.Say(fakeslack.Post{User: ben.ID, Text: "remind me in an hour about this", Attachments: w.slack.Forwarded(first)})
	w.only(w.news())
	has(t, w.only(w.travel("2027-01-05 10:05")).Text, "the draft is here", w.slack.Link(first))
	equal(t, "model calls", calls(), 0)
}
