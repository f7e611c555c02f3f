// Package plot draws bar, line and pie charts as PNG.
package plot

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"github.com/go-analyze/charts"

	"chief/words"
)

const (
	width, height = 1200, 700
	labelRunes    = 32
	rowRunes      = 80 // as many as fit side by side under the bars
	font          = "dejavu"
)

// Data is what a chart shows. Each series has a value for each label.
type Data struct {
	Title  string
	Labels []string
	Series []Series
}

// Series is a named run of values, with NaN for a gap.
type Series struct {
	Name   string
	Values []float64
}

var (
	padding = charts.NewBoxEqual(30)
	small   = charts.NewFontStyleWithSize(13)
	theme   = charts.GetTheme(charts.ThemeLight).WithSeriesColors([]charts.Color{
		charts.ColorFromHex("#3b6fc4"), charts.ColorFromHex("#f08c2e"), charts.ColorFromHex("#3fa35b"), charts.ColorFromHex("#d64b4b"),
		charts.ColorFromHex("#8a63c9"), charts.ColorFromHex("#2bb3c0"), charts.ColorFromHex("#d9b526"), charts.ColorFromHex("#dd72b0"),
		charts.ColorFromHex("#8c6248"), charts.ColorFromHex("#7d848c"), charts.ColorFromHex("#1d3563"), charts.ColorFromHex("#a6cc5c"),
	})
)

// Line joins each series' points.
func (d Data) Line() ([]byte, error) {
	option := charts.NewLineChartOptionWithData(d.values())
	option.Theme, option.Padding, option.Title, option.Legend = theme, padding, d.title(), d.legend()
	option.XAxis = charts.XAxisOption{Labels: d.labels(), LabelFontStyle: small}
	if fitting := rowRunes / (d.longestLabel() + 1); fitting < len(d.Labels) {
		option.XAxis.LabelCount = max(2, fitting*3/4) // The outer two are set inwards, and need the room.
	}
	option.YAxis, option.LineStrokeWidth = []charts.YAxisOption{d.scale(false).axis()}, 3
	return draw(height, func(p *charts.Painter) error { return p.LineChart(option) })
}

// Pie shows the first series as shares of its sum.
func (d Data) Pie() ([]byte, error) {
	var option charts.PieChartOption
	for i, label := range d.labels() {
		if value := d.Series[0].Values[i]; value > 0 {
			option.SeriesList = append(option.SeriesList, charts.PieSeries{Name: label, Value: value, Label: charts.SeriesLabel{FontStyle: small}})
		}
	}
	option.Theme, option.Padding, option.Title, option.Legend.Show = theme, padding, d.title(), new(false)
	return draw(height, func(p *charts.Painter) error { return p.PieChart(option) })
}

// Bar draws bars from zero: upright if their labels fit side by side, else lying down.
func (d Data) Bar() ([]byte, error) {
	labels, values := d.labels(), d.values()
	lying, tall := (d.longestLabel()+1)*len(labels) > rowRunes, height
	if lying {
		tall = max(height, 200+len(labels)*max(28, 12*len(values)))
		slices.Reverse(labels) // The library starts at the bottom.
		for _, series := range values {
			slices.Reverse(series)
		}
	}
	option := charts.NewBarChartOptionWithData(values)
	option.Theme, option.Padding, option.Title, option.Legend, option.Horizontal = theme, padding, d.title(), d.legend(), lying
	option.CategoryAxis = charts.CategoryAxisOption{Labels: labels, LabelFontStyle: small, LabelCount: len(labels)}
	option.BarSize = 0.7
	option.ValueAxis = []charts.ValueAxisOption{d.scale(true).axis()}
	return draw(tall, func(p *charts.Painter) error { return p.BarChart(option) })
}

func draw(height int, paint func(*charts.Painter) error) ([]byte, error) {
	if err := errors.Join(charts.InstallFont(font, dejavusans.TTF), charts.SetDefaultFont(font)); err != nil {
		return nil, err
	}
	p := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputPNG, Width: width, Height: height})
	if err := paint(p); err != nil {
		return nil, fmt.Errorf("draw chart: %w", err)
	}
	return p.Bytes()
}

func (d Data) title() charts.TitleOption {
	return charts.TitleOption{Text: words.Line(d.Title, 70), FontStyle: charts.NewFontStyleWithSize(18)}
}

func (d Data) legend() charts.LegendOption {
	legend := charts.LegendOption{Show: new(len(d.Series) > 1), FontStyle: small, Offset: charts.OffsetStr{Top: charts.PositionBottom}}
	for _, s := range d.Series {
		legend.SeriesNames = append(legend.SeriesNames, words.Line(s.Name, labelRunes))
	}
	return legend
}

func (d Data) labels() []string {
	labels := make([]string, len(d.Labels))
	for i, label := range d.Labels {
		labels[i] = words.Line(label, labelRunes)
	}
	return labels
}

func (d Data) longestLabel() (runes int) {
	for _, label := range d.labels() {
		runes = max(runes, utf8.RuneCountInString(label))
	}
	return runes
}

func (d Data) values() [][]float64 {
	values := make([][]float64, len(d.Series))
	for i, s := range d.Series {
		for _, n := range s.Values {
			if math.IsNaN(n) {
				n = charts.GetNullValue()
			}
			values[i] = append(values[i], n)
		}
	}
	return values
}

// scale is an axis that runs between round numbers in round steps.
type scale struct{ low, high, step float64 }

func (d Data) scale(fromZero bool) scale {
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range d.Series {
		for _, n := range s.Values {
			if !math.IsNaN(n) {
				low, high = min(low, n), max(high, n)
			}
		}
	}
	if fromZero || high-low <= 1e-9*math.Abs(high) {
		low, high = min(low, 0), max(high, 0)
	}
	if low == high {
		high++
	}
	step := math.Pow10(int(math.Floor(math.Log10((high - low) / 6))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= 8 {
			step *= factor
			break
		}
	}
	return scale{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
}

func (s scale) axis() charts.ValueAxisOption {
	return charts.ValueAxisOption{
		Min: &s.low, Max: &s.high, LabelCount: int(math.Round((s.high-s.low)/s.step)) + 1,
		LabelFontStyle: small, ValueFormatter: s.format,
	}
}

func (s scale) format(n float64) string {
	if n < -s.step/2 {
		return "−" + s.format(-n)
	}
	if n = math.Abs(n); s.step >= 1 && n < 1e15 {
		return words.Number(int(math.Round(n)))
	}
	return strconv.FormatFloat(math.Round(n/s.step)*s.step, 'g', 6, 64)
}
