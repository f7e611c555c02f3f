package smtp

import (
	"cmp"
	"encoding/base64"
	"mime"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

// maxNameBytes keeps a person's or a file's name, however it is encoded, within a header line's 998 bytes.
const maxNameBytes = 200

// encodeSubject covers two cases that go-mail sends as they are: text that looks like an encoded word, which the
// reader would decode, and a word too long to fold.
func encodeSubject(subject string) string {
	subject = oneLine(subject)
	unfoldable := slices.ContainsFunc(strings.Fields(subject), func(word string) bool { return len(word) > 900 })
	if !unfoldable && !strings.Contains(subject, "=?") {
		return subject
	}
	var words []string
	for chunk := range slices.Chunk([]rune(subject), 11) { // 11 characters always fit an encoded word's 75 bytes
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(chunk)))+"?=")
	}
	return strings.Join(words, " ")
}

// displayName drops backslashes, which net/mail leaves bare in an encoded name, and breaks up encoded words.
func displayName(name string) string {
	return clip(oneLine(strings.NewReplacer(`\`, " ", "=?", "= ?").Replace(name)), maxNameBytes)
}

// withFileHeaders names a file as RFC 2231 asks. go-mail would put encoded words inside quotes, which is not valid.
func withFileHeaders(file Attachment, disposition string) gomail.FileOption {
	name := cmp.Or(oneLine(strings.NewReplacer("/", "_", `\`, "_", "=?", "=_").Replace(file.Name)), "attachment")
	if len(name) > maxNameBytes {
		ext := clip(path.Ext(name), 20)
		name = clip(name, maxNameBytes-len(ext)) + ext
	}

	mediaType, params, err := mime.ParseMediaType(file.MIME)
	if err != nil || !strings.Contains(mediaType, "/") {
		mediaType, params = "application/octet-stream", map[string]string{}
	}
	params["name"] = name
	return func(f *gomail.File) {
		f.Header.Set("Content-Type", mime.FormatMediaType(mediaType, params))
		f.Header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
	}
}

// oneLine turns each run of line breaks, control characters and spaces into one space.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(c rune) bool { return c == ' ' || unicode.IsControl(c) }), " ")
}

// clip cuts s to at most n bytes, between characters.
func clip(s string, n int) string { return strings.ToValidUTF8(s[:min(len(s), n)], "") }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c > unicode.MaxASCII })
}

const (
	maxReferences = 20
	maxIDBytes    = 900 // an id cannot be folded, and must fit a header line
)

// foreignID is what another sender's Message-ID must look like to be repeated: printable ASCII without brackets.
var foreignID = regexp.MustCompile(`^[!-;=?-~]+$`)

// setThread names the mail and its ancestors. Its own id ends References, from where replies copy it even if the
// provider has replaced the Message-ID.
func setThread(msg *gomail.Msg, id string, m Message) {
	msg.SetMessageIDWithValue(id)
	parent, hasParent := bracketed(m.InReplyTo)
	if hasParent {
		msg.SetGenHeader(gomail.HeaderInReplyTo, parent)
	}
	var references []string
	for _, ancestor := range m.References {
		if ref, ok := bracketed(ancestor); ok && ref != parent && !slices.Contains(references, ref) {
			references = append(references, ref)
		}
	}
	if hasParent {
		references = append(references, parent)
	}
	references = append(references, "<"+id+">")
	if extra := len(references) - maxReferences; extra > 0 {
		references = slices.Delete(references, 1, 1+extra) // the first names the thread
	}
	msg.SetGenHeader(gomail.HeaderReferences, strings.Join(references, " "))
}

func bracketed(id string) (string, bool) {
	id = strings.Trim(id, "<>")
	return "<" + id + ">", len(id) <= maxIDBytes && foreignID.MatchString(id)
}

func autoSubmitted(m Message) string {
	if m.Replied {
		return "auto-replied"
	}
	return "auto-generated"
}
