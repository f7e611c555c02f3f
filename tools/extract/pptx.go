package extract

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

func readPPTX(ctx context.Context, from source) (Content, error) {
	return readOffice(ctx, from.data, (*officeWriter).deck)
}

func (w *officeWriter) deck(main string) {
	related := w.relations(main)
	for i, slide := range w.required(main, "presentation").child("sldIdLst").children() {
		w.slide(i+1, related.of(slide))
	}
}

func (w *officeWriter) slide(number int, name string) {
	slide, related := w.part(name), w.relations(name)
	w.links = related
	heading := "## Slide " + strconv.Itoa(number)
	if show := slide.attr("show"); show == "0" || show == "false" {
		heading += " (hidden)"
	}
	if slide == nil {
		heading += " " + w.skip("slide")
	}
	shapes := find(nil, slide, "sp", "pic", "graphicFrame")
	if i := slices.IndexFunc(shapes, isTitle); i >= 0 {
		heading += strings.TrimSuffix(": "+oneLine(w.inline(shapes[i])), ": ")
		shapes = slices.Delete(shapes, i, i+1)
	}
	w.startBlock(false)
	w.write(heading)
	for _, shape := range shapes {
		w.shape(shape)
	}
	w.links = w.relations(related.first("notesSlide"))
	for _, shape := range find(nil, w.part(related.first("notesSlide")), "sp") {
		if role := roleOf(shape); role == "body" || role == "" {
			w.aside("Notes", w.inline(shape))
		}
	}
	for _, part := range related.kinds["comments"] {
		for _, comment := range w.part(part).children() {
			w.aside("Comment", oneLine(w.inline(comment)))
		}
	}
}

// roleOf returns the kind of placeholder that a shape fills, such as "title".
func roleOf(shape *element) string {
	return shape.child("nvSpPr").child("nvPr").child("ph").attr("type")
}

func isTitle(shape *element) bool { return roleOf(shape) == "title" || roleOf(shape) == "ctrTitle" }

func (w *officeWriter) shape(shape *element) {
	switch {
	case roleOf(shape) == "sldNum":
	case shape.XMLName.Local == "sp":
		w.textBox(shape.child("txBody"))
	case len(find(nil, shape, "tbl")) > 0:
		w.blocks(shape)
	default:
		w.figure(shape)
	}
}

// textBox keeps a box's lines together, and indents them as the slide does.
func (w *officeWriter) textBox(box *element) {
	w.inList = false
	for _, p := range find(nil, box, "p") {
		if text := w.inline(p); text != "" {
			level, _ := strconv.Atoi(p.child("pPr").attr("lvl")) // 0 if absent
			w.startBlock(true)
			w.write(strings.Repeat("   ", min(max(level, 0), listLevels)) + text)
		}
	}
}
