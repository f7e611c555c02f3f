package sheet

import (
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readHTML reads the page that many programs save under the name of a workbook. Each table in it is a sheet.
func readHTML(page string) ([]*grid, error) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return nil, errFormat
	}
	var grids []*grid
	book := &workbook{}
	for node := range root.Descendants() {
		if node.DataAtom != atom.Table || dom.ContainsNode(node, func(inner *html.Node) bool { return inner.DataAtom == atom.Table }) { // The outer one only lays the page out.
			continue
		}
		if len(grids) == maxTables {
			return nil, errTooMany
		}
		s := worksheet{book: book}
		if err := s.takeTable(node); err != nil {
			return nil, err
		}
		grids = append(grids, s.grid("Table "+strconv.Itoa(len(grids)+1)))
	}
	if grids == nil {
		return nil, refuse("it is a web page with no table in it; open it in Excel and save it as XLSX")
	}
	return grids, nil
}

// takeTable places the cells as a browser does. One that spans rows is a merged cell.
func (s *worksheet) takeTable(table *html.Node) error {
	var merges []merge
	var takenUntil [maxColumns + 1]int // for each column, the last line that a cell above reaches
	for node := range table.Descendants() {
		if node.DataAtom == atom.Tr {
			s.line, s.column = s.line+1, 1
		}
		if node.DataAtom != atom.Td && node.DataAtom != atom.Th {
			continue
		}
		for s.column <= maxColumns && takenUntil[s.column] >= s.line {
			s.column++
		}
		if err := s.put(htmlCell(node)); err != nil {
			return err
		}
		bottom := s.line + span(node, "rowspan") - 1
		if bottom > s.line {
			merges = append(merges, merge{s.column, s.line, bottom})
		}
		for end := min(s.column+span(node, "colspan"), maxColumns+1); s.column < end; s.column++ {
			takenUntil[s.column] = bottom
		}
	}
	for _, m := range merges {
		if err := s.fillDown(m); err != nil {
			return err
		}
	}
	return nil
}

func htmlCell(cell *html.Node) Cell {
	var text strings.Builder
	for node := range cell.Descendants() {
		if node.Type == html.TextNode && node.Parent.DataAtom != atom.Script && node.Parent.DataAtom != atom.Style {
			text.WriteString(node.Data)
		} else if node.DataAtom == atom.Br || node.DataAtom == atom.P || node.DataAtom == atom.Div || node.DataAtom == atom.Sup { // A footnote's mark is no digit.
			text.WriteByte(' ')
		}
	}
	return Cell{Text: unguard(strings.Join(strings.Fields(text.String()), " "))}
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(dom.GetAttributeOr(cell, name, "")) // 0 if absent or malformed
	return max(1, min(n, maxCells))
}
