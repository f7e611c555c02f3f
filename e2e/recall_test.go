package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chief/e2e/fakeslack"
	"chief/storage"
)

func (w *world) recalls(user fakeslack.User, query string) string {
	w.t.Helper()
	_, result := w.use(user, "recall", `{"query": %q}`, query)
	equal(w.t, "the error", result.Error, "")
	return result.Output
}

var turnID = regexp.MustCompile(`turn:\d+`)

func TestRecallFindsNotesDocumentsAndConversationsAlike(t *testing.T) {
	w := newWorld(t)
	w.use(ana, "remember", `{"text": "Prices in Zürich are in francs"}`)
	w.script(call("create_document", `{"title": "Plan", "markdown": "We priced it for Zurich."}`))
	w.write(ana, "", "", "write it up")
	w.news()
	w.script(say(strings.Repeat("First this. ", 200) + "The Zürich price is 49. " + strings.Repeat("Then that. ", 200) + "The end."))
	w.dm(ana, "what should we charge?")
	w.script(say("Fine."))
	for range 7 {
		w.dm(ana, "another price")
	}
	w.dm(ana, "来週の会議は東京です")

	found := w.recalls(ana, "what about the pricing in ZURICH?")
	has(t, found, "in francs", "We priced it", "what should we charge?", "price is 49", "5 Jan")
	lacks(t, found, "The end.")
	_, whole := w.use(ana, "recall", `{"id": %q}`, turnID.FindString(found))
	has(t, whole.Output, "what should we charge?", "The end.")
	has(t, w.recalls(ana, "東京"), "来週の会議")
	lacks(t, w.recalls(ana, "100% _ ' \\"), "turn:")
	w.dm(ana, "hi")
	lacks(t, string(w.lastRequest().Raw), "We priced it for Zurich.\"}]")
}

func TestRecallKeepsConversationsWithTheirAudience(t *testing.T) {
	w := newWorld(t)
	w.script(say("Fine."))
	w.dm(ana, "budget: ana-private")
	w.dm(ben, "budget: ben-private")
	w.mention(ana, ops, "budget: ana-in-ops")
	w.mention(ben, ops, "budget: ben-in-ops")
	w.mention(ben, general, "budget: ben-in-general")

	own := w.recalls(ana, "budget")
	has(t, own, "ana-private", "ana-in-ops")
	lacks(t, own, "ben-")
	inOps := w.useIn(ops, "recall", `{"query": "budget"}`).Output
	has(t, inOps, "ana-in-ops", "ben-in-ops")
	lacks(t, inOps, "-private", "in-general")

	private := turnID.FindString(w.recalls(ana, "private"))
	has(t, w.useIn(ops, "recall", `{"id": %q}`, private).Error, "not found")
	for _, id := range []string{private, "turn:x", "turn:99999999999999999999"} {
		_, result := w.use(ben, "recall", `{"id": %q}`, id)
		has(t, result.Error, "not found")
	}
}

func TestTheIndexFollowsForgettingRevisingPruningAndErasing(t *testing.T) {
	w := newWorld(t)
	indexed := func() string { return strings.Join(w.contents(w.location())["recall_index"], "\n") }
	receipt, _ := w.use(ana, "remember", `{"text": "kestrel"}`)
	write := func(id, text string) {
		w.script(call("create_document", `{"id": %q, "title": "Plan", "markdown": %q}`, id, text))
		w.write(ana, "", "", "write")
		w.news()
	}
	write("", "plover")
	document := w.idIn("f", w.lastResult().Output)
	w.script(say("Fine."))
	w.dm(ana, "heron")
	w.mention(ben, ops, "stork")
	has(t, w.recalls(ana, "kestrel plover heron"), `"kestrel"`, `"plover"`, `"heron"`)
	has(t, w.useIn(ops, "recall", `{"query": "stork"}`).Output, "stork")

	w.command(ana, "forget "+w.idIn("n", receipt.Text))
	write(document, "curlew")
	found := w.recalls(ana, "kestrel plover curlew")
	has(t, found, "curlew")
	lacks(t, found, "kestrel", "plover")

	op := w.operator()
	exported := op.succeeds("export", ben.ID)
	has(t, exported, "stork")
	lacks(t, exported, "heron", `"terms"`)
	op.succeeds("erase", ben.ID, "--yes")
	lacks(t, indexed(), "stork", "kestrel")

	w.travel("2027-04-20 09:00")
	w.prune()
	lacks(t, indexed(), "heron")
	has(t, w.recalls(ana, "heron curlew"), "curlew", `"conversations":[]`)
}

func TestRecallFindsWhatWasStoredBeforeItsIndex(t *testing.T) {
	w := newIdleWorld(t)
	w.clock.set(instant("2027-01-05 12:00"))
	old := storage.Location{Dir: w.env["CHIEF_DATA_DIR"]}
	w.unpack(filepath.Join(fixtures, "format-4.db.gz"), old.String())
	if w.location().URL != "" {
		w.restore(old.String(), true)
	}
	w.start()
	has(t, w.recalls(ana, "fixture bullets figures page"), "fixture prefers bullets", "The fixture figures.", "fixture in the page")
	lacks(t, w.recalls(ben, "fixture"), "fixture")
}
