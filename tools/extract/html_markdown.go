package extract

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxLinkLength = 2048

// markdown renders a tree for reading and never for display, so nothing is escaped.
func markdown(root *html.Node, address *url.URL) (string, error) {
	conv := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
			strikethrough.NewStrikethroughPlugin(), // tells an old price from the new one
			table.NewTablePlugin(
				table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
				table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
				table.WithSpanCellBehavior(table.SpanBehaviorEmpty),
				table.WithSkipEmptyRows(true),
			),
		),
	)
	conv.Register.RendererFor("a", converter.TagTypeInline, linkRenderer(address), converter.PriorityEarly)
	conv.Register.RendererFor("sup", converter.TagTypeInline, renderSuperscript, converter.PriorityEarly)
	conv.Register.TextTransformer(func(_ converter.Context, text string) string { return brackets.Replace(text) }, converter.PriorityLate)
	spaceOut(root)
	text, err := conv.ConvertNode(root)
	return string(text), err
}

// brackets undoes the one escape that the converter always makes.
var brackets = strings.NewReplacer("&lt;", "<", "&gt;", ">")

// renderSuperscript keeps a price of 19 and a raised 99 from reading as 1999.
func renderSuperscript(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	if node.FirstChild != nil {
		fmt.Fprint(w, "^")
		ctx.RenderChildNodes(ctx, w, node)
	}
	return converter.RenderSuccess
}

// spaceOut parts neighbouring elements that only a style sheet keeps apart,
// such as a name and a price in two spans.
func spaceOut(node *html.Node) {
	if node.Data == "pre" || node.Data == "code" {
		return
	}
	for child := range node.ChildNodes() {
		if isLabel(child) && isLabel(child.PrevSibling) {
			node.InsertBefore(textNode(" "), child)
		}
		spaceOut(child)
	}
}

var labels = []string{"span", "a", "button", "label", "option", "time", "td", "th"}

func isLabel(node *html.Node) bool {
	return node != nil && node.Type == html.ElementNode && slices.Contains(labels, node.Data)
}

// resolve returns the absolute address of a link to another web page, or "".
func resolve(base *url.URL, href string) string {
	href = strings.TrimSpace(href)
	target, err := base.Parse(href)
	if err != nil || href == "" || href[0] == '#' || !isWebPage(target) || len(target.String()) > maxLinkLength {
		return ""
	}
	return endsLink.Replace(target.String())
}

func isWebPage(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" && address.User == nil
}

// endsLink escapes what would end an address early in Markdown or in a table.
var endsLink = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "|", "%7C", `"`, "%22", "<", "%3C", ">", "%3E")

// linkRenderer writes links with absolute addresses and their queries
// untouched. One that does not lead to another web page keeps just its words.
func linkRenderer(address *url.URL) converter.HandleRenderFunc {
	room := MaxTextBytes // short links under a long base address would swell a page without end
	return func(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
		var inner bytes.Buffer
		ctx.RenderChildNodes(ctx, &inner, node)
		text, target := inner.String(), ""
		label := oneLine(text)
		if label != "" && room > 0 {
			target = resolve(address, dom.GetAttributeOr(node, "href", ""))
		}
		if target == "" {
			fmt.Fprint(w, text)
			return converter.RenderSuccess
		}
		room -= len(target)
		before := text[:len(text)-len(strings.TrimLeft(text, " \n"))]
		after := text[len(strings.TrimRight(text, " \n")):]
		fmt.Fprintf(w, "%s[%s](%s)%s", before, label, target, after)
		return converter.RenderSuccess
	}
}

const (
	maxColumns = 60
	// maxSpanned bounds the cells that a page's colspan and rowspan may cover.
	maxSpanned = 20_000
)

// simplifyTables rewrites each table that Markdown cannot draw as a block per
// row. The converter would run its cells together, making 10 and 20 into 1020.
func simplifyTables(body *goquery.Selection) {
	spanned := 0
	for _, table := range body.Find("table").EachIter() {
		sections := table.ChildrenFiltered("thead, tbody, tfoot")
		rows := sections.ChildrenFiltered("tr")
		if extra, ok := measureGrid(table, rows); ok && spanned+extra <= maxSpanned {
			spanned += extra
			continue
		}
		rename(table.Get(0), atom.Div)
		for _, row := range rows.EachIter() {
			rename(row.Get(0), atom.Div)
			for i, cell := range row.Children().Nodes {
				rename(cell, atom.Span)
				if i > 0 {
					cell.Parent.InsertBefore(textNode(" | "), cell)
				}
			}
		}
	}
}

// measureGrid reports whether Markdown can draw a table, and how many cells its spans add.
func measureGrid(table, rows *goquery.Selection) (spanned int, ok bool) {
	if table.AttrOr("role", "") == "presentation" || table.Find("table, ul, ol, blockquote, pre, hr, h1, h2, h3, h4, h5, h6").Length() > 0 {
		return 0, false
	}
	for _, row := range rows.EachIter() {
		columns := 0
		for _, cell := range row.Children().EachIter() {
			width := span(cell, "colspan")
			columns += width
			spanned += width*span(cell, "rowspan") - 1
		}
		if columns > maxColumns {
			return 0, false
		}
	}
	return spanned, true
}

func span(cell *goquery.Selection, attribute string) int {
	n, _ := strconv.Atoi(cell.AttrOr(attribute, "")) // 0 if absent or malformed
	return min(max(n, 1), maxSpanned+2)
}

func rename(node *html.Node, tag atom.Atom) { node.Data, node.DataAtom = tag.String(), tag }
