package colleagues

import (
	"cmp"
	"strconv"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// DiaryView is when colleagues' questions and nudges reach a person.
type DiaryView struct {
	Hours    string        `json:"hours" doc:"In words, which can be sent back."`
	Away     []AbsenceView `json:"away,omitempty"`
	Muted    []Asker       `json:"muted,omitempty"`
	DailyCap int           `json:"daily_cap"`
	Pause    *core.Button  `json:"pause,omitempty" doc:"After adding an absence: send this to /clicks to pause your recurring tasks and asks for it."`
}

// AbsenceView is a time away.
type AbsenceView struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// DiaryChange is what would follow /chief hours or /chief away.
type DiaryChange struct {
	When string `json:"when" minLength:"1" maxLength:"300" doc:"In everyday English."`
}

type askerInput struct {
	ID string `path:"id" pattern:"^\\w{1,100}$" doc:"A Slack user's id."`
}

func (c courier) addRoutes(a api.API, _ *bot.Bot) {
	api.Read(a, api.Op("GET /diary", "getDiary", "Get your hours, days away and muted askers"), func(r storage.Reader, caller api.Caller, _ *struct{}) (DiaryView, error) {
		return showDiary(r, caller.Actor)
	})
	written := func(in *struct{ Body DiaryChange }) string { return in.Body.When }
	nothing, asker := func(*struct{}) string { return "" }, func(in *askerInput) string { return in.ID }
	api.Change(a, api.WithExample(api.Op("PUT /diary/hours", "setHours", "Set your working hours"), DiaryChange{"8:30 to 17:00 Mon to Thu"}), route(setHours, written))
	api.Change(a, api.WithExample(api.Op("POST /diary/away", "goAway", "Add an absence"), DiaryChange{"tomorrow"}), route(c.goAway, written))
	api.Change(a, api.Op("DELETE /diary/away", "comeBack", "End the present absence, or else call off the next"), route(comeBack, nothing))
	api.Change(a, api.Op("PUT /diary/muted/{id}", "muteAsker", "Mute an asker, who is told"), route(byID(mute), asker))
	api.Change(a, api.Op("DELETE /diary/muted/{id}", "unmuteAsker", "Unmute an asker, who is told"), route(byID(unmute), asker))
}

// route applies a setting to the text that it takes from a request.
func route[In any](set setting, text func(*In) string) func(*storage.Tx, core.Actor, *In) (DiaryView, error) {
	return func(tx *storage.Tx, actor core.Actor, in *In) (DiaryView, error) {
		_, err := set(tx, actor, text(in))
		view, viewErr := showDiary(tx.Reader, actor)
		receipts, failure := ledger.Receipts(tx.Reader, actor.RunID)
		if len(receipts) > 0 && receipts[0].Face.Offers(core.Pause) {
			view.Pause = &core.Button{Verb: core.Pause, Target: strconv.FormatInt(receipts[0].ID, 10)}
		}
		return view, cmp.Or(err, viewErr, failure)
	}
}

// byID finds an asker among those who have used chief, or else among the muted.
func byID(change muter) setting {
	return func(tx *storage.Tx, actor core.Actor, id string) (string, error) {
		asker, err := storage.One[Asker](tx.Reader, `SELECT id AS asker, name FROM people WHERE id = $1
			UNION ALL SELECT asker, name FROM mutes WHERE asker = $1 AND owner = $2`, id, actor.Person.ID)
		if err != nil {
			return "", api.OrMissing(err, "person")
		}
		return change(tx, actor.Person, asker)
	}
}

func showDiary(r storage.Reader, actor core.Actor) (DiaryView, error) {
	d, err := DiaryOf(r, actor.Person)
	muted, failure := mutedBy(r, actor.Person.ID)
	view := DiaryView{Hours: d.Hours.String(), Muted: muted, DailyCap: DailyCap}
	for _, away := range d.Away {
		view.Away = append(view.Away, AbsenceView(away))
	}
	return view, cmp.Or(err, failure)
}
