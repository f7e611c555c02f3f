package tools

import (
	"context"
	"encoding/json"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/tools/table"
	"chief/words"
)

// This file is the border between cells and the model. What the model gets of a table is made from its shape alone.

// ResultSubject begins the subject of the card that shows a result.
const ResultSubject = "result:"

const failureSubject = "table failure"

// storedShape is a table file's storage.FileInfo.Shape.
type storedShape struct {
	table.Shape
	// Hidden are the names of columns that came from cells.
	Hidden []string `json:"hidden,omitempty"`
}

func shapeOf(info storage.FileInfo) (shape storedShape) {
	_ = json.Unmarshal(info.Shape, &shape) // A chart has none.
	return shape
}

// DescribeTable makes a table of a file, and returns what the model may know of it as the given source. Its error is for the person alone.
func DescribeTable(ctx context.Context, file *storage.File, source string) (string, error) {
	shape, err := table.Describe(ctx, table.Input{Name: file.Name, Data: file.Data})
	if err != nil {
		return "", forPerson(err)
	}
	file.Kind = storage.Table
	file.Shape, err = json.Marshal(storedShape{Shape: shape})
	return shape.TextAs(source), err
}

func forPerson(err error) error {
	if failure, ok := errors.AsType[*table.Error](err); ok {
		return core.Refusal(failure.ForPerson)
	}
	return err
}

// transformed is a result, and the job that would make it again.
type transformed struct {
	table.Result
	job table.Job
}

func runOn(ctx context.Context, job table.Job, files []storage.File) (transformed, error) {
	var shapes []table.Shape
	for _, file := range files {
		shape := shapeOf(file.FileInfo)
		input := table.Input{Name: file.Name, Data: file.Data, Hidden: shape.Hidden}
		if file.Kind == storage.TableResult {
			input.Shape = &shape.Shape
		}
		job.Inputs, shapes = append(job.Inputs, input), append(shapes, shape.Shape)
	}
	result, err := table.Run(ctx, job)
	job.Expect = shapes
	return transformed{result, job}, err
}

// showFailure tells the person what the model may not be told. A later success takes it back.
func (s *Session) showFailure(ctx context.Context, failure *table.Error) error {
	if failure.ForPerson == failure.ForModel {
		return nil
	}
	return s.Store.Write(ctx, func(tx *storage.Tx) error {
		if err := tx.DropReceipt(s.run.ID, failureSubject); err != nil {
			return err
		}
		return tx.Receipt(s.actor, storage.Card{Subject: failureSubject, Face: core.Face{Remarks: []string{failure.ForPerson}}})
	})
}

// keepResult stores a result and its chart, saves the transform if it is given a name, and shows the person a preview.
func (s *Session) keepResult(tx *storage.Tx, done transformed, saveAs string) (out transformOutput, err error) {
	file := storage.NewFile(s.actor, storage.TableResult, done.File.Name, done.File.MIME, done.File.Data)
	file.Markdown = done.Markdown
	if file.Shape, err = json.Marshal(storedShape{done.Shape, done.Hidden}); err != nil {
		return out, err
	}
	if err := s.addMade(tx, &file); err != nil {
		return out, err
	}
	out = transformOutput{ID: file.ID, Shape: done.Shape.Text()}
	if len(done.Chart) > 0 {
		chart := storage.NewFile(s.actor, storage.Chart, "chart.png", "image/png", done.Chart)
		if err := s.addMade(tx, &chart); err != nil {
			return out, err
		}
		out.Chart = chart.ID
	}
	face := core.Face{
		Title: "Result " + file.ID + ": " + words.Count(done.Shape.Rows(), "row"), Table: done.Preview, Remarks: done.Notes, Quote: done.job.SQL,
		Status: "The model has not seen these cells.", Buttons: []core.Button{{Verb: core.Share}},
	}
	if name := words.Line(saveAs, maxTransformName); name != "" {
		job, err := json.Marshal(done.job)
		if err != nil {
			return out, err
		}
		if err := tx.SaveTransform(s.actor, storage.Transform{Name: name, Job: job}); err != nil {
			return out, err
		}
		face.Lines = []string{"Saved. To run it on a new file, attach that to the message: !transform " + name}
	}
	if err := tx.DropReceipt(s.run.ID, failureSubject); err != nil {
		return out, err
	}
	return out, tx.Receipt(s.actor, storage.Card{Subject: ResultSubject + file.ID, Face: face})
}
