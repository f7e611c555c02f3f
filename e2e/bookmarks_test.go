package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"chief/bot"
	"chief/e2e/bookmarks"
	"chief/e2e/fakeslack"
	"chief/storage"
)

const bookmarkOfMenu = `{"title": "Lunch menu", "url": "https://canteen.example/menu"}`

// plugInBookmarks applies the example's migration, and starts chief again with its feature and its prompt.
func (w *world) plugInBookmarks() *world {
	w.t.Helper()
	migration, err := bookmarks.Files.ReadFile("bookmarks.sql")
	w.must(err)
	w.must(w.app.Store.Write(w.deadline(), func(tx *storage.Tx) error {
		for statement := range strings.SplitSeq(strings.TrimRight(string(migration), ";\n"), ";") {
			if err := tx.Exec(statement); err != nil {
				return err
			}
		}
		return nil
	}))
	w.features, w.prompts = append(w.features, bookmarks.Feature()), append(w.prompts, bookmarks.Files)
	w.restart()
	return w
}

func TestAPluggedInFeatureIsShownEverywhereUntilItIsUndone(t *testing.T) {
	w := newWorld(t).plugInBookmarks()
	anas, bens := w.member(ana), w.member(ben)
	w.slack.OpenHome(ana.ID, "home")
	w.slack.OpenHome(ben.ID, "home")
	has(t, w.command(ana, "help").Text, "/chief bookmarks")
	has(t, anas.fetch("GET /openapi.json", "").body, "listBookmarks")

	receipt, _ := w.use(ana, "bookmark", bookmarkOfMenu)
	has(t, string(w.lastRequest().Raw), "Keep a link that", "The whole address.")
	has(t, receipt.Text, "Bookmarked: Lunch menu", "https://canteen.example/menu")
	w.click(ben, receipt, "Undo")

	w.script(say("Hi."))
	views := func(v visitor, user fakeslack.User) []string {
		home := w.home(user).Text
		v.tell("", "hi")
		return []string{home, string(w.lastRequest().Raw), w.command(user, "bookmarks").Text, v.gets(200, "GET /overview", ""), v.gets(200, "GET /bookmarks", "")}
	}
	for _, view := range views(anas, ana) {
		has(t, view, "Lunch menu", "https://canteen.example/menu")
	}
	equal(t, "the section", fetchJSON[bot.Overview](anas, "GET /overview", "").Sections[0].Name, "bookmarks")
	lacks(t, strings.Join(views(bens, ben), "\n"), "Lunch menu")
	w.mention(ana, general, "hi")
	lacks(t, string(w.lastRequest().Raw), "Lunch menu")

	w.click(ana, receipt, "Undo")
	has(t, w.now(receipt).Text, "Undone.")
	lacks(t, strings.Join(views(anas, ana), "\n"), "Lunch menu")
}

func TestAPluggedInFeaturesRefusalIsCorrected(t *testing.T) {
	w := newWorld(t).plugInBookmarks()
	bad := call("bookmark", `{"title": "Lunch menu", "url": "canteen"}`)
	w.script(bad)
	has(t, w.dm(ana, "keep it").Text, "Done.", "No bookmark was saved.")
	has(t, w.lastResult().Error, "begins with https://")
	has(t, w.command(ana, "bookmarks").Text, "no bookmarks")

	w.script(bad, call("bookmark", bookmarkOfMenu))
	answer := w.dm(ana, "try again").Text
	has(t, answer, "Bookmarked: Lunch menu")
	lacks(t, answer, "No bookmark", "refused")
}

func TestAPluggedInFeatureIsExportedAndErased(t *testing.T) {
	w := newWorld(t).plugInBookmarks()
	w.use(ana, "bookmark", bookmarkOfMenu)
	w.use(ben, "bookmark", `{"title": "Timetable", "url": "https://trains.example"}`)
	var exported strings.Builder
	w.must(w.app.Store.Export(w.deadline(), ana.ID, &exported))
	var export struct{ Bookmarks []bookmarks.Bookmark }
	w.must(json.Unmarshal([]byte(exported.String()), &export))
	if len(export.Bookmarks) != 1 || export.Bookmarks[0].Title != "Lunch menu" {
		t.Errorf("Ana's export has the bookmarks %+v", export.Bookmarks)
	}

	w.must(w.app.Store.Erase(w.deadline(), ana.ID))
	left, err := storage.Many[string](w.app.Store.Read(w.deadline()), `SELECT title FROM bookmarks`)
	w.must(err)
	equal(t, "bookmarks left", strings.Join(left, ", "), "Timetable")
}
