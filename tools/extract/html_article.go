package extract

import (
	"cmp"
	"net/url"
	"strconv"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// Readability's time grows faster than a page, and a page this large is a listing.
	maxArticleElements = 10_000
	// marker numbers the elements, to find those of readability's copy in the original.
	marker = "data-chief-index"
)

// arrange puts what matters first. Readability only points at the article and
// cuts nothing, since what it takes for clutter is often the price or the table
// that was wanted. An article loses its site's menus and footer; other pages,
// where they may be the way onward, keep them at the end.
func arrange(doc *goquery.Document, page *goquery.Selection, address *url.URL) {
	body := page.Get(0)
	furniture := page.Find(`nav, footer, [role="navigation"], [role="contentinfo"]`).FilterFunction(isSiteWide).Remove()
	if article := findArticle(doc, page, address); article != nil {
		if article != body {
			article.Parent.RemoveChild(article)
			body.InsertBefore(article, body.FirstChild)
		}
		return
	}
	for _, node := range furniture.Nodes {
		rename(node, atom.Div)
		body.AppendChild(node)
	}
}

// isSiteWide tells a site's furniture from the footer of a product card or a quotation.
func isSiteWide(_ int, element *goquery.Selection) bool {
	return element.ParentsFiltered("main, article, section, li, blockquote, figure, table").Length() == 0 &&
		(!element.Is("footer") || element.Find("a").Length() > 0 || element.Parent().Is("body"))
}

// findArticle returns the element that holds the page's article, or nil if no
// article makes up most of the page.
func findArticle(doc *goquery.Document, body *goquery.Selection, address *url.URL) *html.Node {
	elements := body.Find("*")
	if elements.Length() > maxArticleElements || !readability.CheckDocument(doc.Get(0)) {
		return nil
	}
	for i, element := range elements.EachIter() {
		element.SetAttr(marker, strconv.Itoa(i))
	}
	article, err := readability.FromDocument(doc.Get(0), address)
	if err != nil || article.Node == nil {
		return nil
	}
	kept := goquery.NewDocumentFromNode(article.Node)
	if len(oneLine(kept.Text())) < len(oneLine(body.Text()))/2 {
		return nil
	}
	var holder *html.Node
	for _, element := range kept.Find("[" + marker + "]").EachIter() {
		if i, err := strconv.Atoi(element.AttrOr(marker, "")); err == nil && i >= 0 && i < elements.Length() {
			holder = commonAncestor(cmp.Or(holder, elements.Get(i)), elements.Get(i))
		}
	}
	if holder == nil {
		return nil
	}
	// A cell or an item means something only in its place.
	if goquery.NewDocumentFromNode(holder).Closest("table, ul, ol, dl").Length() > 0 {
		return body.Get(0)
	}
	return holder
}

func commonAncestor(a, b *html.Node) *html.Node {
	for ; ; a = a.Parent {
		for node := b; node != nil; node = node.Parent {
			if node == a {
				return a
			}
		}
	}
}
