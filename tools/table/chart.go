package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"chief/tools/table/plot"
	"chief/words"
)

const (
	maxLinePoints = 2000
	maxBars       = 150
	maxSlices     = 12
	maxSeries     = 12
)

// draw charts a result of total rows, which must all be among those given.
func (w *work) draw(columns []*column, rows [][]any, total int) ([]byte, error) {
	x, y, err := w.Chart.axes(columns)
	if err != nil {
		return nil, err
	}
	if len(y) == 0 {
		if foundNothing(rows) {
			return nil, nil
		}
		return nil, plain("A chart needs a column of numbers.")
	}
	kind := cmp.Or(w.Chart.Kind, "bar")
	most := map[string]int{"bar": maxBars / len(y), "line": maxLinePoints, "pie": maxSlices}[kind]
	if total > most || len(y) > maxSeries {
		return nil, plain(fmt.Sprintf("This %s chart can show %s and %d series at most. Group the rows, or keep the largest.",
			kind, words.Count(most, "row"), maxSeries))
	}
	data := plotData(columns, rows, x, y)
	data.Title = cmp.Or(w.Chart.Title, data.Title)
	switch kind {
	case "line":
		return data.Line()
	case "pie":
		values := data.Series[0].Values
		if len(y) > 1 || slices.ContainsFunc(values, func(n float64) bool { return n < 0 }) || !slices.ContainsFunc(values, func(n float64) bool { return n > 0 }) {
			return nil, plain("A pie chart needs one column of positive numbers. Use a bar chart.")
		}
		return data.Pie()
	}
	return data.Bar()
}

// axes picks the columns that label the points, and those that hold their values.
func (c *Chart) axes(columns []*column) (x, y []int, err error) {
	for _, name := range c.Y {
		if _, err := findColumn(columns, name, "chart"); err != nil {
			return nil, nil, err
		}
	}
	named := func(col *column) bool { // A pivot's columns all bear the name of its values.
		return slices.ContainsFunc(c.Y, func(name string) bool { return strings.EqualFold(col.sqlName, strings.Trim(name, `" `)) })
	}
	label := 0
	if c.X != "" {
		if label, err = findColumn(columns, c.X, "chart"); err != nil {
			return nil, nil, err
		}
	}
	for i, col := range columns {
		isValue := named(col) || c.Y == nil && (i != label || len(columns) == 1)
		switch {
		case isValue && col.typ.IsNumeric():
			y = append(y, i)
		case i == label || c.X == "" && !col.typ.IsNumeric() && !col.hidden:
			x = append(x, i)
		}
	}
	return x, y, nil
}

func plotData(columns []*column, rows [][]any, x, y []int) plot.Data {
	var data plot.Data
	for _, row := range rows {
		var parts []string
		for _, i := range x {
			parts = append(parts, cmp.Or(columns[i].brief(row[i]), "(blank)"))
		}
		data.Labels = append(data.Labels, strings.Join(parts, " / "))
	}
	for _, i := range y {
		series := plot.Series{Name: columns[i].label}
		for _, row := range rows {
			n, ok := asFloat(row[i])
			if !ok {
				n = math.NaN()
			}
			series.Values = append(series.Values, n)
		}
		data.Series = append(data.Series, series)
	}
	if len(y) == 1 && len(x) > 0 {
		data.Title = words.Capital(columns[y[0]].label + " by " + columns[x[0]].label)
	}
	return data
}
