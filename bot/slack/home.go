package slack

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/bot/slack/markdown"
	"chief/core"
	"chief/storage"
	"chief/words"
)

// homeView draws a person's Home tab. With the overview's own limits it stays within Slack's 100 blocks.
func homeView(o *bot.Overview) slack.HomeTabViewRequest {
	var blocks []slack.Block
	if o.Empty() {
		blocks = append(blocks, header("Three things to try"), section("Send me one of these in the Messages tab, or anything else that you want to stop thinking about."))
		for _, prompt := range thingsToTry {
			blocks = append(blocks, section("*"+prompt.Title+"*\n"+prompt.Message))
		}
	}
	blocks = slices.Concat(blocks, homeApprovals(o), homeTasks(o), homeTodos(o), []slack.Block{slack.NewDividerBlock(), footnote(o.Usage)})
	return slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: blocks}}
}

func header(text string) slack.Block { return slack.NewHeaderBlock(label(text)) }

// summary is a face's title and lines in one section, and whether they are whole.
func summary(face core.Face) (block slack.Block, whole bool) {
	title := "*" + escape(words.Line(face.Title, 200)) + "*"
	pieces := plainPieces(words.Lines(face.Lines...))
	if len(pieces) > 1 || len(pieces) == 1 && len(title)+len(pieces[0]) >= maxSectionBytes {
		return section(title), false
	}
	return section(words.Lines(title, strings.Join(pieces, ""))), true
}

func homeApprovals(o *bot.Overview) []slack.Block {
	if o.Waiting == 0 {
		return nil
	}
	blocks := []slack.Block{header("Waiting for your approval")}
	for _, face := range o.Approvals {
		text := markdown.Defuse(face.Quote)
		block, whole := summary(face)
		blocks = append(blocks, block)
		if strings.TrimSpace(text) != "" {
			blocks = append(blocks, quote(words.Cut(text, maxSectionBytes)))
		}
		if !whole || utf8.RuneCountInString(text) > maxSectionBytes { // Nobody approves what they cannot see.
			blocks = append(blocks, footnote("It is too long to show here. Approve it in the conversation."))
			face.Buttons = slices.DeleteFunc(face.Buttons, func(b core.Button) bool { return b.Verb == core.Approve })
		}
		blocks = append(blocks, actions(face.Buttons))
	}
	return andMore(blocks, o.Waiting-len(o.Approvals), "after these")
}

func homeTasks(o *bot.Overview) []slack.Block {
	if len(o.Tasks) == 0 {
		return nil
	}
	blocks := []slack.Block{header("Tasks")}
	for _, face := range o.Tasks {
		block, _ := summary(face)
		blocks = append(blocks, block, actions(face.Buttons))
	}
	return append(blocks, cardFoot(storage.Card{Face: o.Paging})...)
}

func homeTodos(o *bot.Overview) []slack.Block {
	if o.Todos.Total == 0 {
		return nil
	}
	blocks := []slack.Block{header("Todos")}
	for _, item := range o.Todos.Items {
		done := slack.NewButtonBlockElement(string(core.Finish), item.ID, label(string(core.Finish)))
		line := section(plainPieces(item.Line())[0])
		line.Accessory = slack.NewAccessory(done)
		blocks = append(blocks, line)
	}
	return andMore(blocks, o.Todos.Total-len(o.Todos.Items), "in /chief todo")
}

func andMore(blocks []slack.Block, more int, where string) []slack.Block {
	if more > 0 {
		blocks = append(blocks, footnote("And "+words.Number(more)+" more "+where+"."))
	}
	return blocks
}
