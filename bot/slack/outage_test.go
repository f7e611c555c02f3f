package slack

import (
	"testing"
	"time"

	"chief/e2e/storetest"
	"chief/storage"
)

func TestWorkWaitsAnHourForASocketThatStaysDown(t *testing.T) {
	store := storetest.Open(t, storage.Location{Dir: t.TempDir()}).Store
	storetest.Write(t, store, func(tx *storage.Tx) error {
		return tx.Exec(`INSERT INTO slack_presence (id, began_at, heard_at) VALUES (1, $1, $1)`, tx.Now.Add(-24*time.Hour))
	})
	for silence, waits := range map[time.Duration]bool{0: true, 50 * time.Minute: true, 70 * time.Minute: false} {
		var s Surface
		s.link.heard.Store(new(time.Now().Add(-silence)))
		if behind := storetest.Must(s.Behind(store.Read(t.Context()), []string{"UANA"})); behind != waits {
			t.Errorf("after %v without Slack, work waits: %v", silence, behind)
		}
	}
}
