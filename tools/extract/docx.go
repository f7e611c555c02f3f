package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// A few kilobytes of archive can unpack to gigabytes. These bounds are for the parts that hold text, together.
const (
	maxUnpackedBytes = 40 << 20
	maxXMLItems      = 2_000_000 // tags and attributes
)

var (
	errDOCXDamaged = errors.New("the file is damaged or is not a DOCX document")
	errDOCXLocked  = errors.New("the file is encrypted, or in Word's old format: a DOCX copy without a password is needed")
	errUnpacksHuge = errors.New("the document unpacks to more than can be read: it has to be split")
)

// compoundFile starts both an old .doc and a DOCX with a password.
const compoundFile = "\xD0\xCF\x11\xE0"

func readDOCX(ctx context.Context, from source) (Content, error) {
	if bytes.HasPrefix(from.data, []byte(compoundFile)) {
		return Content{}, errDOCXLocked
	}
	return within(ctx, docxNeed(from.data), errDOCXDamaged, func(context.Context) (Content, error) {
		text, err := docxText(from.data)
		return Content{Text: text}, err
	})
}

// docxNeed estimates the memory for a document's XML as a tree. No part unpacks to more than the archive says.
func docxNeed(data []byte) int {
	const perByte = 16
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return 0
	}
	unpacked := 0
	for _, file := range files.File {
		if !strings.Contains(file.Name, "/media/") {
			unpacked += int(min(file.UncompressedSize64, maxUnpackedBytes)) //nolint:gosec // It is capped.
		}
	}
	return perByte * min(unpacked, maxUnpackedBytes)
}

func docxText(data []byte) (string, error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", errDOCXDamaged
	}
	a := archive{files: files}
	main := a.related("", "officeDocument")
	body := a.part(main).child("body")
	w := newDOCXWriter(a.part(a.related(main, "styles")), a.part(a.related(main, "numbering")))
	w.links = a.links(main)
	w.blocks(body)
	for _, kind := range []string{"footnotes", "endnotes"} {
		if name := a.related(main, kind); name != "" {
			w.links = a.links(name)
			w.notes(a.part(name))
		}
	}
	switch {
	case a.err != nil:
		return "", a.err
	case body == nil:
		return "", errDOCXDamaged
	case w.text.Len() > MaxTextBytes:
		return "", errTooMuchText
	}
	return strings.TrimSpace(w.text.String()), nil
}

// archive reads a document's parts. It keeps the first error.
type archive struct {
	files           *zip.Reader
	unpacked, items int
	err             error
}

// part returns a part's root element, or nil if there is no such part.
func (a *archive) part(name string) *element {
	file, err := a.files.Open(name)
	if err != nil || a.err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(file, maxUnpackedBytes+1))
	a.unpacked += len(data)
	a.items += bytes.Count(data, []byte("<")) + bytes.Count(data, []byte("="))
	var root element
	switch {
	case a.unpacked > maxUnpackedBytes || a.items > maxXMLItems:
		a.err = errUnpacksHuge
	case err != nil || xml.Unmarshal(data, &root) != nil:
		a.err = errDOCXDamaged
	}
	return &root
}

func (a *archive) relationships(part string) []*element {
	dir, name := path.Split(part)
	return a.part(dir + "_rels/" + name + ".rels").children()
}

// related returns the name of the part of a kind that another refers to, or "".
func (a *archive) related(part, kind string) string {
	for _, relation := range a.relationships(part) {
		if path.Base(relation.attr("Type")) != kind {
			continue
		}
		target, absolute := strings.CutPrefix(relation.attr("Target"), "/")
		if absolute {
			return target
		}
		return path.Join(path.Dir(part), target)
	}
	return ""
}

// links returns a part's web addresses by their ids.
func (a *archive) links(part string) map[string]string {
	links := map[string]string{}
	for _, relation := range a.relationships(part) {
		links[relation.attr("Id")] = resolve(&url.URL{}, relation.attr("Target"))
	}
	return links
}

// element is a node of XML, known by its local name. A nil element has no children and no attributes.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []*element `xml:",any"`
	Text     string     `xml:",chardata"`
}

func (e *element) children() []*element {
	if e == nil {
		return nil
	}
	return e.Children
}

func (e *element) child(name string) *element {
	for _, child := range e.children() {
		if child.XMLName.Local == name {
			return child
		}
	}
	return nil
}

func (e *element) attr(name string) string {
	if e == nil {
		return ""
	}
	for _, attr := range e.Attrs {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// value returns the val attribute of a child, which is how Word writes most properties.
func (e *element) value(child string) string { return e.child(child).attr("val") }

func (e *element) number(child string) int {
	n, _ := strconv.Atoi(e.value(child)) // 0 if absent or malformed
	return n
}

func (e *element) isOn(child string) bool {
	value := e.value(child)
	return e.child(child) != nil && value != "0" && value != "false" && value != "off"
}
