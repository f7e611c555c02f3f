package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A few kilobytes of markup can cost minutes or gigabytes to parse and convert.
// These bounds lie far beyond what pages for people need.
const (
	maxElements = 100_000
	maxReopened = 1_000_000
	maxDepth    = 128
	// indentCost is the depth that a list or quote counts for: each one copies all the lines in it.
	indentCost = 8
)

var errTangled = errors.New("the HTML is too deeply nested or has too many elements to be read")

// htmlNeed estimates the memory for converting a page: copies of its text, and trees of its tags.
func htmlNeed(markup []byte) int {
	const perByte, perTag = 16, 600
	return perByte*min(len(markup), MaxTextBytes) + perTag*min(bytes.Count(markup, []byte("<")), 2*maxElements)
}

func parseBounded(ctx context.Context, source string) (*goquery.Document, error) {
	if !affordable(source) {
		return nil, errTangled
	}
	doc, err := goquery.NewDocumentFromReader(stoppable{ctx, strings.NewReader(source)})
	if err != nil {
		return nil, errTangled
	}
	return doc, nil
}

// stoppable ends a parse that nobody waits for any more.
type stoppable struct {
	ctx    context.Context
	source io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.source.Read(p[:min(len(p), 4096)])
}

// affordable estimates the size of the tree from above. A parser opens every
// unclosed formatting element again in each later paragraph.
func affordable(source string) bool {
	var elements, reopened, unclosed int
	open := map[atom.Atom]int{}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for elements <= maxElements && reopened <= maxReopened {
		kind := tokens.Next()
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); kind {
		case html.ErrorToken:
			return true
		case html.StartTagToken, html.SelfClosingTagToken, html.CommentToken:
			elements++
			reopened += unclosed
			if slices.Contains(formatting, tag) {
				open[tag]++
				unclosed++
			}
		case html.EndTagToken:
			if open[tag] > 0 {
				open[tag]--
				unclosed--
			}
		}
	}
	return false
}

var formatting = []atom.Atom{
	atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U,
}

// flatten reduces whatever lies more than depth below node to its words.
func flatten(node *html.Node, depth int) {
	switch node.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol:
		depth -= indentCost
	default:
		depth--
	}
	if depth > 0 {
		for child := range node.ChildNodes() {
			flatten(child, depth)
		}
		return
	}
	if node.FirstChild == nil {
		return
	}
	var words []string
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			words = append(words, inner.Data)
		}
	}
	for node.FirstChild != nil {
		node.RemoveChild(node.FirstChild)
	}
	node.AppendChild(textNode(strings.Join(words, " ")))
}

// divisible are the elements whose beginning is written the same whatever follows in them. That of a table, a numbered
// list or code is not: its columns, the width of its numbers and its fence depend on all of it.
var divisible = []atom.Atom{
	atom.Div, atom.Main, atom.Article, atom.Section, atom.Form, atom.Center, atom.Blockquote, atom.Ul, atom.Li, atom.Dl, atom.Tbody,
}

// shorten drops the blocks that follow the first so many letters and digits, since converting takes most of a page's
// time. It returns how many of those it did not find.
func shorten(node *html.Node, wanted int) int {
	for child := range node.ChildNodes() {
		switch {
		case wanted <= 0 && dom.NameIsBlockNode(dom.NodeName(child)):
			for child.NextSibling != nil {
				node.RemoveChild(child.NextSibling)
			}
			node.RemoveChild(child)
		case slices.Contains(divisible, child.DataAtom):
			wanted = shorten(child, wanted)
		default:
			for _, c := range dom.CollectText(child) {
				if unicode.IsLetter(c) || unicode.IsDigit(c) {
					wanted--
				}
			}
		}
	}
	return wanted
}

// joinText drops comments and joins neighbouring texts, which takes the converter quadratic time.
func joinText(node *html.Node) {
	var run strings.Builder
	for child := node.FirstChild; child != nil; {
		next := child.NextSibling
		if !isLoose(child) {
			joinText(child)
			child = next
			continue
		}
		if child.Type == html.TextNode {
			run.WriteString(child.Data)
		}
		if !isLoose(next) && run.Len() > 0 {
			node.InsertBefore(textNode(run.String()), child)
			run.Reset()
		}
		node.RemoveChild(child)
		child = next
	}
}

func isLoose(node *html.Node) bool {
	return node != nil && (node.Type == html.TextNode || node.Type == html.CommentNode)
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }
