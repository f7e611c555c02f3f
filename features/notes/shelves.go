package notes

import (
	"encoding/json"
	"strconv"

	"chief/agent"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/when"
	"chief/words"
)

var (
	noteShelf = shelf{table: "notes", key: "id", column: "note_id", current: "TRUE", shown: notesInState, read: readNote}
	fileShelf = shelf{table: "files", key: "seq", column: "file_seq", current: ledger.IsLatest, shown: 10, read: readFile}
	turnShelf = shelf{table: "turns", key: "id", column: "turn_id", current: "TRUE", shown: 6, read: readTurn}
)

func readNote(r storage.Reader, _ *tools.Session, id string) (recalled, error) {
	return storage.One[recalled](r, `SELECT id, text FROM notes WHERE id = $1`, id)
}

// readFile has only the title of anything but a document. The text of a result is its cells.
func readFile(r storage.Reader, _ *tools.Session, seq string) (recalled, error) {
	return storage.One[recalled](r.Apart(), `SELECT id, title, CASE WHEN kind = 'document' THEN markdown ELSE '' END AS text FROM files WHERE seq = $1`, seq)
}

// readTurn has what was said in a turn, and nothing that a tool returned.
func readTurn(r storage.Reader, s *tools.Session, id string) (recalled, error) {
	number, _ := strconv.ParseInt(id, 10, 64) // No turn has the id zero.
	turn, err := ledger.GetTurn(r, s.Actor.Audience(), number)
	if err != nil {
		return recalled{}, err
	}
	var messages []agent.Message
	err = json.Unmarshal(turn.Messages, &messages)
	said := map[agent.Role][]string{}
	for _, message := range messages {
		for _, part := range message.Parts {
			if !part.Thought {
				said[message.Role] = append(said[message.Role], part.Text)
			}
		}
	}
	return recalled{
		ID: pastTurn + id, When: when.Format(turn.CreatedAt, s.Actor.Person.Location()), Outside: turn.Author != s.Actor.Person.ID,
		Text: words.Lines(said[agent.User]...), Answer: words.Paragraphs(said[agent.Assistant]...),
	}, err
}
