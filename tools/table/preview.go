package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"chief/words"
)

const (
	previewRows     = 10
	markdownRows    = 100
	markdownColumns = 20
	markdownBytes   = 20_000
	shownRunes      = 200
)

func preview(columns []*column, header []string, rows [][]any) [][]string {
	shown := [][]string{header}
	for _, row := range rows[:min(len(rows), previewRows)] {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = words.Cut(columns[i].brief(value), shownRunes)
		}
		shown = append(shown, cells)
	}
	return shown
}

// brief writes a value for reading. A number with more digits than anyone types is what a division, or the error of
// binary fractions, has left. It keeps four decimals, or four digits if it is small, and the file has the rest.
func (c *column) brief(value any) string {
	const kept, mostDecimals = 4, 12
	typedDigits := 13
	if c.origin != nil { // The query has only copied it, so just a workbook's formula can have left it longer than a cell takes.
		typedDigits = 15
	}
	n, isFloat := value.(float64)
	if digits, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(n), 'e', -1, 64), "e"); !isFloat || len(digits)-len(".") <= typedDigits {
		return show(value)
	}
	decimals := min(max(kept, kept-1-int(math.Floor(math.Log10(math.Abs(n))))), mostDecimals)
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'f', decimals, 64), 64)
	return show(n)
}

// markdownText keeps a cell from becoming a link, an image, a tag or a placeholder.
var markdownText = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "~", `\~`,
	"[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "&", `\&`, "{", `\{`,
)

func markdown(columns []*column, rows [][]any, total int) string {
	width := min(len(columns), markdownColumns)
	var text strings.Builder
	line := func(cell func(i int) string) {
		for i := range width {
			text.WriteString("| " + markdownText.Replace(words.Line(cell(i), shownRunes)) + " ")
		}
		text.WriteString("|\n")
	}
	line(func(i int) string { return columns[i].label })
	line(func(i int) string {
		if columns[i].typ.IsNumeric() {
			return "--:"
		}
		return "---"
	})
	height := 0
	for ; height < min(len(rows), markdownRows) && text.Len() < markdownBytes; height++ {
		line(func(i int) string { return columns[i].brief(rows[height][i]) })
	}
	var cuts []string
	if height < total {
		cuts = append(cuts, fmt.Sprintf("%d of %s", height, words.Count(total, "row")))
	}
	if width < len(columns) {
		cuts = append(cuts, fmt.Sprintf("%d of %s", width, words.Count(len(columns), "column")))
	}
	if cuts != nil {
		text.WriteString("\nThis shows the first " + strings.Join(cuts, " and ") + ".")
	}
	return strings.TrimSpace(text.String())
}
