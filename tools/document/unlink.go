package document

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const hostLetter = `\p{Latin}\p{Cyrillic}\p{Greek}`

var (
	withHTML = goldmark.New(goldmark.WithExtensions(extension.Linkify)).Parser()

	// bareAddress finds where GFM or Slack would start a link in a word.
	bareAddress = regexp.MustCompile(`(?i)(?:[a-z][a-z0-9+]*://|mailto:\S*\?|www\.|` +
		`(?://)?(?:(?:[\d@` + hostLetter + `.-]*[\d` + hostLetter + `]|\pL)\.(?:[` + hostLetter + `]{2,}|xn--[\w-]+)|\d+(?:\.\d+){3})(?::\d+)?[/?#])\S`)
	plainMail   = regexp.MustCompile(`^(?i:mailto:)[^?]*$`)
	angleOrWord = regexp.MustCompile(`<([A-Za-z][A-Za-z0-9+.-]+:[^\s<>|\x00]*)(?:\|([^<>\n\x00]*))?>|[^\s<\x00]+`)
	wholeCode   = regexp.MustCompile("(?:`+\\s?)?\x00+(?:\\s?`+)?")
	backticks   = regexp.MustCompile("\\\\.|`+")
	endsCode    = regexp.MustCompile("[`|\\pC\\pZ]")
)

// Unlink shows each link whose address live rejects as code, which is read whole and cannot be clicked. live is given
// the address with its escapes resolved, and with no scheme if it was written without one.
func Unlink(markdown string, live func(address string) bool) string {
	// A rewrite can change what counts as code or as a link, so the text is done only when a pass finds nothing.
	const maxPasses = 5
	unlinked := markdown
	for range maxPasses {
		u := newUnlinker(unlinked, live)
		u.findMarkedLinks()
		u.findBareLinks()
		if len(u.edits) == 0 {
			if slices.ContainsFunc([]parser.Parser{gfm.Parser(), commonMark, withHTML}, u.seesRejected) {
				break
			}
			return unlinked
		}
		unlinked = u.apply()
	}
	return CodeBlock(markdown) // The last resort for a text that viewers read differently.
}

// CodeBlock is the Markdown that shows a text character for character.
func CodeBlock(markdown string) string {
	fence := "```"
	for strings.Contains(markdown, fence) {
		fence += fence
	}
	return fence + "\n" + markdown + "\n" + fence
}

// unlinker is one pass over a text.
type unlinker struct {
	source []byte
	// prose is the source with a zero for each byte that is code or has been dealt with.
	prose    []byte
	live     func(string) bool
	accepted []string
	edits    []edit
}

type edit struct {
	start, stop int
	with        string
}

func newUnlinker(markdown string, live func(string) bool) *unlinker {
	u := &unlinker{source: []byte(markdown), prose: []byte(strings.ReplaceAll(markdown, "\x00", "?")), live: live}
	gfmCode, _ := survey(gfm.Parser(), u.source)
	plainCode, _ := survey(commonMark, u.source)
	for i := range u.prose {
		if gfmCode[i] && plainCode[i] {
			u.prose[i] = 0
		}
	}
	for _, at := range wholeCode.FindAllIndex(u.prose, -1) {
		clear(u.prose[at[0]:at[1]])
	}
	return u
}

func (u *unlinker) rejects(address string) bool {
	if address == "" || plainMail.MatchString(address) || u.live(address) {
		u.accepted = append(u.accepted, address)
		return false
	}
	return true
}

func (u *unlinker) rewrite(start, stop int, with string) {
	u.edits = append(u.edits, edit{start, stop, with})
	clear(u.prose[start:stop])
}

// findMarkedLinks deals with links, images and definitions, and takes what else is markup out of the prose.
func (u *unlinker) findMarkedLinks() {
	for _, node := range descendants(gfm.Parser().Parse(text.NewReader(u.source))) {
		switch node := node.(type) {
		case *ast.Link:
			u.link(node, "[", node.Destination)
		case *ast.Image:
			u.link(node, "![", node.Destination)
		case *ast.LinkReferenceDefinition:
			start, stop := node.Lines().At(0).Start, node.Lines().At(node.Lines().Len()-1).Stop
			if address := unescape(node.Destination, false); u.rejects(address) {
				// The blank line lets the next definition still be one.
				u.rewrite(start, stop, `\[`+string(node.Label)+"]: "+codeSpan(address)+"\n")
			}
			clear(u.prose[start:stop])
		case *ast.FencedCodeBlock:
			if node.Info != nil {
				clear(u.prose[node.Info.Segment.Start:node.Info.Segment.Stop])
			}
		case *extast.TableCell:
			if lines := node.Lines(); lines.Len() > 0 && bytes.HasPrefix(u.prose[lines.At(0).Stop:], []byte("|")) {
				u.prose[lines.At(0).Stop] = 0
			}
		}
	}
}

func (u *unlinker) link(node ast.Node, opener string, destination []byte) {
	tail, address := linkTail(node), unescape(destination, false)
	switch label := string(u.source[node.Pos()+len(opener) : tail.Start]); {
	case !u.rejects(address):
		clear(u.prose[node.Pos():tail.Stop])
	case label == "" || label == address:
		u.rewrite(node.Pos(), tail.Stop, codeSpan(address))
	default:
		u.rewrite(node.Pos(), node.Pos()+len(opener), "")
		u.rewrite(tail.Start, tail.Stop, " ("+codeSpan(address)+")")
	}
}

// findBareLinks deals with <address>, Slack's <address|label> and addresses in running text.
func (u *unlinker) findBareLinks() {
	for _, at := range angleOrWord.FindAllSubmatchIndex(u.prose, -1) {
		if at[2] < 0 {
			u.word(at[0], string(u.source[at[0]:at[1]]))
			continue
		}
		address, inside := unescape(u.source[at[2]:at[3]], false), string(u.source[at[2]:at[1]-1])
		switch {
		case at[4] < 0 && u.rejects(address):
			u.rewrite(at[0], at[1], codeSpan(address))
		// To CommonMark, a label of one word is part of the address.
		case at[4] >= 0 && (u.rejects(address) || !strings.Contains(inside, " ") && u.rejects(inside)):
			u.rewrite(at[0], at[1], string(u.source[at[4]:at[5]])+" ("+codeSpan(address)+")")
		}
	}
}

// word takes an address to run to the end of its word, which is as far as any viewer takes it.
func (u *unlinker) word(start int, word string) {
	word = withoutClosingMarks(word)
	read := unescape([]byte(word), false)
	at := bareAddress.FindStringIndex(read)
	if at == nil {
		return
	}
	before := read[:at[0]]
	if !strings.HasPrefix(word, before) {
		before = ""
	}
	if u.rejects(withoutClosingMarks(read[at[0]:])) {
		written := withoutClosingMarks(word[len(before):])
		u.rewrite(start+len(before), start+len(before)+len(written), codeSpan(unescape([]byte(written), false)))
	}
}

// withoutClosingMarks drops the punctuation after an address, but for parentheses that it opened.
func withoutClosingMarks(word string) string {
	kept := strings.TrimRight(word, `?!.,:;*_~'")]>`)
	open := max(0, strings.Count(kept, "(")-strings.Count(kept, ")"))
	closing := len(word[len(kept):]) - len(strings.TrimLeft(word[len(kept):], ")"))
	return word[:len(kept)+min(open, closing)]
}

func codeSpan(address string) string {
	return "`" + endsCode.ReplaceAllStringFunc(address, url.PathEscape) + "`"
}

// apply makes the edits, and keeps the text around a new code span from pairing with its backticks.
func (u *unlinker) apply() string {
	slices.SortStableFunc(u.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	done := 0
	for _, e := range u.edits {
		if e.start < done {
			continue
		}
		paragraph := done + max(0, bytes.LastIndex(u.prose[done:e.start], []byte("\n\n")))
		for _, at := range backticks.FindAllIndex(u.prose[paragraph:e.start], -1) {
			if at[1]-at[0] == 1 {
				out, done = append(append(out, u.source[done:paragraph+at[0]]...), '\\'), paragraph+at[0]
			}
		}
		out, done = append(out, u.source[done:e.start]...), e.stop
		if strings.HasPrefix(e.with, "`") && len(bytes.TrimRight(out, "`\\")) < len(out) {
			out = append(out, ' ')
		}
		out = append(out, e.with...)
		if strings.HasSuffix(e.with, "`") && bytes.HasPrefix(u.source[done:], []byte("`")) {
			out = append(out, ' ')
		}
	}
	return string(append(out, u.source[done:]...))
}

// seesRejected reports whether a viewer that parses as p does would still find a rejected link.
func (u *unlinker) seesRejected(p parser.Parser) bool {
	return slices.ContainsFunc(descendants(p.Parse(text.NewReader(u.source))), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Link:
			return u.rejects(unescape(node.Destination, false))
		case *ast.Image:
			return u.rejects(unescape(node.Destination, false))
		case *ast.AutoLink:
			// A parser may end an address early, as at its first accented letter.
			address := withoutClosingMarks(unescape(node.Label(u.source), false))
			begins := func(accepted string) bool { return strings.HasPrefix(accepted, address) }
			return node.AutoLinkType == ast.AutoLinkURL && !slices.ContainsFunc(u.accepted, begins) && u.rejects(address)
		}
		return false
	})
}
