package fakeslack_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"chief/e2e/fakeslack"
)

func TestPostIsShownAsAReaderSeesIt(t *testing.T) {
	f := setUp(t)
	root := f.say("hello")
	metadata := slack.SlackMetadata{EventType: "delivery", EventPayload: map[string]any{"id": "7"}}
	f.ok(f.post("C1", text("fallback"), slack.MsgOptionTS(root.TS), slack.MsgOptionMetadata(metadata), slack.MsgOptionBlocks(
		slack.NewMarkdownBlock("", "<!here> https://example.com"),
		slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, "a &amp; <@U1>", false, false), nil, nil),
		slack.NewActionBlock("row", slack.NewButtonBlockElement("undo", "7", plain("Undo"))),
	)))
	f.equal(f.Posts(), []fakeslack.Message{{
		Channel: "C1", TS: "1800000000.000001", Thread: root.TS, User: fakeslack.BotUser, Posted: root.Posted,
		Text: "<!here> https://example.com\na & <@U1>", Fallback: "fallback", Pings: []string{"here", "U1"}, Unfurls: true,
		Buttons:  []fakeslack.Button{{Label: "Undo", ActionID: "undo", BlockID: "row", Value: "7"}},
		Metadata: fakeslack.Metadata{EventType: "delivery", EventPayload: metadata.EventPayload},
	}})
	thread, _, _, err := f.api.GetConversationReplies(
		&slack.GetConversationRepliesParameters{ChannelID: "C1", Timestamp: root.TS, IncludeAllMetadata: true})
	f.ok(err)
	f.equal(thread[1].Metadata, metadata)

	f.Delete("C1", root.TS)
	f.ok(f.post("C1", text("late"), slack.MsgOptionTS(root.TS)))
	f.equal(f.Posts()[1].Thread, "")
}

func TestMalformedPostsAreViolations(t *testing.T) {
	f := setUp(t)
	f.refused("no_text", f.post("C1", text("")))
	f.refused("msg_blocks_too_long", f.post("C1", markdown(strings.Repeat("é", 12_001))))
	f.refused("invalid_blocks", f.post("C1", markdown(strings.Repeat("# a\nb\n", 26))))
	f.refused("invalid_blocks", f.post("C1", markdown("|a|\n|-|\n"+strings.Repeat("|1|\n", 100))))
	f.refused("invalid_blocks", f.post("C1", slack.MsgOptionBlocks(slack.NewHeaderBlock(plain(strings.Repeat("a", 151))))))
	f.ok(f.post("C1", markdown(strings.Repeat("# a\nb\n", 25))))
	f.ok(f.post("C1", text("a"), slack.MsgOptionMetadata(slack.SlackMetadata{EventType: "a.b", EventPayload: map[string]any{}})))
	f.equal(f.Posts()[1].Metadata, fakeslack.Metadata{})
	f.equal(len(f.Violations()), 6)
}

func TestAccessIsChecked(t *testing.T) {
	f := setUp(t)
	for code, channel := range map[string]fakeslack.Channel{
		"not_in_channel":    {ID: "C2", BotAbsent: true},
		"channel_not_found": {ID: "C3", BotAbsent: true, Private: true},
		"is_archived":       {ID: "C4", Archived: true},
	} {
		f.AddChannel(channel)
		f.refused(code, f.post(channel.ID, text("a")))
	}
	for code, token := range map[string]string{"not_allowed_token_type": fakeslack.AppToken, "invalid_auth": "xoxb-other"} {
		_, err := f.client(token).AuthTest()
		f.refused(code, err)
	}
	f.equal(len(f.Violations()), 0)

	f.ok(f.Install([]byte(`{"oauth_config":{"scopes":{"bot":["users:read","commands"]}},"settings":{"socket_mode_enabled":true}}`)))
	f.refused("missing_scope", f.post("C1", text("a")))
	user, err := f.api.GetUserInfo("U1")
	f.ok(err)
	f.equal([]string{user.TZ, user.Profile.Email}, []string{"Europe/Paris", ""})
	f.equal(f.UsedScopes(), []string{"chat:write", "users:read"})
}

func TestHistoryPagesNewestFirst(t *testing.T) {
	f := setUp(t)
	oldest := f.say("excluded").TS
	var got, want []string
	for i := range 450 {
		f.say(fmt.Sprint(i))
		want = append(want, fmt.Sprint(449-i))
	}
	request := &slack.GetConversationHistoryParameters{ChannelID: "C1", Oldest: oldest, Limit: 999}
	for more := true; more; {
		page, err := f.api.GetConversationHistory(request)
		f.ok(err)
		for _, m := range page.Messages {
			got = append(got, m.Text)
		}
		more, request.Cursor = page.HasMore, page.ResponseMetaData.NextCursor
	}
	f.equal(got, want)
	f.equal(f.Calls("conversations.history"), 3)
}

func TestUsersArePaged(t *testing.T) {
	f := setUp(t)
	for i := range 300 {
		f.AddUser(fakeslack.User{ID: fmt.Sprint("UX", i)})
	}
	users, err := f.api.GetUsers()
	f.ok(err)
	f.equal([]int{len(users), f.Calls("users.list")}, []int{302, 2})
}

func TestStreamKeepsItsModeSizeAndLifetime(t *testing.T) {
	f := setUp(t)
	thread := slack.MsgOptionTS(f.say("go").TS)
	_, _, err := f.api.StartStream("C1", thread)
	f.refused("missing_recipient_user_id", err)

	card := slack.NewTaskUpdateChunk("1", "Search")
	card.Status = "in_progress"
	_, ts, err := f.api.StartStream("C1", thread, slack.MsgOptionRecipientUserID("U1"),
		slack.MsgOptionRecipientTeamID(fakeslack.Team), slack.MsgOptionChunks(card, slack.NewMarkdownTextChunk("One")))
	f.ok(err)
	add := func(s string) error {
		_, _, err := f.api.AppendStream("C1", ts, slack.MsgOptionChunks(slack.NewMarkdownTextChunk(s)))
		return err
	}
	f.ok(add(" two"))
	f.refused("msg_too_long", add(strings.Repeat("a", 11_000)))
	_, _, err = f.api.AppendStream("C1", ts, slack.MsgOptionMarkdownText("x"))
	f.refused("streaming_mode_mismatch", err)
	_, _, _, err = f.api.UpdateMessage("C1", ts, text("x"))
	f.refused("streaming_state_conflict", err)

	f.advance(300 * time.Second)
	f.refused("message_not_in_streaming_state", add("late"))
	m, _ := f.Message("C1", ts)
	f.equal([]any{m.Text, m.Streaming, m.Cards[0].Status}, []any{"One two", false, "error"})
}

func TestFilesGoUpAndComeDown(t *testing.T) {
	f := setUp(t)
	upload := slack.UploadFileParameters{Channel: "C1", Filename: "a b.md", Content: "# Hi", FileSize: 4}
	summary, err := f.api.UploadFile(upload)
	f.ok(err)
	f.equal(string(f.Posts()[0].Files[0].Data), "# Hi")

	info, _, _, err := f.api.GetFileInfo(summary.ID, 0, 0)
	f.ok(err)
	var data bytes.Buffer
	f.ok(f.api.GetFile(info.URLPrivateDownload, &data))
	f.equal(data.String(), "# Hi")

	upload.FileSize = 5
	_, err = f.api.UploadFile(upload)
	f.refused("400", err)
}

func TestFaultsAndRateLimits(t *testing.T) {
	f := setUp(t)
	f.FailNext("chat.postMessage", fakeslack.Fault{Error: "fatal_error"})
	f.FailNext("chat.postMessage", fakeslack.Fault{Drop: true, After: true})
	f.refused("fatal_error", f.post("C1", text("lost")))
	f.refused("EOF", f.post("C1", text("landed")))
	f.equal(len(f.Posts()), 1)

	f.RateLimits(true)
	for range 3 {
		f.ok(f.post("C1", text("burst")))
	}
	f.refused("retry after 1s", f.post("C1", text("too soon")))
	f.advance(time.Second)
	f.ok(f.post("C1", text("in time")))
}
