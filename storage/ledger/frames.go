package ledger

import (
	"chief/core"
	"chief/storage"
	"chief/storage/queue"
)

// Frame is what a run's requests begin with, besides its prompt. It is kept until the run ends, so
// that each request only adds to the one before, and the provider's cache hits also after a resume.
type Frame struct {
	// State is the state block. The frame is unset without it.
	State string `json:"state,omitempty"`
	// Tools are those that are offered, each with the arguments that are not.
	Tools map[string][]string `json:"tools,omitempty"`
	// LastTurn is the id of the latest turn of the history.
	LastTurn int64 `json:"last_turn,omitempty"`
	// These are set once the model has found a request too long. HistoryBytes
	// bounds the history, and PartLength the characters of each file and result.
	HistoryBytes int `json:"history_bytes,omitempty"`
	PartLength   int `json:"part_length,omitempty"`
}

// Scan implements sql.Scanner.
func (f *Frame) Scan(src any) error { return core.ScanJSON(f, src) }

// SaveFrame stores a run's frame, and whether that holds outside text.
func SaveFrame(tx *storage.Tx, run *Run, frame Frame, exposed bool) error {
	return queue.Runs.Update(tx, &run.Ticket, `frame = $3, exposed = exposed OR $4`, storage.AsJSON(frame), exposed)
}
