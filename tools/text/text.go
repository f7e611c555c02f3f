// Package text is the one place where bytes become text. The rule is a browser's, as x/net/html/charset has it:
// a byte-order mark, else the declared encoding, else UTF-8, else Windows-1252.
package text

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/net/html/charset"
)

// Encoding is the name of the encoding that bytes were taken to have, such as "windows-1252".
type Encoding string

// UTF8 is the encoding of bytes that were text already.
const UTF8 Encoding = "utf-8"

// brokenUTF8 is the encoding of bytes that begin as UTF-8, or are declared to be, and do not keep to it.
const brokenUTF8 Encoding = "UTF-8 with \ufffd in place of the bytes that are not"

// Decode returns data as valid UTF-8 without a byte-order mark. declared is the charset that came with it, if any.
// The text may share data's memory, so that a large file is not held twice: data must not be changed afterwards.
func Decode(data []byte, declared string) (string, Encoding) {
	encoding, name, certain := charset.DetermineEncoding(data, "text/plain; charset="+declared)
	taken := Encoding(name)
	// The library sees only the first kilobyte, and what is UTF-8 throughout needs no decoding.
	if (!certain || taken == UTF8) && utf8.Valid(data) {
		taken = UTF8
	} else {
		data, _ = encoding.NewDecoder().Bytes(data) // These decoders replace what they cannot read.
		if taken == UTF8 {
			data, taken = []byte(strings.ToValidUTF8(string(data), "\ufffd")), brokenUTF8
		}
	}
	return strings.TrimPrefix(unsafe.String(unsafe.SliceData(data), len(data)), "\ufeff"), taken
}

// Remark is the sentence that tells a person which encoding was taken for their file. It is empty for UTF-8.
func (e Encoding) Remark() string {
	if e == UTF8 || e == "" {
		return ""
	}
	return "The file is not UTF-8, so it was read as " + string(e) + `; if letters look wrong, save it as UTF-8 (in Excel, "CSV UTF-8") and try again.`
}
