package ledger_test

import (
	"errors"
	"testing"

	"chief/core"
	"chief/e2e/storetest"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

func TestAnAttemptThatWasTakenOverCanWriteNothing(t *testing.T) {
	s := storetest.New(t)
	id := storetest.AddRun(t, s, "k", "U1").ID
	old, _ := ledger.ClaimRun(t.Context(), s, id)
	if _, err := ledger.ClaimRun(t.Context(), s, id); !errors.Is(err, storage.ErrStale) {
		t.Fatalf("a second claim gave %v", err)
	}
	storetest.Write(t, s, queue.Requeue)
	current, _ := ledger.ClaimRun(t.Context(), s, id)
	for _, fn := range []func(*storage.Tx) error{
		func(tx *storage.Tx) error { return ledger.SaveStep(tx, &old, 0, core.JSON(`{}`), false) },
		func(tx *storage.Tx) error {
			return ledger.SaveResult(tx, &old, ledger.StoredResult{Body: core.JSON(`{}`)})
		},
		func(tx *storage.Tx) error { return ledger.EndRun(tx, &old, queue.Done, "") },
	} {
		if err := s.Write(t.Context(), fn); !errors.Is(err, storage.ErrStale) {
			t.Errorf("the old attempt got %v", err)
		}
	}
	storetest.Write(t, s, func(tx *storage.Tx) error { return ledger.EndRun(tx, &current, queue.Done, "") })
}
