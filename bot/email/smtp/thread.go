package smtp

import (
	"regexp"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"
)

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
