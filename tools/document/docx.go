package document

import (
	"archive/zip"
	"bytes"
	"embed"
	"encoding/xml"
	"fmt"
	"strings"
	"text/template"

	"github.com/yuin/goldmark/ast"
)

//go:embed docx/*.xml
var docxTemplates embed.FS

// docxParts pairs each part of the archive with the template that writes it.
var docxParts = [][2]string{
	{"[Content_Types].xml", "types.xml"},
	{"_rels/.rels", "package.xml"},
	{"docProps/core.xml", "core.xml"},
	{"word/document.xml", "document.xml"},
	{"word/_rels/document.xml.rels", "relationships.xml"},
	{"word/styles.xml", "styles.xml"},
	{"word/numbering.xml", "numbering.xml"},
	{"word/settings.xml", "settings.xml"},
	{"word/footer.xml", "footer.xml"},
}

// docx collects what the templates show.
type docx struct {
	Title  string
	Body   strings.Builder
	Links  []string
	Images []Image
	Lists  []docxList

	paper    paper
	measure  ruler
	listIDs  map[*ast.List]int
	drawings int
}

// docxList is a list with a numbering of its own, so that it never counts on from another.
type docxList struct {
	ID, Level, Start int
	Ordered          bool
}

func writeDOCX(title string, blocks []block, typeface *typeface) ([]byte, error) {
	d := &docx{Title: title, paper: paperFor(blocks, typeface.estimate), measure: typeface.estimate, listIDs: map[*ast.List]int{}}
	for _, b := range blocks {
		d.block(b)
	}
	d.section()
	return d.archive()
}

func (d *docx) archive() ([]byte, error) {
	templates, err := template.New("").Funcs(template.FuncMap{
		"xml":    escapeXML,
		"bullet": bulletAt,
		"next":   func(n int) int { return n + 1 },
		"indent": func(level int) int { return twips(indentAt(level + 1)) },
		"size":   func(level int) int { return int(2 * headingSizes[level]) },
	}).ParseFS(docxTemplates, "docx/*.xml")
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range docxParts {
		w, err := archive.Create(part[0])
		if err != nil {
			return nil, err
		}
		fmt.Fprint(w, xml.Header)
		if err := templates.ExecuteTemplate(w, part[1], d); err != nil {
			return nil, err
		}
	}
	for i, image := range d.Images {
		w, err := archive.Create(fmt.Sprintf("word/media/image%d.png", i))
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(image.PNG); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return file.Bytes(), err
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // Only the writer could fail, and a Builder does not.
	return escaped.String()
}

// twips converts points to Word's unit of length.
func twips(points float64) int { return int(points*20 + 0.5) }
