package tools

import (
	"slices"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools/document"
)

const (
	maxFilesPerRun = 20
	// window is how much of a text the model gets at a time, in characters.
	window = 100_000
)

// AddMade stores a file that will be delivered with the run's answer.
func (s *Session) AddMade(tx *storage.Tx, file *ledger.File) error {
	if err := ledger.AddFile(tx, file); err != nil {
		return err
	}
	made, err := ledger.FilesMadeBy(tx.Reader, s.Run.ID)
	if err == nil && len(made) > maxFilesPerRun {
		err = core.Refusef("One request can make at most %d files.", maxFilesPerRun)
	}
	return err
}

// WithFiles is the Spec.Offered of a tool that needs a file of one of some kinds.
func WithFiles(kinds ...ledger.FileKind) func(*Session) bool {
	return func(s *Session) bool {
		found, err := s.fileKinds.get(s.Reader)
		return err != nil || slices.ContainsFunc(kinds, func(kind ledger.FileKind) bool {
			return slices.Contains(found, kind) || kind == ledger.Table && s.foundTable.Load()
		})
	}
}

// FoundTable notes that a tool has stored a table while the run is under way.
func (s *Session) FoundTable() { s.foundTable.Store(true) }

// Fill returns a text as its readers will get it, and the files that went into it.
func (s *Session) Fill(r storage.Reader, markdown string) (ledger.Filled, []ledger.FileRef, error) {
	refs, err := ledger.Placeholders(r, s.Actor.Audience(), markdown)
	if err != nil {
		return ledger.Filled{}, nil, err
	}
	filled, err := ledger.Fill(r, markdown, refs)
	return filled, refs, err
}

// Images are the charts of a filled text, for rendering it.
func Images(filled ledger.Filled) []document.Image {
	var images []document.Image
	for _, chart := range filled.Charts {
		images = append(images, document.Image{ID: chart.ID, Name: chart.Title, PNG: chart.Data})
	}
	return images
}

// WindowOf returns the part of a text that begins at offset, and where the next begins, or zero.
func WindowOf(text string, offset int) (part string, next int) {
	start, n := len(text), 0
	for i := range text {
		switch n {
		case max(offset, 0):
			start = i
		case max(offset, 0) + window:
			return text[start:i], n
		}
		n++
	}
	return text[start:], 0
}
