// Package markdown makes model-written Markdown safe to post in Slack: it notifies nobody, and each piece of it
// fits one message.
package markdown

import (
	"strings"
	"unicode/utf8"
)

// Slack allows 12,000 characters and 50 blocks; the difference is left for what is posted under the text.
const (
	maxBytes  = 11_000
	maxBlocks = 40
	// seamBytes is kept free for defusing a mention that a cut lays bare at either end of a piece.
	seamBytes = 4 * len(invisible)
)

// Split defuses text and divides it into pieces that each fit one message as a markdown block. It breaks between
// blocks where it can, and otherwise between lines, words or runes. A fence that is cut is closed and reopened, and
// a table repeats its header. A table with too many columns becomes several, and one with a row too long for Slack
// becomes code. Blank text gives no pieces.
func Split(text string) []string {
	var p packer
	for _, b := range parse(Defuse(strings.ToValidUTF8(text, "\uFFFD"))) {
		p.place(b)
	}
	p.flush()
	return p.pieces
}

type packer struct {
	pieces []string
	draft
}

func (p *packer) place(b block) {
	for !p.fits(b) {
		if !(&draft{}).fits(b) {
			if head, rest, ok := b.cut(p.room(b.kind), p.tally); ok && p.fits(head) {
				p.add(head)
				b = rest
			}
		}
		p.flush()
	}
	p.add(b)
}

func (p *packer) flush() {
	if piece := string(p.text); strings.TrimSpace(piece) != "" {
		p.pieces = append(p.pieces, Defuse(piece))
	}
	p.draft = draft{}
}

// A draft is the piece being filled.
type draft struct {
	text       []byte
	tally      tally
	tableBytes int
}

func (d *draft) room(k kind) int {
	room := maxBytes - seamBytes - len(d.text) - len("\n\n")
	if k == table {
		return min(room, maxTableBytes-d.tableBytes)
	}
	return room
}

func (d *draft) fits(b block) bool {
	if len(b.open)+len(b.body)+len(b.close) > d.room(b.kind) {
		return false
	}
	text := b.String()
	// With its delimiter row, a table has as many line breaks as rows.
	if b.kind == table && strings.Count(text, "\n") > maxRows {
		return false
	}
	return d.tally.plus(text).blocks <= maxBlocks
}

func (d *draft) add(b block) {
	if len(d.text) > 0 {
		d.text = append(d.text, '\n')
		if b.spaced {
			d.text = append(d.text, '\n')
		}
	}
	text := b.String()
	d.text = append(d.text, text...)
	d.tally = d.tally.plus(text)
	if b.kind == table {
		d.tableBytes += len(text)
	}
}

// cut divides a block that is too big for any message into a head of at most room bytes and the rest.
// The head will follow the blocks counted in before. It fails if nothing worth sending fits.
func (b block) cut(room int, before tally) (head, rest block, ok bool) {
	room -= len(b.open) + len(b.close)
	head, rest = b, b
	if b.kind == table {
		head.body, rest.body = cutRows(b.body, room, before.plus(b.open))
		return head, rest, head.body != ""
	}
	if room < maxBytes/4 {
		return head, rest, false
	}
	room = min(room-len(invisible), len(b.body)-1)
	if i := strings.LastIndexByte(b.body[:room], '\n'); i > 0 {
		head.body, rest.body = b.body[:i], b.body[i+1:]
		return head, rest, true
	}
	head.body, rest.body = cutLine(b.body, room)
	head.body, rest.body = b.inert(head.body), b.inert(rest.body)
	return head, rest, true
}

// cutRows takes as many whole rows as a table and the room can hold. Rows of dashes count as blocks, since
// they look like the start of another table.
func cutRows(rows string, room int, t tally) (head, rest string) {
	end, count := 0, 1
	for row := range strings.Lines(rows) {
		line := strings.TrimSuffix(row, "\n")
		t.add(line)
		if count++; count > maxRows || end+len(line) > room || t.blocks > maxBlocks {
			break
		}
		end += len(row)
	}
	return strings.TrimSuffix(rows[:end], "\n"), rows[end:]
}

// cutLine cuts after the last word that fits, or else after the last rune.
func cutLine(line string, room int) (head, rest string) {
	if i := strings.LastIndexAny(line[:room], " \t"); i > 0 {
		return line[:i+1], line[i+1:]
	}
	for !utf8.RuneStart(line[room]) {
		room--
	}
	return line[:room], line[room:]
}

// inert keeps a part of a line from opening or closing a fence, or becoming a heading, when the whole did not.
func (b block) inert(text string) string {
	// No more than this can share a piece, so no more needs a look.
	line, _, _ := strings.Cut(strings.TrimPrefix(text[:min(len(text), maxBytes)], "\n"), "\n")
	if fenceStart.MatchString(line) || b.kind == prose && standalone.MatchString(line) {
		return strings.Replace(text, line, invisible+line, 1)
	}
	return text
}
