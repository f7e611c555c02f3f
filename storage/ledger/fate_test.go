package ledger

import (
	"slices"
	"testing"

	"chief/storage/queue"
)

func TestAMessagesFateIsTheWorstOfItsPartsInAnyOrder(t *testing.T) {
	part := func(state queue.State, reason string, faults int) Delivery {
		return Delivery{Ticket: queue.Ticket{State: state, Reason: reason, Faults: faults}}
	}
	sent, queued, failed := part(queue.Done, "", 0), part(queue.Queued, "", 0), part(queue.Failed, "the channel is archived", 0)
	retrying, unknown, cutShort := part(queue.Delayed, "Slack is down.", 2), part(queue.Failed, "The line dropped.", 0), failed
	unknown.Progress.Started, cutShort.Progress.Refs = true, []string{"1.2"}
	for name, c := range map[string]struct {
		parts []Delivery
		want  Fate
	}{
		"sent":                  {[]Delivery{sent, sent}, Fate{Sent, "Sent."}},
		"sent after faults":     {[]Delivery{part(queue.Done, "", 3)}, Fate{Sent, "Sent."}},
		"on its way":            {[]Delivery{sent, queued}, Fate{UnderWay, "Sending…"}},
		"waiting its turn":      {[]Delivery{part(queue.Delayed, "", 0)}, Fate{UnderWay, "Sending…"}},
		"retrying":              {[]Delivery{sent, retrying, queued}, Fate{Retrying, "Still trying: Slack is down."}},
		"failed":                {[]Delivery{failed}, Fate{NotSent, "Not sent: The channel is archived."}},
		"failed and retrying":   {[]Delivery{failed, retrying}, Fate{NotSent, "Not sent: The channel is archived."}},
		"withdrawn":             {[]Delivery{part(queue.Cancelled, "you withdrew it", 0)}, Fate{NotSent, "Not sent: You withdrew it."}},
		"one part failed":       {[]Delivery{sent, failed}, Fate{PartlySent, "Not sent in full: The channel is archived."}},
		"a long text cut short": {[]Delivery{cutShort}, Fate{PartlySent, "Not sent in full: The channel is archived."}},
		"unknown":               {[]Delivery{sent, unknown}, Fate{MaybeSent, "I do not know whether it was sent. The line dropped."}},
		"failed and unknown":    {[]Delivery{failed, unknown}, Fate{MaybeSent, "I do not know whether it was sent. The line dropped."}},
		"pruned":                {nil, Fate{MaybeSent, "I no longer have a record of whether it was sent."}},
	} {
		for range 2 {
			if got := FateOf(c.parts); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
			slices.Reverse(c.parts)
		}
	}
}
