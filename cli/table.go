package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chief/tools/table"
	"chief/words"
)

type tableCommand struct {
	SQL       string   `arg:"" name:"sql" help:"One SQLite SELECT."`
	Files     []string `arg:"" name:"file" help:"CSV, TSV, XLSX or JSON files, which become source, source2 and so on."`
	Output    string   `short:"o" placeholder:"OUT.csv|.xlsx" help:"Write a file instead of printing CSV."`
	KeepTags  bool     `help:"Keep number formats, widths and comments in an XLSX result."`
	Pivot     string   `placeholder:"COLUMNS,VALUES" help:"Spread the values of one result column out into columns."`
	Chart     string   `placeholder:"OUT.png" help:"Also draw a chart."`
	ChartKind string   `placeholder:"bar|line|pie" help:"The kind of chart. Default: bar."`
	DateOrder string   `placeholder:"dmy|mdy" help:"For dates that could be read either way."`
	Decimal   string   `placeholder:"point|comma" help:"For numbers that could be read either way."`
	Header    string   `placeholder:"yes|no" help:"Whether the first row names the columns. Default: judged from the rows."`
	AllRows   bool     `help:"Keep the rows that look like totals, remarks or a second table."`
}

func (t tableCommand) Run(c console) error {
	job, err := t.job()
	if err != nil {
		return err
	}
	job.Progress = progressPrinter(c, time.Now)
	result, err := table.Run(context.Background(), job)
	if fault, ok := errors.AsType[*table.Error](err); ok {
		return errors.New(fault.ForPerson + askedFlags[fault.Ask])
	} else if err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(c.err, note)
	}
	if result.Chart != nil {
		if err := os.WriteFile(t.Chart, result.Chart, 0o666); err != nil {
			return err
		}
	}
	if t.Output != "" {
		return os.WriteFile(t.Output, result.File.Data, 0o666)
	}
	_, err = c.out.Write(bytes.TrimPrefix(result.File.Data, []byte("\ufeff")))
	return err
}

var askedFlags = map[string]string{
	"date_order": " Give --date-order dmy or --date-order mdy.",
	"decimal":    " Give --decimal point or --decimal comma.",
}

func (t tableCommand) job() (table.Job, error) {
	job := table.Job{
		SQL: t.SQL, KeepTags: t.KeepTags,
		Format:      strings.ToLower(strings.TrimPrefix(filepath.Ext(cmp.Or(t.Output, ".csv")), ".")),
		ReadOptions: table.ReadOptions{DateOrder: t.DateOrder, Decimal: t.Decimal, Header: t.Header, AllRows: t.AllRows},
	}
	if job.Format != "csv" && job.Format != "xlsx" {
		return job, errors.New("-o needs a name that ends in .csv or .xlsx")
	}
	if t.KeepTags && job.Format != "xlsx" {
		return job, errors.New("--keep-tags needs -o with a name that ends in .xlsx")
	}
	if t.Pivot != "" {
		columns, values, ok := strings.Cut(t.Pivot, ",")
		if !ok {
			return job, errors.New("--pivot needs two of the query's columns, such as month,total")
		}
		job.Pivot = &table.Pivot{Columns: columns, Values: values}
	}
	if t.Chart != "" {
		job.Chart = &table.Chart{Kind: t.ChartKind}
	}
	for _, path := range t.Files {
		if sameFile(path, t.Output) || sameFile(path, t.Chart) {
			return job, fmt.Errorf("the result would overwrite %s; give it another name", path)
		}
		job.Inputs = append(job.Inputs, table.Input{Name: filepath.Base(path), Path: path})
	}
	return job, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// progressPrinter prints a line a second, and so nothing for quick work.
func progressPrinter(c console, now func() time.Time) func(table.Progress) {
	last := now()
	return func(p table.Progress) {
		if now().Sub(last) < time.Second {
			return
		}
		if last = now(); p.Rows == 0 {
			fmt.Fprintf(c.err, "%s…\n", words.Capital(p.Stage))
		} else {
			fmt.Fprintf(c.err, "%s: %s…\n", words.Capital(p.Stage), words.Count(p.Rows, "row"))
		}
	}
}
