package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/tools/table"
)

const (
	maxSources        = 10
	transformsInState = 20
	maxTransformName  = 60
)

var transformTable = spec{
	name: "transform_table", doing: "Transforming a table",
	bind: typed((*Session).transformTable),
	snapshot: func(s *Session, r storage.Reader) (string, error) {
		names, err := r.TransformNames(s.actor.Audience(), transformsInState)
		if err != nil {
			return "", err
		}
		return s.Prompts.Render("transforms", names)
	},
}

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
}

func (s *Session) transformTable(ctx context.Context, in transformInput) (commit, error) {
	r := s.Store.Read(ctx)
	job := table.Job{SQL: in.SQL, Pivot: in.Pivot, Chart: in.Chart, Format: in.Format, KeepTags: in.KeepTags}
	var err error
	if in.Saved != "" {
		job, err = s.savedJob(r, in.Saved)
	} else if strings.TrimSpace(in.SQL) == "" {
		err = core.Refusal("Give sql, or the name of a saved transform.")
	}
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(in.Header, "yes") {
		in.Header = "unseen"
	}
	job.ReadOptions = cmp.Or(in.ReadOptions, job.ReadOptions)
	choices, err := s.sourceChoices(r, in.Files)
	if err != nil {
		return nil, err
	}
	done, err := runOnFirstFit(ctx, r, job, choices)
	if failure, ok := errors.AsType[*table.Error](err); ok {
		return nil, cmp.Or(s.showFailure(ctx, failure), core.Refusef("%s", failure.ForModel))
	} else if err != nil {
		return nil, err
	}
	return func(tx *storage.Tx) (any, error) { return s.keepResult(tx, done, in.SaveAs) }, nil
}

// RunSaved runs a saved transform on new tables or, without any, on the conversation's latest.
// It returns the writes that store the result and show it.
func (b *Box) RunSaved(ctx context.Context, run *storage.Run, person core.Person, name string, tables []storage.File) (func(*storage.Tx) error, error) {
	s, r := b.session(run, person), b.Store.Read(ctx)
	job, err := s.savedJob(r, name)
	if err != nil {
		return nil, err
	}
	var done transformed
	if len(tables) > 0 {
		done, err = runOn(ctx, job, tables)
	} else if choices, failure := s.sourceChoices(r, nil); failure != nil {
		return nil, failure
	} else {
		done, err = runOnFirstFit(ctx, r, job, choices[:1])
	}
	return func(tx *storage.Tx) error {
		_, err := s.keepResult(tx, done, "")
		return err
	}, forPerson(err)
}

func (s *Session) savedJob(r storage.Reader, name string) (job table.Job, err error) {
	saved, err := r.Transform(s.actor.Audience(), name)
	if _, unknown := errors.AsType[core.Refusal](err); unknown {
		if names, _ := r.TransformNames(s.actor.Audience(), transformsInState); len(names) > 0 {
			err = core.Refusef("%v There are: %s.", err, strings.Join(names, ", "))
		}
	}
	if err == nil {
		err = json.Unmarshal(saved.Job, &job)
	}
	return job, err
}

// sourceChoices returns the sets of files that a call may mean, the likeliest
// first. By default those are the tables last attached, and then a later result.
func (s *Session) sourceChoices(r storage.Reader, ids []string) ([][]storage.FileInfo, error) {
	if len(ids) > maxSources {
		return nil, core.Refusef("A transform takes at most %d files.", maxSources)
	}
	var named []storage.FileInfo
	for _, id := range ids {
		info, err := r.FindFile(s.actor.Audience(), id)
		if err != nil {
			return nil, err
		} else if info.Kind != storage.Table && info.Kind != storage.TableResult {
			return nil, core.Refusef("%s is not a table or a result.", id)
		}
		named = append(named, info)
	}
	if len(named) > 0 {
		return [][]storage.FileInfo{named}, nil
	}
	latest, err := r.LatestTables(s.actor.Audience(), s.actor.Here.Conversation(), 100)
	if err != nil || len(latest) == 0 {
		return nil, cmp.Or(err, core.Refusef("There is no table here. Attach a CSV, TSV or XLSX file."))
	}
	var choices [][]storage.FileInfo
	if i := slices.IndexFunc(latest, func(f storage.FileInfo) bool { return f.Kind == storage.Table }); i >= 0 {
		together := slices.DeleteFunc(slices.Clone(latest), func(f storage.FileInfo) bool { return f.Kind != storage.Table || f.RunID != latest[i].RunID })
		slices.Reverse(together)
		choices = append(choices, together)
	}
	if latest[0].Kind == storage.TableResult {
		choices = append(choices, latest[:1])
	}
	return choices, nil
}

// runOnFirstFit runs a job on the first choice of files that has its columns.
func runOnFirstFit(ctx context.Context, r storage.Reader, job table.Job, choices [][]storage.FileInfo) (transformed, error) {
	var first error
	for _, infos := range choices {
		var files []storage.File
		for _, info := range infos {
			file, err := r.File(info.FileRef)
			if err != nil {
				return transformed{}, err
			}
			files = append(files, file)
		}
		done, err := runOn(ctx, job, files)
		if failure, ok := errors.AsType[*table.Error](err); !ok || !failure.MissingColumn {
			return done, err
		}
		first = cmp.Or(first, err)
	}
	return transformed{}, first
}
