package tables

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"chief/core"
	"chief/memory"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/table"
)

const (
	maxSources        = 10
	transformsInState = 20
	maxTransformName  = 60
)

type transformInput struct {
	SQL      string       `json:"sql,omitempty"`
	Files    []string     `json:"files,omitempty"`
	Pivot    *table.Pivot `json:"pivot,omitempty"`
	Chart    *table.Chart `json:"chart,omitempty"`
	Format   string       `json:"format,omitempty" enum:"csv,xlsx"`
	KeepTags bool         `json:"keep_tags,omitempty"`
	SaveAs   string       `json:"save_as,omitempty"`
	Saved    string       `json:"saved,omitempty"`
	table.ReadOptions
}

type transformOutput struct {
	ID    string `json:"id"`
	Chart string `json:"chart_id,omitempty"`
	Shape string `json:"shape"`
	// Input and Next keep the result apart from its sources, which a later query may mean as well.
	Input []string `json:"input"`
	Next  string   `json:"next"`
}

func transformTable(ctx context.Context, s *tools.Session, in transformInput) (tools.Commit, error) {
	r := s.Store.Read(ctx)
	job := table.Job{SQL: in.SQL, Pivot: in.Pivot, Chart: in.Chart, Format: in.Format, KeepTags: in.KeepTags}
	var err error
	if in.Saved != "" {
		job, err = savedJob(s, r, in.Saved)
	} else if strings.TrimSpace(in.SQL) == "" {
		err = core.Refusal("Give sql, or the name of a saved transform.")
	}
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(in.Header, "yes") {
		in.Header = "unseen"
	}
	job.DateOrder, job.Decimal = cmp.Or(in.DateOrder, job.DateOrder), cmp.Or(in.Decimal, job.Decimal)
	job.Header, job.AllRows = cmp.Or(in.Header, job.Header), in.AllRows || job.AllRows
	choices, err := sourceChoices(s, r, in.Files)
	if err != nil {
		return nil, err
	}
	done, err := runOnFirstFit(ctx, r, job, choices)
	if failure, ok := errors.AsType[*table.Error](err); ok {
		return nil, cmp.Or(showFailure(ctx, s, failure), core.Refusef("%s", failure.ForModel))
	} else if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) { return keepResult(s, tx, done, in.SaveAs) }, nil
}

// sourceChoices returns the sets of files that a call may mean, the likeliest
// first. By default those are the tables last attached, and then a later result.
func sourceChoices(s *tools.Session, r storage.Reader, ids []string) ([][]ledger.FileInfo, error) {
	if len(ids) > maxSources {
		return nil, core.Refusef("A transform takes at most %d files.", maxSources)
	}
	var named []ledger.FileInfo
	for _, id := range ids {
		info, err := ledger.FindFile(r, s.Actor.Audience(), id)
		if err != nil {
			return nil, err
		} else if info.Kind != ledger.Table && info.Kind != ledger.TableResult {
			return nil, core.Refusef("%s is not a table or a result.", id)
		}
		named = append(named, info)
	}
	if len(named) > 0 {
		return [][]ledger.FileInfo{named}, nil
	}
	latest, err := ledger.LatestTables(r, s.Actor.Audience(), s.Actor.Conversation(), 100)
	if err != nil || len(latest) == 0 {
		return nil, cmp.Or(err, core.Refusef("There is no table here. Attach a CSV, TSV or XLSX file."))
	}
	var choices [][]ledger.FileInfo
	if i := slices.IndexFunc(latest, func(f ledger.FileInfo) bool { return f.Kind == ledger.Table }); i >= 0 {
		together := slices.DeleteFunc(slices.Clone(latest), func(f ledger.FileInfo) bool { return f.Kind != ledger.Table || f.RunID != latest[i].RunID })
		slices.Reverse(together)
		choices = append(choices, together)
	}
	if latest[0].Kind == ledger.TableResult {
		choices = append(choices, latest[:1])
	}
	return choices, nil
}

// runOnFirstFit runs a job on the first choice of files that has its columns.
func runOnFirstFit(ctx context.Context, r storage.Reader, job table.Job, choices [][]ledger.FileInfo) (transformed, error) {
	var first error
	for _, infos := range choices {
		done, err := runOnStored(ctx, r, job, infos)
		if failure, ok := errors.AsType[*table.Error](err); !ok || !failure.MissingColumn {
			return done, err
		}
		first = cmp.Or(first, err)
	}
	return transformed{}, first
}

// runOnStored loads files, once there is memory for them, and runs a job on them.
func runOnStored(ctx context.Context, r storage.Reader, job table.Job, infos []ledger.FileInfo) (transformed, error) {
	var sizes []int
	for _, info := range infos {
		sizes = append(sizes, info.Size)
	}
	ctx, share, err := memory.Take(ctx, memory.Content, memory.Stored(sizes...))
	if err != nil {
		return transformed{}, err
	}
	defer share.Release()
	files := make([]ledger.File, len(infos))
	for i, info := range infos {
		if files[i], err = ledger.GetFile(r, info.FileRef); err != nil {
			return transformed{}, err
		}
	}
	return runOn(ctx, job, files)
}
