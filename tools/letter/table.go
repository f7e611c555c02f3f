package letter

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTables    = 50
	maxCells     = 2_000_000 // in all tables, counting what merged cells cover
	maxValueSize = 80        // a longer cell is prose
)

var (
	tableTag = regexp.MustCompile(`(?i)<table`)
	// spreadsheetMark finds what Excel, Word and Google Sheets put on a table that is copied from them.
	spreadsheetMark = regexp.MustCompile(`(?i)data-sheets|MsoTableGrid|^class=xl\d+|^border=[1-9]`)
)

func placeholder(name string) string { return "[table: " + name + "]" }

// mayHoldData reports whether HTML has a table of data, or cannot be shown to have none.
func mayHoldData(source string) bool {
	if !tableTag.MatchString(source) {
		return false
	}
	root, err := parseHTML(source)
	return err != nil || dom.ContainsNode(root, func(n *html.Node) bool { return n.DataAtom == atom.Table && holdsData(n) })
}

// holdsData tells data from the tables that lay out newsletters and signatures. In doubt it says data, since a
// table's cells must not reach the model as text.
func holdsData(table *html.Node) bool {
	rows := rowsOf(table)
	marked := isMarked(table) || slices.ContainsFunc(slices.Concat(rows...), isMarked)
	if !marked && (attr(table, "role") == "presentation" || hasInnerTable(table)) || laysOutHeader(rows) {
		return false
	}
	filled, wideRows, prose := 0, 0, false
	for _, row := range rows {
		before := filled
		for _, cell := range row {
			if text := textOf(cell); text != "" {
				filled++
				prose = prose || len(text) > maxValueSize
			}
		}
		if filled-before > 1 {
			wideRows++
		}
	}
	return wideRows > 1 || marked && filled > 1 || !prose && filled > 2
}

// laysOutHeader finds the header of a forwarded mail, which Thunderbird and Notes set as a table.
func laysOutHeader(rows [][]*html.Node) bool {
	const maxFields = 8
	from := false
	for _, row := range rows {
		if len(rows) > maxFields || len(row) != 2 || !fieldLine.MatchString(textOf(row[0])) {
			return false
		}
		from = from || fromField.MatchString(textOf(row[0])) && hasAddress.MatchString(textOf(row[1]))
	}
	return from
}

// isMarked reports whether a table or cell says that it is data. Newsletters use th for columns, but declare their role.
func isMarked(n *html.Node) bool {
	if n.DataAtom == atom.Th && attr(n.Parent.Parent.Parent, "role") != "presentation" && !hasInnerTable(n) {
		return true
	}
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return spreadsheetMark.MatchString(a.Key + "=" + a.Val) })
}

func hasInnerTable(n *html.Node) bool {
	return dom.ContainsNode(n, func(inner *html.Node) bool { return inner.DataAtom == atom.Table })
}

// rowsOf returns a table's own cells. The parser has put every row in a section.
func rowsOf(table *html.Node) (rows [][]*html.Node) {
	for section := range table.ChildNodes() {
		for row := range section.ChildNodes() {
			if row.DataAtom == atom.Tr {
				rows = append(rows, slices.DeleteFunc(slices.Collect(row.ChildNodes()), func(n *html.Node) bool {
					return n.DataAtom != atom.Td && n.DataAtom != atom.Th
				}))
			}
		}
	}
	return rows
}

// attachTable adds a table as CSV, and returns what stands for it in the text.
func (b *body) attachTable(table *html.Node) string {
	records, ok := b.grid(rowsOf(table))
	var data bytes.Buffer
	if !ok || len(b.tables) == maxTables || csv.NewWriter(&data).WriteAll(records) != nil {
		b.damaged = true
		return ""
	}
	name := fmt.Sprintf("table-%d.csv", len(b.tables)+1)
	b.tables = append(b.tables, len(b.attachments))
	b.attachments = append(b.attachments, Attachment{Name: name, MIME: "text/csv", Data: data.Bytes()})
	return placeholder(name)
}

// grid lays cells out as a spreadsheet saves them: a merged cell has its value first, and leaves the rest empty.
func (b *body) grid(rows [][]*html.Node) (records [][]string, ok bool) {
	var freeFrom []int // for each column, the first row that no cell above reaches
	for y, row := range rows {
		var record []string
		for _, cell := range row {
			for len(record) < len(freeFrom) && freeFrom[len(record)] > y {
				record = append(record, "")
			}
			value, height := textOf(cell), span(cell, "rowspan")
			for range span(cell, "colspan") {
				if len(record) == len(freeFrom) {
					freeFrom = append(freeFrom, 0)
				}
				freeFrom[len(record)] = y + height
				record, value = append(record, value), ""
			}
			if b.cells+len(freeFrom)*len(rows) > maxCells {
				return nil, false
			}
		}
		records = append(records, record)
	}
	b.cells += len(freeFrom) * len(rows)
	for y, record := range records {
		records[y] = append(record, make([]string, len(freeFrom)-len(record))...)
	}
	return records, true
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attr(cell, name)) // a missing span is 1
	return min(max(n, 1), maxCells)
}
