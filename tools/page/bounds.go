package page

import (
	"errors"
	"strings"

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

var errTangled = errors.New("the page's HTML is too deeply nested or has too many elements to be read: try another source")

func parseBounded(source string) (*goquery.Document, error) {
	if !affordable(source) {
		return nil, errTangled
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(source))
	if err != nil {
		return nil, errTangled
	}
	return doc, nil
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
			if isFormatting(tag) {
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

func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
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

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }
