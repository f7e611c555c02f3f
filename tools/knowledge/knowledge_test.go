package knowledge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"chief/tools/document"
)

type fixture struct {
	*Index
	t    testing.TB
	logs bytes.Buffer
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t testing.TB, files map[string]string) *fixture {
	t.Helper()
	f := &fixture{t: t}
	f.open(t.TempDir(), filepath.Join(t.TempDir(), "odd ?#% name", "index.db"))
	for name, text := range files {
		f.write(name, text)
	}
	f.sync()
	return f
}

func (f *fixture) open(dir, path string) {
	index, err := Open(dir, path, slog.New(slog.NewTextHandler(&f.logs, nil)))
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, index.Close()) })
	f.Index = index
}

func (f *fixture) write(name, text string) {
	name = filepath.Join(f.dir, name)
	must(f.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(f.t, os.WriteFile(name, []byte(text), 0o600))
}

func (f *fixture) sync() {
	f.t.Helper()
	must(f.t, f.Sync(f.t.Context()))
}

func (f *fixture) find(query string) (files []string) {
	f.t.Helper()
	passages, err := f.Search(f.t.Context(), query, 10)
	must(f.t, err)
	for _, p := range passages {
		files = append(files, p.File)
	}
	return files
}

func (f *fixture) want(query string, files ...string) {
	f.t.Helper()
	if got := f.find(query); !slices.Equal(got, files) {
		f.t.Errorf("%q finds %q, want %q", query, got, files)
	}
}

func TestQuestionsFindTheirAnswerFirst(t *testing.T) {
	word, err := document.Render("Security", "Report a lost laptop within an hour.", document.DOCX)
	must(t, err)
	f := newFixture(t, map[string]string{
		"hr/leave.md":   "# Leave\n\n## Parents\n\nEach parent gets sixteen weeks.\n\n## Holidays\n\nWe have 30 days.",
		"travel.html":   "<h1>Travel</h1><p>Hotels are reimbursed up to €180 in Kraków, Łódź and Αθήνα.",
		"office.txt":    "The Straße entrance. What is the plan? It is what we do. 東京の事務所",
		"support.md":    "IT answers tickets such as INV20240117.",
		"Security.DOCX": string(word.Data),
	})
	for query, want := range map[string]string{
		"What is the reimbursement for a hotel?": "travel.html", "KRAKOW": "travel.html", "lodz": "travel.html", "αθηνα": "travel.html",
		"how many weeks do new parents get": "hr/leave.md", "hr": "hr/leave.md", "strasse": "office.txt", "東京": "office.txt",
		"what we do": "office.txt", "inv20240117": "support.md", "I've lost my laptops": "Security.DOCX",
	} {
		if got := f.find(query); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %q, want %q first", query, got, want)
		}
	}
	f.want("INV20250117")
	got, err := f.Search(t.Context(), "holiday leave", 1)
	if diff := cmp.Diff([]Passage{{"hr/leave.md", "Leave › Holidays", "We have 30 days."}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestTheBestPassageIsFoundAmongMoreMatchesThanTheShortlistHolds(t *testing.T) {
	f := newFixture(t, map[string]string{
		"a.md": strings.Repeat("# One\nbudget here\n# Two\nreview there\n", shortlistLength+10),
		"y.md": "budget review", "z.md": "budget budget budget",
	})
	if both, one := f.find("budget review"), f.find("budget"); both[0] != "y.md" || one[0] != "z.md" {
		t.Errorf("got %q and %q", both, one)
	}
}

func TestAQueryIsNeverSyntax(t *testing.T) {
	f := newFixture(t, map[string]string{"a.md": "needle", "b.md": "needlework", "c.md": "near or not, and topic terms"})
	parts := []string{`"`, "'", "*", "-", "^", "(", ")", ":", " OR ", " NOT ", " AND ", " NEAR/2 ", " topic:", "\x00", "\xff", "%", "\u0301"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		pick := func() string { return parts[rng.IntN(len(parts))] }
		query := pick() + pick() + "needle" + pick() + pick()
		if got := f.find(query); !slices.Contains(got, "a.md") || slices.Contains(got, "b.md") {
			t.Fatalf("%q finds %q", query, got)
		}
	}
	f.want(`"*`)
}

func TestSyncFollowsChangesAndOpensNothingElse(t *testing.T) {
	f := newFixture(t, map[string]string{"a.md": "apple", "b.md": "banana", "c.md": "cherry"})
	stamp := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(filepath.Join(f.dir, "c.md"), stamp, stamp))
	f.sync()
	f.write("a.md", "melon")
	must(t, os.Chtimes(filepath.Join(f.dir, "a.md"), stamp, stamp))
	must(t, os.Remove(filepath.Join(f.dir, "b.md")))
	f.write("c.md", "unseen")
	must(t, os.Chtimes(filepath.Join(f.dir, "c.md"), stamp, stamp))
	f.write("new/d.md", "date")
	f.sync()
	f.want("apple banana unseen")
	f.want("melon", "a.md")
	f.want("cherry", "c.md")
	if text, err := f.Read(t.Context(), "./new/d.md"); text != "date" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := f.Read(t.Context(), "b.md"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a deleted file gives %v", err)
	}
	must(t, os.RemoveAll(f.dir))
	if err := f.Sync(t.Context()); err == nil {
		t.Error("a missing folder is not reported")
	}
	f.want("melon cherry date")
}

func TestHiddenFilesAndLinksAreNotIndexed(t *testing.T) {
	outside := newFixture(t, map[string]string{"x.md": "secret"}).dir
	f := newFixture(t, map[string]string{".env.txt": "secret", ".git/a.md": "secret", "~$a.docx": "secret"})
	for link, target := range map[string]string{"file.md": filepath.Join(outside, "x.md"), "folder": outside, "inside.md": ".env.txt"} {
		must(t, os.Symlink(target, filepath.Join(f.dir, link)))
	}
	f.sync()
	f.want("secret")
	const reason = "it is a link, and links are not followed"
	got, err := f.Unreadable(t.Context())
	if diff := cmp.Diff([]Problem{{File: "file.md", Reason: reason}, {File: "folder", Reason: reason}, {File: "inside.md", Reason: reason}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestAnUnreadableFileIsReportedOnceAndLosesItsOldText(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "apple", "deck.pptx": "x"})
	f.write("a.txt", "apple\x00")
	f.sync()
	f.sync()
	f.want("apple")
	if problems, err := f.Unreadable(t.Context()); len(problems) != 2 || err != nil || strings.Count(f.logs.String(), "cannot be read") != 2 {
		t.Errorf("got %v, %v, and the log:\n%s", problems, err, &f.logs)
	}
	if _, err := f.Read(t.Context(), "a.txt"); err == nil || !strings.Contains(err.Error(), "not text") {
		t.Errorf("got %v", err)
	}
	f.write("a.txt", "apple")
	f.sync()
	f.want("apple", "a.txt")
}

func TestAStoppedSyncBlamesNoFile(t *testing.T) {
	f := newFixture(t, nil)
	f.write("a.md", "apple")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Sync(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.sync()
	f.want("apple", "a.md")
}

func TestAnIndexIsKeptOnlyIfItFits(t *testing.T) {
	f := newFixture(t, map[string]string{"a.md": "apple"})
	reopen := func(dir string) {
		must(t, f.Close())
		f.open(dir, f.path)
	}
	reopen(f.dir)
	f.want("apple", "a.md")
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(f.path + suffix); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("got %v, %v", info, err)
		}
	}
	_, err := f.db.Exec(`UPDATE summary SET version = version + 1`)
	must(t, err)
	reopen(f.dir)
	f.want("apple")
	f.sync()
	reopen(t.TempDir())
	f.want("apple")
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	f := newFixture(t, map[string]string{"a.md": "apple"})
	for _, from := range []int{0, 3 * 4096} {
		must(t, f.Close())
		data, err := os.ReadFile(f.path)
		must(t, err)
		copy(data[from:], bytes.Repeat([]byte("junk"), 3000))
		must(t, os.WriteFile(f.path, data, 0o600))
		f.open(f.dir, f.path)
		f.sync()
		f.want("apple", "a.md")
	}
	_, err := f.db.Exec(`UPDATE search_segdir SET root = x'00ffffff7f'`)
	must(t, err)
	if _, err := f.Search(t.Context(), "apple", 1); err == nil {
		t.Error("the damage went unnoticed")
	}
	f.sync()
	f.want("apple", "a.md")
}

func TestPassagesKeepTheirHeadingsAndTableHeaders(t *testing.T) {
	const header = "| City | Rate |\n|---|---|\n"
	got := split("f", "Intro\n\nTitle\n===\n## Code\n```\n# comment\n```\n## Alone\n## Rates\n"+header+strings.Repeat("| Paris | 180 |\n", 120))
	want := []Passage{{"f", "", "Intro"}, {"f", "Title › Code", "```\n# comment\n```"}, {"f", "Title › Alone", "Alone"}}
	if diff := cmp.Diff(want, got[:3]); diff != "" || len(got) != 5 || !strings.HasPrefix(got[4].Text, header+"| Paris") {
		t.Error(diff, got[3:])
	}
}

func TestSplittingLosesNoWord(t *testing.T) {
	gaps := []string{" ", " ", ". ", "\n", "\n\n", "\n# ", "\n### ", "\n```\n", "\n---\n", " " + strings.Repeat("語", 700) + " "}
	rng := rand.New(rand.NewPCG(3, 4))
	for round := range 30 {
		var text, kept strings.Builder
		for i := range 400 {
			fmt.Fprintf(&text, "<%d>%s", i, gaps[rng.IntN(1+round%len(gaps))])
		}
		for _, p := range split("f", text.String()) {
			if len(p.Text) > maxPassageBytes || !utf8.ValidString(p.Text) {
				t.Fatalf("round %d: bad passage %q", round, p.Text)
			}
			kept.WriteString(p.Heading + p.Text)
		}
		for i := range 400 {
			if !strings.Contains(kept.String(), fmt.Sprintf("<%d>", i)) {
				t.Fatalf("round %d: word %d is lost", round, i)
			}
		}
	}
}

// BenchmarkTenThousandFiles indexes 50,000 passages of 120 words each, as unevenly spread as those of a language.
func BenchmarkTenThousandFiles(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	rank := rand.NewZipf(rng, 1.1, 2, 50_000)
	f := newFixture(b, nil)
	for i := range 10_000 {
		var text strings.Builder
		for range 5 {
			fmt.Fprintf(&text, "\n\n## w%d w%d\n\nthe", rank.Uint64(), rank.Uint64())
			for range 120 {
				fmt.Fprintf(&text, " w%d", rank.Uint64())
			}
		}
		f.write(fmt.Sprintf("%d/%d.md", i%100, i), text.String())
	}
	start := time.Now()
	f.sync()
	b.Log("first sync:", time.Since(start))
	for _, query := range [][2]string{
		{"rare word", "w20000"},
		{"question", "what is the w3 for a w150 in w900 w4000?"},
		{"word in every passage", "the"},
		{"ten commonest words", "w0 w1 w2 w3 w4 w5 w6 w7 w8 w9"},
	} {
		b.Run(query[0], func(b *testing.B) {
			for b.Loop() {
				if passages, err := f.Search(b.Context(), query[1], 10); err != nil || len(passages) == 0 {
					b.Fatal(passages, err)
				}
			}
		})
	}
	b.Run("sync without changes", func(b *testing.B) {
		for b.Loop() {
			must(b, f.Sync(b.Context()))
		}
	})
}
