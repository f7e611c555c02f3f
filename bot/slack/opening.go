package slack

import (
	"context"
	"slices"
	"sync"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
	"chief/tools"
)

// maxOpened is how many linked or forwarded threads are opened with one message. The model can open the others.
const maxOpened = 3

// opening adds the threads that a message links or forwards to its reading.
type opening struct {
	*translator
	reading *bot.Reading
	viewers tools.Viewers
}

func (t *translator) openLinks(ctx context.Context, run *ledger.Run, reading *bot.Reading) error {
	o := opening{t, reading, tools.Viewers{Run: run, Insiders: sync.OnceValues(func() (bool, error) { return t.Insiders(ctx, run.Place) })}}
	if err := o.withholdFiles(ctx); err != nil {
		return err
	}
	spots := spotsIn(reading.Text)
	for _, remark := range slices.Backward(reading.Earlier) { // The message's own forwards come last.
		spots = append(spots, spotsIn(remark.Link)...)
	}
	seen := map[spot]bool{{channel: run.Place.Channel, ts: run.Place.Thread}: true}
	for _, at := range spots {
		thread := spot{channel: at.channel, ts: at.root()}
		if seen[thread] || len(seen) > maxOpened {
			continue
		}
		seen[thread] = true
		if err := o.open(ctx, at); core.IsRefusal(err) {
			reading.Unopened = append(reading.Unopened, err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// withholdFiles keeps back the files of forwarded messages that chief can get only by being where some viewer is not.
func (o opening) withholdFiles(ctx context.Context) error {
	for i, a := range o.reading.Attachments[:min(len(o.reading.Attachments), bot.MaxFiles)] { // No others are read.
		at, forwarded := spotAt(a.Source)
		if !forwarded {
			continue
		}
		if _, err := o.shownTo(ctx, o.viewers, at.channel); err != nil && !core.IsRefusal(err) {
			return err
		} else if err != nil && o.knownRoom(ctx, at.channel).Name != "" {
			o.reading.Attachments[i].Source, o.reading.Attachments[i].Problem = "", "It is in a channel that not everyone here may see."
		}
	}
	return nil
}

func (o opening) open(ctx context.Context, at spot) error {
	channel, err := o.shownTo(ctx, o.viewers, at.channel)
	if err != nil {
		return err
	}
	thread, cut, err := o.threadAround(ctx, at, maxRemarks)
	forward := slices.IndexFunc(o.reading.Earlier, func(r bot.Remark) bool { return r.Link == o.permalink(ctx, at) })
	if forward >= 0 {
		o.reading.Earlier[forward].Where = channel.Name
		if slices.ContainsFunc(thread, func(m posted) bool { return m.TS == at.ts }) { // It is about to be shown in its place.
			o.reading.Earlier = slices.Delete(o.reading.Earlier, forward, forward+1)
		}
	}
	var opened []bot.Remark
	size := 0
	for i, m := range slices.Backward(thread) {
		if size > maxThreadBytes/2 && i > 0 && m.TS != at.ts {
			cut = true
			continue
		}
		remarks, attachments := o.remarks(ctx, at.channel, m)
		remarks[0].Text += attached(attachments)
		remarks[0].Link, remarks[0].Where = o.permalink(ctx, m.at(at.channel)), channel.Name
		opened, size = append(remarks, opened...), size+min(len(remarks[0].Text), bot.MaxRemark)
		if m.TS == at.ts && forward < 0 {
			o.take(attachments)
		}
	}
	o.reading.Earlier, o.reading.Cut = append(o.reading.Earlier, opened...), o.reading.Cut || cut
	return err
}

// take adds the files and tables of a linked message, short of those that it forwards in turn.
func (o opening) take(attachments []ledger.Attachment) {
	for _, a := range attachments {
		if a.Earlier = true; !a.Forwarded {
			o.reading.Attachments = append(o.reading.Attachments, a)
		}
	}
}
