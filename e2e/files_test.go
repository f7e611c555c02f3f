package e2e

import (
	"bytes"
	"encoding/base64"
	"testing"

	"chief/e2e/fakegemini"
	"chief/e2e/fakeslack"
	"chief/tools/document"
)

type file = fakeslack.File

func sent(r request, data string) bool {
	return bytes.Contains(r.Raw, []byte(base64.StdEncoding.EncodeToString([]byte(data))))
}

func TestAttachedFilesReachTheModel(t *testing.T) {
	w := newWorld(t)
	docx, err := document.Render("Minutes", "We chose the barn.", document.DOCX)
	w.must(err)
	media := []file{
		{Name: "photo.JPG", MIME: "image/jpeg", Data: []byte("the photo")},
		{Name: "scan.pdf", MIME: "application/pdf", Data: []byte("%PDF the scan")},
		{Name: "audio_message.m4a", MIME: "audio/mp4", Data: []byte("the clip")},
	}
	w.only(w.attach(ana, "", append(media,
		file{Name: "notes.txt", Data: []byte("\xff\xfeC\x00a\x00f\x00\xe9\x00")},
		file{Name: "main.go", MIME: "text/plain", Data: []byte("package main")},
		file{Name: "minutes.docx", Data: docx.Data})...))
	w.restart()
	w.dm(ana, "and what colour is it?")
	for _, r := range w.gemini.Requests() {
		has(t, string(r.Raw), "Café", "package main", "We chose the barn.")
		for _, f := range media {
			equal(t, f.Name, sent(r, string(f.Data)), true)
		}
	}
}

func TestALargeFileIsSentOnlyWithItsOwnTurn(t *testing.T) {
	w := newWorld(t)
	w.script(say("Seen.").WithTokens(1000))
	w.only(w.attach(ana, "look", file{Name: "big.png", MIME: "image/png", Data: make([]byte, 21<<20)}))
	equal(t, "it was sent", len(w.lastRequest().Raw) > 28<<20, true)
	w.dm(ana, "thanks")
	has(t, string(w.lastRequest().Raw), "no longer attached")
}

func TestAFileThatCannotBeReadGetsASentence(t *testing.T) {
	w := newWorld(t)
	answer := w.only(w.attach(ana, "look",
		file{Name: "film.mov", MIME: "video/quicktime", Data: []byte{0, 1}},
		file{Name: "huge.png", MIME: "image/png", Data: make([]byte, 26<<20)},
		file{Name: "broken.docx", Data: []byte("not a zip")},
		file{Name: "broken.xlsx", Data: []byte("PK\x03\x04 no")}))
	has(t, answer.Text, "film.mov: I can read images", "huge.png: it is larger than 25 MB.", "I could not read broken.docx", "I could not read broken.xlsx")
	equal(t, "downloads", w.slack.Calls("download"), 3)
}

func TestADownloadThatFailsIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("download", fakeslack.Fault{Status: 503})
	w.only(w.attach(ana, "look", file{Name: "a.txt", Data: []byte("the text")}))
	has(t, string(w.lastRequest().Raw), "the text")
}

func TestAFileThatTheModelRefusesDoesNotSpoilTheConversation(t *testing.T) {
	w := newWorld(t)
	w.gemini.Script(func(r request) reply {
		if sent(r, "corrupt") {
			return fakegemini.Fail(400, "Unable to process input image.")
		}
		return say("Fine.")
	})
	has(t, w.only(w.attach(ana, "look", file{Name: "a.png", MIME: "image/png", Data: []byte("corrupt")})).Text, "could not finish")
	equal(t, "the next answer", w.dm(ana, "never mind").Text, "Fine.")
}

func TestAMentionSeesTheFilesOfItsThread(t *testing.T) {
	w := newWorld(t)
	parent := w.slack.Say(fakeslack.Post{User: ben.ID, Channel: general.ID, Files: []file{
		{Name: "offer.txt", Data: []byte("net 30")}, {Name: "film.mov", MIME: "video/quicktime", Data: []byte{0}},
	}})
	w.write(ana, general.ID, parent.TS, atChief+"summarise this")
	lacks(t, w.only(w.news()).Text, "film.mov")
	has(t, string(w.lastRequest().Raw), "net 30")
}
