package document

import (
	"context"

	"chief/memory"
)

// What rendering was measured to take at most.
const (
	// textCopies is for a table of nearly empty cells. Prose takes a tenth of it.
	textCopies  = 900
	imageCopies = 5
	pdfFonts    = 10 << 20
)

// Share waits for the memory that it takes to render a text in a format.
func Share(ctx context.Context, markdown string, format Format, images ...Image) (*memory.Share, error) {
	need := textCopies*len(markdown) + imageCopies*shownBytes(markdown, images)
	if format == PDF {
		need += pdfFonts
	}
	_, share, err := memory.Take(ctx, memory.Parsing, need)
	return share, err
}
