package document

import (
	"fmt"
	"slices"
)

// Lengths on paper are in points.
const (
	a4Short, a4Long = 595.3, 841.9
	margin          = 64.0
	indentStep      = 20.0
	maxIndents      = 9 // Word has nine levels of list, and deeper text would have no room.
)

// paper is the size of a document's pages.
type paper struct{ width, height float64 }

// onPaper has write set blocks on pages, if their tables fit.
func onPaper(write func(string, []block, *typeface) ([]byte, error), title string, blocks []block) ([]byte, error) {
	for _, b := range blocks {
		if columns := len(b.table.alignments); columns > maxColumns {
			return nil, fmt.Errorf("a table has %d columns, and a page has room for %d: split it, or send it as a spreadsheet", columns, maxColumns)
		}
	}
	typeface, err := loadTypeface()
	if err != nil {
		return nil, err
	}
	return write(title, blocks, typeface)
}

// paperFor turns A4 on its side if a table would be cramped otherwise.
func paperFor(blocks []block, measure ruler) paper {
	upright := paper{a4Short, a4Long}
	if slices.ContainsFunc(blocks, func(b block) bool {
		return b.kind == tableBlock && b.table.fit(upright.textWidth(), measure).fontSize < tableFontSize-1
	}) {
		return paper{a4Long, a4Short}
	}
	return upright
}

func (p paper) textWidth() float64 { return p.width - 2*margin }

// maxImageHeight leaves room for a heading above an image.
func (p paper) maxImageHeight() float64 { return (p.height - 2*margin) * 0.75 }

func indentAt(depth int) float64 { return float64(min(depth, maxIndents)) * indentStep }

func bulletAt(level int) string { return []string{"•", "◦", "▪"}[level%3] }

var headingSizes = [6]float64{22, 15, 12.5, 11, 11, 11}
