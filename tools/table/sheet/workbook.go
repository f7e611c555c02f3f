package sheet

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"
)

const (
	maxUnpacked = 150 << 20
	maxCells    = 10_000_000 // counting the blanks between cells
)

var errDamaged = refuse("the workbook is damaged; open it and save it again")

// workbook reads an XLSX file part by part. The streaming reader of excelize tells neither a cell's
// type nor its format, and its other reader needs many times the memory.
type workbook struct {
	files    fs.FS
	strings  []string
	formats  []Format
	date1904 bool
	cells    int
}

type workbookXML struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

// readWorkbook returns the visible sheets, then the hidden ones.
func readWorkbook(data []byte) ([]*grid, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	var unpacked uint64 // archive/zip fails a part that outgrows its stated size.
	for _, file := range archive.File {
		if unpacked += min(file.UncompressedSize64, maxUnpacked+1); unpacked > maxUnpacked {
			return nil, refuse("the workbook unpacks to more than %d MB; save the sheet that you need as CSV", maxUnpacked>>20)
		}
	}
	grids, err := (&workbook{files: archive}).read()
	if _, explained := errors.AsType[*Error](err); err != nil && !explained {
		return nil, errDamaged
	}
	return grids, err
}

func (w *workbook) read() ([]*grid, error) {
	var book workbookXML
	if _, err := fs.Stat(w.files, "META-INF/manifest.xml"); err == nil {
		return nil, refuse("it is an OpenDocument file; save it as XLSX or CSV")
	}
	main := w.links("").ofType["officeDocument"]
	if !strings.HasSuffix(main, ".xml") || w.decode(main, &book) != nil || len(book.Sheets) == 0 {
		return nil, errFormat
	}
	links := w.links(main)
	w.date1904 = book.Properties.Date1904
	if err := errors.Join(w.readStrings(links.ofType["sharedStrings"]), w.readFormats(links.ofType["styles"])); err != nil {
		return nil, err
	}
	var visible, hidden []*grid
	for _, sheet := range book.Sheets {
		g, err := w.readSheet(sheet.Name, links.withID[sheet.Link])
		if err != nil {
			return nil, err
		}
		if cmp.Or(sheet.State, "visible") == "visible" {
			visible = append(visible, g)
		} else {
			hidden = append(hidden, g)
		}
	}
	return append(visible, hidden...), nil
}

// decode reads a part into a struct. A part with no name is one that the workbook does without.
func (w *workbook) decode(part string, into any) error {
	if part == "" {
		return nil
	}
	file, err := w.files.Open(part)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return xml.NewDecoder(file).Decode(into)
}

// links has the full names of the parts that a part refers to, by id and by type.
type links struct{ withID, ofType map[string]string }

func (w *workbook) links(part string) links {
	var found struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	_ = w.decode(dir+"_rels/"+name+".rels", &found) // Most parts have none.
	all := links{map[string]string{}, map[string]string{}}
	for _, l := range slices.Backward(found.Links) { // The first of a type counts.
		target, absolute := strings.CutPrefix(l.Target, "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		all.withID[l.ID], all.ofType[path.Base(l.Type)] = target, target
	}
	return all
}

// richText is text, whole or in runs. Phonetic guides are left out.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (r richText) String() string { return cellText(r.Text + strings.Join(r.Runs, "")) }

var escapedRune = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func cellText(text string) string {
	if strings.Contains(text, "_x") {
		text = escapedRune.ReplaceAllStringFunc(text, func(escape string) string {
			r, _ := strconv.ParseUint(escape[2:6], 16, 16)
			return strings.Trim(string(rune(r)), "\x00\r")
		})
	}
	return norm.NFC.String(trim(text))
}

func (w *workbook) readStrings(part string) error {
	var table struct {
		Items []richText `xml:"si"`
	}
	err := w.decode(part, &table)
	for _, item := range table.Items {
		w.strings = append(w.strings, item.String())
	}
	return err
}

func (w *workbook) readFormats(part string) error {
	var styles struct {
		Codes []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	codes := map[int]string{}
	for _, code := range styles.Codes {
		codes[code.ID] = code.Code
	}
	for _, style := range styles.Cells {
		format := Format{ID: style.ID}
		if code, ok := codes[style.ID]; ok {
			format = Format{Code: code}
		}
		if strings.EqualFold(format.Code, "General") {
			format = Format{}
		}
		w.formats = append(w.formats, format)
	}
	return err
}

func (w *workbook) readComments(part string) (map[place]Comment, error) {
	var list struct {
		Authors  []string `xml:"authors>author"`
		Comments []struct {
			Ref    string   `xml:"ref,attr"`
			Author uint     `xml:"authorId,attr"`
			Text   richText `xml:"text"`
		} `xml:"commentList>comment"`
	}
	err := w.decode(part, &list)
	comments := map[place]Comment{}
	for _, c := range list.Comments {
		comment := Comment{Text: c.Text.String()}
		if c.Author < uint(len(list.Authors)) {
			comment.Author = list.Authors[c.Author]
		}
		if column, line, err := excelize.CellNameToCoordinates(c.Ref); err == nil {
			comments[place{line, column - 1}] = comment
		}
	}
	return comments, err
}

func (w *workbook) readSheet(name, part string) (*grid, error) {
	file, err := w.files.Open(part)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	s := worksheet{book: w, widths: map[int]float64{}, shows: showings(w.formats)}
	for tokens := xml.NewDecoder(file); err == nil; {
		var token xml.Token
		if token, err = tokens.RawToken(); err == nil {
			err = s.take(token)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if s.depth != 0 {
		return nil, errDamaged
	}
	g := s.grid(name)
	g.comments, err = w.readComments(w.links(part).ofType["comments"])
	return g, err
}
