package storage

import (
	"log/slog"
	"testing"
	"time"
)

func TestASleepingLookoutHearsAnotherProcessWrite(t *testing.T) {
	at, options := Location{Dir: t.TempDir()}, Options{Clock: time.Now, Log: slog.New(slog.DiscardHandler)}
	s, err := Open(t.Context(), at, options)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // Its folder is thrown away.
	other, err := OpenExisting(t.Context(), at, options)
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close() //nolint:errcheck // The same.
	l := s.Lookout(t.Context(), nil, `once WHERE created_at <= $1`)
	if quiet, err := l.Quiet(t.Context()); !quiet {
		t.Fatalf("not quiet: %v", err)
	}
	if err := other.Write(t.Context(), func(tx *Tx) error { _, err := tx.Once("k"); return err }); err != nil {
		t.Fatal(err)
	}
	l.madeAt = time.Now().Add(time.Minute) // So that only news ends the sleep.
	if l.Sleep(t.Context()); l.newsAt.IsZero() {
		t.Error("it slept through the write")
	}
}
