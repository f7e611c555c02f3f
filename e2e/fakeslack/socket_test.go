package fakeslack_test

import (
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"chief/e2e/fakeslack"
)

func TestMentionArrivesTwiceAndIsRetriedOnTheNextConnection(t *testing.T) {
	f := setUp(t)
	f.say("<@" + fakeslack.BotUser + "> hi")
	client := f.connect()
	message, mention := f.next(client), f.next(client)
	f.equal(message.Data.(slackevents.EventsAPIEvent).InnerEvent.Type, "message")
	f.equal(mention.Data.(slackevents.EventsAPIEvent).InnerEvent.Type, "app_mention")

	f.Disconnect("refresh_requested")
	retry := f.next(client).Request
	f.equal([]any{retry.Payload, retry.RetryAttempt}, []any{message.Request.Payload, message.Request.RetryAttempt + 1})
	if retry.EnvelopeID == message.Request.EnvelopeID {
		t.Error("the retry has the same envelope id")
	}
	f.ok(client.AckCtx(f.ctx, retry.EnvelopeID, nil))
	f.ok(client.AckCtx(f.ctx, f.next(client).Request.EnvelopeID, nil))
	f.ok(f.WaitAcked(f.ctx))
	open, total := f.Connections()
	f.equal([]int{open, total}, []int{1, 2})
}

func TestAnEventThatWaitedAtADeadConnectionArrivesAsARetry(t *testing.T) {
	f := setUp(t)
	client := f.connect()
	f.ok(f.Wait(f.ctx, func() bool { open, _ := f.Connections(); return open == 1 }))
	f.Silence()
	f.say("anyone there?")
	f.Disconnect("")
	f.equal(f.next(client).Request.RetryAttempt, 1)
}

func TestCommandIsAnsweredPrivatelyAndItsURLRunsOut(t *testing.T) {
	f := setUp(t)
	client := f.connect()
	f.Command("U1", "C1", "tasks")
	event := f.next(client)
	f.ok(client.AckCtx(f.ctx, event.Request.EnvelopeID, slack.Msg{Text: "None."}))
	f.ok(f.WaitAcked(f.ctx))

	url := event.Data.(slack.SlashCommand).ResponseURL
	for range 5 {
		f.ok(slack.PostWebhook(url, &slack.WebhookMessage{Text: "One.", ReplaceOriginal: true}))
	}
	f.refused("404", slack.PostWebhook(url, &slack.WebhookMessage{Text: "Two."}))
	m := f.Posts()[0]
	f.equal([]any{m.EphemeralTo, m.Text, m.Edits}, []any{"U1", "One.", 5})
}

func TestClickOpensAModalThatShowsErrors(t *testing.T) {
	f := setUp(t)
	client := f.connect()
	click := func() string {
		f.ClickHome("U1", fakeslack.Button{ActionID: "edit"})
		event := f.next(client)
		f.ok(client.AckCtx(f.ctx, event.Request.EnvelopeID, nil))
		return event.Data.(slack.InteractionCallback).TriggerID
	}
	input := slack.NewInputBlock("when", plain("When"), nil, slack.NewPlainTextInputBlockElement(nil, "value"))
	open := func(trigger string) error {
		_, err := f.api.OpenView(trigger, slack.ModalViewRequest{
			Type: slack.VTModal, Title: plain("Edit"), Submit: plain("Save"), Blocks: slack.Blocks{BlockSet: []slack.Block{input}},
		})
		return err
	}
	stale := click()
	f.advance(4 * time.Second)
	f.refused("expired_trigger_id", open(stale))
	fresh := click()
	f.ok(open(fresh))
	f.refused("exchanged_trigger_id", open(fresh))

	shown := make(chan map[string]string)
	go func() { shown <- f.Submit("U1", f.Modal("U1"), map[string]string{"when": "never"}) }()
	event := f.next(client)
	typed := event.Data.(slack.InteractionCallback).View.State.Values["when"]["value"].Value
	f.ok(client.AckCtx(f.ctx, event.Request.EnvelopeID, slack.NewErrorsViewSubmissionResponse(map[string]string{"when": typed + "?"})))
	f.equal(<-shown, map[string]string{"when": "never?"})
}

func TestOtherEventsAreReadable(t *testing.T) {
	f := setUp(t)
	client := f.connect()
	m := f.Say(fakeslack.Post{User: "U1", Files: []fakeslack.File{{Name: "a.txt", Data: []byte("a")}}})
	f.ok(f.post("U1", markdown("echo")))
	f.PressStop("U1", m.Channel, m.TS)
	f.Delete(m.Channel, m.TS)
	f.OpenHome("U1", "home")
	f.UpdateUser(fakeslack.User{ID: "U1", Deleted: true})
	for _, want := range []string{"message", "message", "agent_session_stopped", "message", "app_home_opened", "user_change"} {
		f.equal(f.next(client).Data.(slackevents.EventsAPIEvent).InnerEvent.Type, want)
	}
}
