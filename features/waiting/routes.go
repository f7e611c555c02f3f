package waiting

import (
	"slices"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/tools"
)

// Waiting is what is open between you and others.
type Waiting struct {
	OnMe     []core.Loop `json:"on_me" nullable:"false" doc:"What waits for you: approvals first, then the soonest due."`
	OnOthers []core.Loop `json:"on_others" nullable:"false" doc:"What you wait for, the soonest due first."`
}

type briefingInput struct {
	Without []string `query:"without" enum:"calendar,waiting" doc:"The parts to leave out, for a client that shows /calendar or /waiting itself."`
}

func addRoutes(a api.API, b *bot.Bot) {
	api.Read(a, api.Op("GET /waiting", "getWaiting", "See what waits for you, and what you wait for"), func(r storage.Reader, c api.Caller, _ *struct{}) (Waiting, error) {
		loops, err := b.Loops(r, c.Actor)
		for i := range loops {
			loops[i].Due = loops[i].Due.In(c.Person.Location())
		}
		onMe, onOthers := bot.SplitLoops(loops)
		return Waiting{append([]core.Loop{}, onMe...), append([]core.Loop{}, onOthers...)}, err
	})
	api.Read(a, api.Op("GET /briefing", "getBriefing", "See your day in short"), func(r storage.Reader, c api.Caller, in *briefingInput) (tools.Briefing, error) {
		return b.BriefingWithout(r.Context(), c.Actor, bot.Omitted{Loops: slices.Contains(in.Without, "waiting"), Fetched: in.Without})
	})
}
