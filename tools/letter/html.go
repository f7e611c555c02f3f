package letter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	unseen = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Template, atom.Title, atom.Noscript, atom.Iframe}
	blocks = []atom.Atom{
		atom.Div, atom.P, atom.Li, atom.Ul, atom.Ol, atom.Dt, atom.Dd, atom.Tr, atom.Table, atom.Blockquote, atom.Pre, atom.Hr,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Center,
	}
	hiddenStyle   = regexp.MustCompile(`(?i)display:\s*none|visibility:\s*hidden`)
	indentStyle   = regexp.MustCompile(`(?i)border:\s*none`)
	signatureName = regexp.MustCompile(`(?i)\b(gmail_signature|moz-signature|ms-outlook-mobile-signature)\b|^signature\b`)
	quoteName     = regexp.MustCompile(`(gmail_quote|yahoo_quoted|moz-forward-container|protonmail_quote|zmail_extra)\b`)
	formattingTag = regexp.MustCompile(`(?i)(</?)((?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])`)
)

// parseHTML renames formatting elements, a to x-a and so on. The parser copies every unclosed one into each later
// paragraph, by which a small mail could fill the memory.
func parseHTML(source string) (*html.Node, error) {
	return html.Parse(strings.NewReader(formattingTag.ReplaceAllString(source, "${1}x-$2")))
}

// page writes HTML as a mail program would write its plain version, so that one set of rules finds the quoting in both.
type page struct {
	body    *body
	lines   []string
	line    strings.Builder
	written bool // a line has text
	quotes  int  // open quotations
	earlier int  // 1 once all that follows is an earlier mail
	pre     int  // open elements that keep their line breaks
}

func (b *body) renderHTML(source string) string {
	root, err := parseHTML(source)
	if err != nil {
		b.damaged = true
		return ""
	}
	p := page{body: b}
	p.node(root)
	p.endBlock()
	return strings.Join(p.lines, "\n")
}

func (p *page) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		p.text(n.Data)
	case isHidden(n):
	case n.DataAtom == atom.Br:
		p.endLine()
	case n.DataAtom == atom.Table && holdsData(n):
		p.endBlock()
		p.line.WriteString(p.body.attachTable(n))
		p.endBlock()
	case slices.Contains(blocks, n.DataAtom):
		p.block(n)
	case n.Data == "x-a":
		p.link(n)
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
		p.children(n)
		p.line.WriteByte(' ')
	default:
		p.children(n)
	}
}

func (p *page) children(n *html.Node) {
	for child := range n.ChildNodes() {
		p.node(child)
	}
}

func (p *page) text(text string) {
	for i, line := range strings.Split(text, "\n") {
		if i > 0 && p.pre > 0 {
			p.endLine()
		} else if i > 0 {
			p.line.WriteByte(' ')
		}
		p.line.WriteString(line)
	}
}

func (p *page) block(n *html.Node) {
	if n.Parent.DataAtom != atom.Li || previousContent(n) != nil { // a list item's first block follows its bullet
		p.endBlock()
	}
	quotes, pre := p.quotes, p.pre
	switch {
	case n.DataAtom == atom.Blockquote && !indentStyle.MatchString(attr(n, "style")): // Gmail also indents with it
		p.quotes++
	case isQuoteContainer(n):
		p.quotes++
	case strings.HasSuffix(attr(n, "id"), "divRplyFwdMsg"): // Outlook's holds only the header; the mail follows it.
		p.earlier = 1
	case n.DataAtom == atom.Pre:
		p.pre++
	case n.DataAtom == atom.Ol || n.DataAtom == atom.Ul:
		p.list(n)
		return
	case p.startsSignature(n):
		p.lines = append(p.lines, signatureMark)
	}
	p.children(n)
	p.endBlock()
	p.quotes, p.pre = quotes, pre
}

// isQuoteContainer finds what programs put around an earlier mail. Where that has a blockquote, answers may stand beside it.
func isQuoteContainer(n *html.Node) bool {
	return quoteName.MatchString(attr(n, "class")) &&
		!slices.ContainsFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool { return child.DataAtom == atom.Blockquote })
}

// startsSignature is false while nothing is written: then the sender has typed inside the signature's element.
func (p *page) startsSignature(n *html.Node) bool {
	return p.quotes == 0 && p.written && signatureName.MatchString(attr(n, "id")+" "+attr(n, "class"))
}

func (p *page) list(n *html.Node) {
	number, err := strconv.Atoi(attr(n, "start"))
	if err != nil {
		number = 1
	}
	for item := range n.ChildNodes() {
		if item.DataAtom != atom.Li || isHidden(item) {
			p.node(item)
			continue
		}
		p.endBlock()
		if n.DataAtom == atom.Ol {
			p.line.WriteString(strconv.Itoa(number) + ". ")
			number++
		} else {
			p.line.WriteString("- ")
		}
		p.children(item)
	}
	p.endBlock()
}

func (p *page) endBlock() {
	if strings.Trim(p.line.String(), " \t") != "" {
		p.endLine()
	}
	p.line.Reset()
}

func (p *page) endLine() {
	text := oneLine(p.line.String())
	p.lines, p.written = append(p.lines, quoteMarks(p.quotes+p.earlier)+text), p.written || text != ""
	p.line.Reset()
}

// link shows an address after its text, unless the text is that address, or an image.
func (p *page) link(n *html.Node) {
	start := p.line.Len()
	p.children(n)
	text, href := strings.TrimSpace(p.line.String()[min(start, p.line.Len()):]), strings.TrimSpace(attr(n, "href"))
	if text != "" && strings.HasPrefix(href, "http") && strings.TrimSuffix(text, "/") != strings.TrimSuffix(href, "/") {
		p.line.WriteString(" <" + href + ">")
	}
}

// textOf returns what an element shows, in one line.
func textOf(n *html.Node) string {
	var text strings.Builder
	var collect func(*html.Node)
	collect = func(n *html.Node) {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
		for child := range n.ChildNodes() {
			apart := child.DataAtom == atom.Br || child.DataAtom == atom.Td || slices.Contains(blocks, child.DataAtom)
			if apart {
				text.WriteByte(' ')
			}
			if !isHidden(child) {
				collect(child)
			}
			if apart {
				text.WriteByte(' ')
			}
		}
	}
	collect(n)
	return oneLine(text.String())
}

func isHidden(n *html.Node) bool {
	return slices.Contains(unseen, n.DataAtom) || hiddenStyle.MatchString(attr(n, "style"))
}

func attr(n *html.Node, name string) string { return dom.GetAttributeOr(n, name, "") }

func previousContent(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) == ""; {
		n = n.PrevSibling
	}
	return n
}
