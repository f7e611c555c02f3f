package scheduler

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"chief/agent"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/page"
	"chief/words"
)

const (
	// maxWatched is how many pages are compared for one watch, and maxKept how many bytes of one are kept to show what changed.
	maxWatched = 20
	maxKept    = 1 << 20
	// maxDifference is how many characters of a page's difference the model is given.
	maxDifference = 12_000

	unchanged = "Its pages had not changed."
)

// A snapshot is a page as a run knew it. One without a Digest has yet to be read, and its Text is why it could not be.
type snapshot struct {
	URL    string `db:"url"`
	Digest string `db:"digest"`
	Text   string `db:"text"`
}

func snapshotOf(url string, p page.Page) snapshot {
	s := snapshot{URL: url, Text: words.Lines(p.Title, p.Whole)}
	if s.Digest = fmt.Sprintf("%x", sha256.Sum256([]byte(s.Text))); len(s.Text) > maxKept {
		s.Text = ""
	}
	return s
}

// comparesPages reports whether a task's runs can be left out while its pages stay the same.
func (s Spec) comparesPages() bool { return s.Mode == Watch && s.Schedule.Recurring() }

// NotePage keeps a page that a run has read, if that is a watch whose next run can compare it.
func NotePage(tx *storage.Tx, run *ledger.Run, url string, p page.Page) error {
	if !fired(run).comparesPages() {
		return nil
	}
	return keep(tx, run, snapshotOf(url, p))
}

// keep holds on to the first reading of a page, since the model may have seen only part of a later one.
func keep(tx *storage.Tx, run *ledger.Run, s snapshot) error {
	return tx.Exec(`INSERT INTO watched_pages (task_id, owner, run_key, url_key, url, digest, text) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (task_id, run_key, url_key) DO UPDATE SET digest = $6, text = $7 WHERE watched_pages.digest = ''`,
		run.TaskID, run.Person, run.Key, storage.IndexKey(page.Key(s.URL)), s.URL, s.Digest, s.Text)
}

// A comparison is how a watch's pages differ from what its last run read. It has none if that run did more than read pages.
type comparison struct {
	Pages []comparedPage
	// Full is set if the model looks whatever has changed: at the day's first run, and for Run now.
	Full bool
}

type comparedPage struct {
	snapshot
	Trouble, Difference string
	Changed, Partly     bool
}

// needless reports whether the model would see just what it saw before.
func (c comparison) needless() bool {
	return !c.Full && len(c.Pages) > 0 && !slices.ContainsFunc(c.Pages, func(p comparedPage) bool { return p.Changed })
}

// compare fetches again what a watch's last run read, unless the task has been edited since.
func (o Options) compare(ctx context.Context, r storage.Reader, run *ledger.Run, owner core.Person) (c comparison, err error) {
	if o.Pages == nil || !fired(run).comparesPages() {
		return c, nil
	}
	last, err := storage.Many[ledger.Run](r, `SELECT key, firing FROM runs WHERE task_id = $1 AND state IN ('done', 'failed') AND reason <> $2 ORDER BY id DESC LIMIT 1`, run.TaskID, unchanged)
	if err != nil || len(last) == 0 || !slices.Equal(last[0].Firing.Spec, run.Firing.Spec) {
		return c, err
	}
	before, err := storage.Many[snapshot](r.Apart(), `SELECT url, digest, text FROM watched_pages WHERE task_id = $1 AND run_key = $2 ORDER BY url_key`, run.TaskID, last[0].Key)
	day := func(t time.Time) string { return t.In(owner.Location()).Format(time.DateOnly) }
	c.Full = run.Firing.Manual || day(last[0].Firing.Due) != day(run.Firing.Due)
	for _, was := range before {
		c.Pages = append(c.Pages, o.comparePage(ctx, was))
	}
	return c, cmp.Or(err, ctx.Err())
}

func (o Options) comparePage(ctx context.Context, was snapshot) comparedPage {
	read, err := o.Pages.Read(ctx, was.URL, 0)
	if err != nil {
		return comparedPage{snapshot: snapshot{URL: was.URL, Text: err.Error()}, Trouble: err.Error(), Changed: true}
	}
	p := comparedPage{snapshot: snapshotOf(was.URL, read)}
	if p.Changed = p.Digest != was.Digest; !p.Changed {
		return p
	}
	whole := ""
	if was.Text != "" && p.Text != "" {
		whole = difference(was.Text, p.Text)
	}
	p.Difference = words.Cut(whole, maxDifference)
	if p.Partly = whole == "" || p.Difference != whole; p.Partly {
		p.snapshot = snapshot{URL: was.URL}
	}
	return p
}

// store counts as read by a run the pages whose difference it is given, and lets it open them and their new links.
func (c comparison) store(tx *storage.Tx, run *ledger.Run) error {
	for _, p := range c.Pages {
		run.Exposed = true
		if err := tools.NoteAddresses(tx, run.AddressScope(tx.Reader), append(page.Addresses(p.Difference), p.URL), false); err != nil {
			return err
		}
		if !c.Full || p.Digest == "" {
			if err := keep(tx, run, p.snapshot); err != nil {
				return err
			}
		}
	}
	return nil
}

// reviewPages adds to a watch's outcome what was fetched for it, and reports whether its pages were all that it went by.
func reviewPages(r storage.Reader, run *ledger.Run, turn agent.Turn, outcome *core.Outcome) (onlyPages bool, err error) {
	if !fired(run).comparesPages() {
		return false, nil
	}
	pages, err := storage.Many[snapshot](r, `SELECT url, digest, CASE digest WHEN '' THEN text ELSE '' END AS text FROM watched_pages WHERE task_id = $1 AND run_key = $2`, run.TaskID, run.Key)
	outcome.Looked = outcome.Looked || slices.ContainsFunc(pages, func(p snapshot) bool { return p.Text == "" })
	onlyPages = len(pages) <= maxWatched
	for _, p := range pages {
		onlyPages = onlyPages && p.Digest != ""
		if indexOfPage(fired(run).Addresses, p.URL) >= 0 || !outcome.Looked { // A page that was only linked may well be gone.
			outcome.Blind = cmp.Or(outcome.Blind, p.Text)
		}
	}
	for _, step := range turn.Steps {
		for _, result := range step.Results {
			onlyPages = onlyPages && result != nil && result.Error == "" && slices.Contains([]string{"read_page", "plan", "finish_task"}, result.Name)
		}
	}
	return onlyPages, err
}

// forgetPages drops what a watch's earlier runs read and, unless its next is to go by that, what this one did.
func forgetPages(tx *storage.Tx, run *ledger.Run, exceptOwn bool) error {
	if !fired(run).comparesPages() {
		return nil
	}
	return tx.Exec(`DELETE FROM watched_pages WHERE task_id = $1 AND NOT ($3 AND run_key = $2)`, run.TaskID, run.Key, exceptOwn)
}

func prunePages(ctx context.Context, s *storage.Store, _ time.Time) error {
	return s.WriteUntilDone(ctx, `DELETE FROM watched_pages WHERE NOT EXISTS (SELECT 1 FROM runs JOIN tasks ON tasks.id = runs.task_id
		WHERE runs.key = watched_pages.run_key AND tasks.`+isLive+`)`)
}
