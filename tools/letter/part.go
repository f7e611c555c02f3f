package letter

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// part is one node of a mail's MIME tree.
type part struct {
	header  mail.Header
	encoded []byte
	cutOff  bool // the mail ends inside it
	related bool // it is a resource of an HTML body
}

func (p part) mediaType() string { return cmp.Or(keyword(p.header.Get("Content-Type")), "text/plain") }

func (p part) disposition() string { return keyword(p.header.Get("Content-Disposition")) }

var looseParam = regexp.MustCompile(`;\s*([\w-]+)(\*?)(?:0(\*?))?\s*=\s*(?:"([^"]*)"|([^;]*))`)

// param also reads what package mime refuses and mail programs write, such as an unquoted name with spaces, or a name
// in Latin-1. Without its name, a CSV file could pass for the text of the mail.
func (p part) param(field, name string) string {
	value := p.header.Get(field)
	if _, params, _ := mime.ParseMediaType(value); params[name] != "" {
		return params[name]
	}
	for _, match := range looseParam.FindAllStringSubmatch(value, -1) {
		if !strings.EqualFold(match[1], name) {
			continue
		}
		text := strings.TrimSpace(match[4] + match[5])
		if fields := strings.SplitN(text, "'", 3); match[2] != "" && len(fields) == 3 {
			if data, err := url.PathUnescape(fields[2]); err == nil {
				return decodeText([]byte(data), fields[0])
			}
		}
		return text
	}
	return ""
}

// fileName is empty for a part that has none, and never a path.
func (p part) fileName() string {
	const maxName, maxExt = 200, 20
	name := decodeHeader(cmp.Or(p.param("Content-Disposition", "filename"), p.param("Content-Type", "name")))
	name = strings.Trim(name[strings.LastIndexAny(name, `/\`)+1:], ". ")
	if len(name) > maxName {
		ext := clip(path.Ext(name), maxExt)
		return clip(name, maxName-len(ext)) + ext
	}
	return name
}

// data undoes the transfer encoding. With an error it returns what it could read.
func (p part) data() (data []byte, err error) {
	switch keyword(p.header.Get("Content-Transfer-Encoding")) {
	case "base64":
		packed := slices.DeleteFunc(bytes.Clone(p.encoded), func(c byte) bool { return c <= ' ' })
		data, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(packed, "="))
	case "quoted-printable":
		data, err = io.ReadAll(quotedprintable.NewReader(bytes.NewReader(p.encoded)))
	default:
		data = p.encoded
	}
	if p.cutOff {
		return data, io.ErrUnexpectedEOF
	}
	return data, err
}

// children returns up to limit parts of a multipart, and whether that is all of it.
//
// mime/multipart misses a boundary whose line ends unlike the first one's, and would run a file into the text before it.
func (p part) children(limit int) (parts []part, whole bool) {
	delimiter := []byte("--" + p.param("Content-Type", "boundary"))
	start, offset := -1, 0 // of the open part, and of the next line
	whole = true
	add := func(raw []byte, cutOff bool) {
		if header, encoded, err := readMessage(raw); err == nil {
			parts = append(parts, part{header, encoded, cutOff, p.mediaType() == "multipart/related"})
		} else if len(bytes.TrimSpace(raw)) > 0 {
			whole = false
		}
	}
	for line := range bytes.Lines(p.encoded) {
		lineStart := offset
		offset += len(line)
		rest, found := bytes.CutPrefix(bytes.TrimRight(line, " \t\r\n"), delimiter)
		if !found || len(rest) > 0 && string(rest) != "--" {
			continue
		}
		if start >= 0 { // the line break before a boundary belongs to it
			add(bytes.TrimSuffix(bytes.TrimSuffix(p.encoded[start:lineStart], []byte("\n")), []byte("\r")), false)
		}
		if last := len(rest) > 0; last || len(parts) >= limit {
			return parts, whole && last
		}
		start = offset
	}
	if start >= 0 {
		add(p.encoded[start:], true)
	}
	return parts, false
}
