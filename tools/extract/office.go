package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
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
	errOfficeDamaged = errors.New("the file is damaged or is not the Office document that its name says")
	errOfficeLocked  = errors.New("the file is encrypted, or in Office's old format: a DOCX or PPTX copy without a password is needed")
	errUnpacksHuge   = errors.New("the document unpacks to more than can be read: it has to be split")
)

// compoundFile starts both an old .doc or .ppt and a newer file with a password.
const compoundFile = "\xD0\xCF\x11\xE0"

// readOffice opens the archive of a DOCX or PPTX file, and has write read it from its main part on.
func readOffice(ctx context.Context, data []byte, write func(w *officeWriter, main string)) (Content, error) {
	if bytes.HasPrefix(data, []byte(compoundFile)) {
		return Content{}, errOfficeLocked
	}
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Content{}, errOfficeDamaged
	}
	return within(ctx, officeNeed(files), errOfficeDamaged, func(context.Context) (Content, error) {
		w := &officeWriter{archive: archive{files: files}, unread: omissions{}}
		write(w, w.relations("").first("officeDocument"))
		if w.text.Len() > MaxTextBytes {
			return Content{}, errTooMuchText
		}
		return Content{Text: strings.TrimSpace(w.text.String()), Remarks: w.unread.remarks()}, w.err
	})
}

// officeNeed estimates the memory for a document's XML as a tree. No part unpacks to more than the archive says.
func officeNeed(files *zip.Reader) int {
	const perByte = 16
	unpacked := 0
	for _, file := range files.File {
		if !strings.Contains(file.Name, "/media/") {
			unpacked += int(min(file.UncompressedSize64, maxUnpackedBytes)) //nolint:gosec // It is capped.
		}
	}
	return perByte * min(unpacked, maxUnpackedBytes)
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
		a.err = errOfficeDamaged
	}
	return &root
}

// required returns the root of a part that the file cannot be without, which must have the given name.
func (a *archive) required(part, name string) *element {
	root := a.part(part)
	if root == nil || root.XMLName.Local != name {
		a.err = cmp.Or(a.err, errOfficeDamaged)
	}
	return root
}

// relations are what a part refers to.
type relations struct {
	targets map[string]string   // by id: a part's name, or a web address
	kinds   map[string][]string // the same by kind
}

func (a *archive) relations(part string) relations {
	dir, name := path.Split(part)
	r := relations{map[string]string{}, map[string][]string{}}
	for _, relation := range a.part(dir + "_rels/" + name + ".rels").children() {
		kind := path.Base(relation.attr("Type"))
		target, absolute := strings.CutPrefix(relation.attr("Target"), "/")
		if kind == "hyperlink" {
			target = resolve(&url.URL{}, relation.attr("Target"))
		} else if !absolute {
			target = path.Join(dir, target)
		}
		r.targets[relation.attr("Id")], r.kinds[kind] = target, append(r.kinds[kind], target)
	}
	return r
}

// first returns the name of the part of a kind, or "".
func (r relations) first(kind string) string { return cmp.Or(r.kinds[kind]...) }

// of returns what an element refers to. Its r:id may stand beside an id of its own, which has no namespace.
func (r relations) of(e *element) string {
	if e == nil {
		return ""
	}
	for _, attr := range e.Attrs {
		if attr.Name.Local == "id" && attr.Name.Space != "" {
			return r.targets[attr.Value]
		}
	}
	return ""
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
