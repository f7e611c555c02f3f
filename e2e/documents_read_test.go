package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"strings"
	"testing"

	"chief/e2e/fakeimap"
	"chief/e2e/fakeslack"
)

func TestAnAttachedMailIsReadWithItsFilesAndWithoutItsCells(t *testing.T) {
	w := newWorld(t)
	mail := fakeimap.Incoming{
		From: "Zoë <zoe@example.org>", To: "ana@example.com", Subject: "Preise für März", Text: "The price holds.\n\nname\tpay\nvermilion\t9\nochre\t7\n",
		Attachments: []fakeimap.Attachment{
			{Name: "terms.txt", MIME: "text/plain", Data: []byte("Thirty days.")},
			{Name: "pay.csv", MIME: "text/csv", Data: []byte("colour,cost\ncerulean,3\nsienna,4\n")},
		},
	}
	answer := w.only(w.attach(ana, "look", file{Name: "offer.eml", Data: mail.Raw()}, file{Name: "broken.eml", Data: []byte("no mail")}))
	request := string(w.lastRequest().Raw)
	has(t, request, "Zoë", "Preise für März", "The price holds.", "Thirty days.", "pay.csv", "cost")
	equal(t, "cells reach the model", strings.Contains(request, "vermilion") || strings.Contains(request, "cerulean"), false)
	has(t, answer.Text, "I could not read broken.eml: the mail has no readable header")
}

func TestAGIFReachesTheModelAsAPicture(t *testing.T) {
	w := newWorld(t)
	frame := image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{color.White})
	var film bytes.Buffer
	w.must(gif.EncodeAll(&film, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{5, 5}}))
	answer := w.only(w.attach(ana, "look", file{Name: "demo.gif", MIME: "image/gif", Data: film.Bytes()}))
	has(t, answer.Text, "demo.gif: Only its first frame was read.")
	w.dm(ana, "and what colour is it?")
	for _, r := range w.gemini.Requests() {
		has(t, string(r.Raw), "image/png", "iVBORw0KGgo") // how a PNG begins
	}
}

func TestThePersonIsToldOfATextThatIsNotUTF8(t *testing.T) {
	w := newWorld(t)
	answer := w.only(w.attach(ana, "look", file{Name: "old.md", Data: []byte("K\xf6ln")}, file{Name: "new.md", Data: []byte("Århus")}))
	has(t, answer.Text, "old.md: The file is not UTF-8, so it was read as windows-1252")
	equal(t, "remarks", strings.Count(answer.Text, "not UTF-8, so"), 1)
	has(t, string(w.lastRequest().Raw), "Köln", "Århus")
}

func TestAnUnreadableFileIsNamedOnceInOneSentence(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"old.xls", "old.docx", "old.pptx", "old.doc", "old.gif"} {
		w.script(say("Sorry"))
		text := w.only(w.attach(ana, "look", file{Name: name, Data: []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1 and so on")})).Text
		_, reason, found := strings.Cut(text, "I could not read "+name+": ")
		if !found || strings.Contains(reason, name) || strings.Contains(reason, ". ") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAFileThatSlackWithholdsGetsOneSentence(t *testing.T) {
	w := newWorld(t)
	w.slack.FailNext("files.info", fakeslack.Fault{Error: "file_not_found"})
	answer := w.only(w.attach(ana, "look", file{Name: "a.txt", Data: []byte("x")}))
	has(t, answer.Text, "I could not read a.txt: Slack refused it (file_not_found).")
}
