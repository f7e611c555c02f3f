package knowledge

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"chief/memory"
)

func TestAFileInDoubtIsIndexedAndNamed(t *testing.T) {
	f := newFixture(t, map[string]string{"old.txt": "Hotels in K\xf6ln", "new.txt": "Trains"})
	f.want("Köln", "old.txt")
	if text, err := f.Read(t.Context(), "old.txt"); text != "Hotels in Köln" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	problems, err := f.Unreadable(t.Context())
	if err != nil || len(problems) != 1 || !problems[0].Partial || !strings.Contains(problems[0].Reason, "windows-1252") {
		t.Errorf("got %+v, %v", problems, err)
	}
	f.sync()
	if n := strings.Count(f.logs.String(), "windows-1252"); n != 1 {
		t.Errorf("it was logged %d times", n)
	}
}

func TestALargeFileWaitsForItsShareOfMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, nil)
		f.write("long.txt", strings.Repeat("barn ", 2000))
		budget := memory.New(1<<20, nil)
		ctx, cancel := context.WithCancel(memory.With(t.Context(), budget))
		defer cancel()
		_, other, err := memory.Take(ctx, memory.Content, memory.All)
		must(t, err)
		done := make(chan error, 1)
		go func() { done <- f.Sync(ctx) }()
		synctest.Wait()
		if _, waiting := budget.Load(); waiting != 1 {
			t.Errorf("%d wait", waiting)
		}
		other.Release()
		must(t, <-done)
		if taken, _ := budget.Load(); taken != 0 || len(f.find("barn")) == 0 {
			t.Errorf("%d bytes are still taken, and the search finds %q", taken, f.find("barn"))
		}
	})
}
