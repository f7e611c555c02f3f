package tables

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/document"
	"chief/tools/table"
	"chief/words"
)

// This file is the border between cells and the model. What the model gets of a table is made from its shape alone.

// ResultSubject begins the subject of the card that shows a result.
const ResultSubject = "result:"

const (
	failureSubject = "table failure"
	columnsInTitle = 3
	maxTitle       = 80
)

// longestHold is how long a result keeps its share of memory while it waits to be stored. Calls are
// stored in their order, and an earlier one may be waiting for that very memory.
const longestHold = 10 * time.Second

// transformed is a result, and the job that would make it again.
type transformed struct {
	table.Result
	job table.Job
	// inputs say which file each of the job's tables was.
	inputs []string
	// source is the name of the first.
	source string
	// release gives back the result's share of memory.
	release func()
}

func runOn(ctx context.Context, job table.Job, files []ledger.File) (transformed, error) {
	var shapes []table.Shape
	var inputs []string
	for i, file := range files {
		inputs = append(inputs, table.SourceName(i)+" was "+file.ID+" ("+file.Name+")")
		shape := tools.ShapeOf(file.FileInfo)
		input := table.Input{Name: file.Name, Data: file.Data, Hidden: shape.Hidden}
		if file.Kind == ledger.TableResult {
			input.Shape = &shape.Shape
		}
		job.Inputs, shapes = append(job.Inputs, input), append(shapes, shape.Shape)
	}
	result, err := table.Run(ctx, job)
	held, release := context.WithTimeout(ctx, longestHold)
	context.AfterFunc(held, result.Release)
	job.Expect, job.Inputs = shapes, nil
	return transformed{result, job, inputs, files[0].Name, release}, err
}

// title tells a result from others. The model is shown it, so it is made of names that the model knows.
func (t transformed) title(savedAs string) string {
	var columns []string
	for _, column := range t.Shape.Sheets[0].Columns {
		columns = append(columns, strings.ReplaceAll(column.Name, `"`, ""))
	}
	title := strings.TrimSuffix(t.source, path.Ext(t.source)) + ": " + strings.Join(columns[:min(len(columns), columnsInTitle)], ", ")
	if t.job.Chart != nil {
		title = cmp.Or(strings.TrimSpace(t.job.Chart.Title), title)
	}
	return words.Line(cmp.Or(strings.TrimSpace(savedAs), title), maxTitle)
}

// showFailure tells the person what the model may not be told. A later success takes it back.
func showFailure(ctx context.Context, s *tools.Session, failure *table.Error) error {
	if failure.ForPerson == failure.ForModel {
		return nil
	}
	return s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) error {
		if err := ledger.DropReceipt(tx, s.Run.ID, failureSubject); err != nil {
			return err
		}
		return ledger.Receipt(tx, s.Actor, ledger.Card{Subject: failureSubject, Face: core.Face{Remarks: []string{failure.ForPerson}}})
	})
}

// keepResult stores a result and its chart, saves the transform if it is given a name, and shows the person a preview.
func keepResult(s *tools.Session, tx *storage.Tx, done transformed, saveAs string) (out transformOutput, err error) {
	defer done.release()
	title := done.title(saveAs)
	stem := document.FileStem(title)
	file := ledger.NewFile(s.Actor, ledger.TableResult, stem+path.Ext(done.File.Name), done.File.MIME, done.File.Data)
	file.Title, file.Markdown = title, done.Markdown
	if file.Shape, err = json.Marshal(tools.StoredShape{Shape: done.Shape, Hidden: done.Hidden}); err != nil {
		return out, err
	}
	if err := s.AddMade(tx, &file); err != nil {
		return out, err
	}
	out = transformOutput{ID: file.ID, Shape: done.Shape.TextAs("result " + file.ID), Input: done.inputs}
	if out.Next, err = s.Prompts.Render("query_it", file); err != nil {
		return out, err
	}
	if len(done.Chart) > 0 {
		chart := ledger.NewFile(s.Actor, ledger.Chart, stem+".png", "image/png", done.Chart)
		chart.Title = title
		if err := s.AddMade(tx, &chart); err != nil {
			return out, err
		}
		out.Chart = chart.ID
	}
	face := core.Face{
		Title: "Result " + file.ID + ": " + words.Count(done.Shape.Rows(), "row"), Table: done.Preview, Remarks: done.Notes, Details: done.job.SQL,
		Status: "The model has not seen these cells.", Buttons: []core.Button{{Verb: core.Share}},
	}
	if name := words.Line(saveAs, maxTransformName); name != "" {
		job, err := json.Marshal(done.job)
		if err != nil {
			return out, err
		}
		if err := saveTransform(tx, s.Actor, savedTransform{Name: name, Job: job}); err != nil {
			return out, err
		}
		face.Lines = []string{"Saved. To run it on a new file, attach that to the message: !transform " + name}
	}
	if err := ledger.DropReceipt(tx, s.Run.ID, failureSubject); err != nil {
		return out, err
	}
	return out, ledger.Receipt(tx, s.Actor, ledger.Card{Subject: ResultSubject + file.ID, Face: face})
}
