package markdown

import (
	"strings"
	"unicode/utf8"
)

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
