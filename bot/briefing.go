package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/tools"
	"chief/words"
)

const (
	// ForBriefing is the page of an overview from which the briefing is built.
	ForBriefing = 0
	// briefingLines is how many items a part of the briefing lists, and briefingWidth how long each may be.
	briefingLines = 50
	briefingWidth = 300
	// todayTimeout keeps a slow server from holding up the rest of the briefing.
	todayTimeout = 45 * time.Second
)

// Briefing implements tools.Desk.
func (b *Bot) Briefing(ctx context.Context, actor core.Actor) (tools.Briefing, error) {
	return b.BriefingWithout(ctx, actor, Omitted{})
}

// Omitted is what a caller shows by itself.
type Omitted struct {
	Loops bool
	// Fetched names the features whose Today is not asked.
	Fetched []string
}

// BriefingWithout is Briefing with some parts left out.
func (b *Bot) BriefingWithout(ctx context.Context, actor core.Actor, omitted Omitted) (briefing tools.Briefing, err error) {
	r := b.Store.Read(ctx)
	parts, err := b.fetchToday(ctx, actor, omitted.Fetched)
	loops, failure := b.Loops(r, actor)
	if err := cmp.Or(err, failure); err != nil {
		return briefing, err
	}
	briefing.Outside = words.Paragraphs(parts...) != "" || slices.ContainsFunc(loops, func(l core.Loop) bool { return l.Outside })

	// What others owe can wait until its day has come.
	tomorrow, shown := core.DayStart(r.Now, actor.Person, 1), map[string]bool{}
	onMe, onOthers := SplitLoops(loops)
	onOthers = slices.DeleteFunc(onOthers, func(l core.Loop) bool { return !l.Due.Before(tomorrow) })
	for _, loop := range slices.Concat(onMe, onOthers) {
		shown[loop.ID] = true
	}
	if omitted.Loops {
		onMe, onOthers = nil, nil
	}
	sections, err := b.sections(r, actor, ForBriefing, shown)
	parts = append(parts, ListLoops(WaitsOnMe, onMe, briefingLines))
	for _, section := range sections {
		parts = append(parts, todayOf(section))
	}
	parts = append(parts, ListLoops(IWaitFor, onOthers, briefingLines))

	day := r.Now.In(actor.Person.Location()).Format("Monday 2 January")
	nothing := "Nothing is due today, and nothing waits for you."
	if omitted.Loops || len(omitted.Fetched) > 0 {
		nothing = "Nothing else is due today."
	}
	briefing.Text = words.Paragraphs("Your briefing for "+day, cmp.Or(words.Paragraphs(parts...), nothing))
	return briefing, err
}

// fetchToday returns the parts of a briefing that need the network.
func (b *Bot) fetchToday(ctx context.Context, actor core.Actor, without []string) (parts []string, _ error) {
	limited, cancel := context.WithTimeout(ctx, todayTimeout)
	defer cancel()
	for _, f := range b.Features {
		if f.Today == nil || slices.Contains(without, f.Name) {
			continue
		}
		section, err := f.Today(limited, b.Store.Read(ctx), actor)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && limited.Err() != nil:
			err = core.Refusal("It did not answer in time.")
		case storage.IsOutage(err):
			return nil, err
		}
		if err != nil {
			section = core.Section{Title: cmp.Or(section.Title, words.Capital(f.Name)), Items: []core.Face{b.failedPart(f, err)}}
		}
		parts = append(parts, todayOf(section))
	}
	return parts, nil
}

func todayOf(section core.Section) string {
	var lines []string
	for _, item := range section.Items {
		if item.Today != "" {
			lines = append(lines, item.Today)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return words.Lines(titled(section.Title, lines, briefingLines), section.Foot.Status)
}

// ListLoops writes up to limit loops under a title, one to a line. Without any it is empty.
func ListLoops(title string, loops []core.Loop, limit int) string {
	lines := make([]string, len(loops))
	for i, loop := range loops {
		lines[i] = lineOf(loop.Face)
	}
	return titled(title, lines, limit)
}

func lineOf(face core.Face) string {
	if face.Offers(core.Approve) { // Its Quote may hold cells, which the model must not read.
		return cmp.Or(face.Today, face.Title)
	}
	parts := slices.Concat([]string{words.Line(face.Title, briefingWidth/2)}, face.Lines, []string{face.Status, face.Quote})
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func titled(title string, lines []string, limit int) string {
	if len(lines) == 0 {
		return ""
	}
	list := []string{title}
	for _, line := range lines[:min(len(lines), limit)] {
		list = append(list, "• "+words.Line(line, briefingWidth))
	}
	return words.Lines(append(list, AndMore(len(lines)-limit, "after these").Status)...)
}
