package page

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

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
	spaceOut(root)
	text, err := conv.ConvertNode(root)
	return brackets.Replace(string(text)), err
}

// brackets undoes the one escape that the converter always makes.
var brackets = strings.NewReplacer("&lt;", "<", "&gt;", ">")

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

func isLabel(node *html.Node) bool {
	if node == nil || node.Type != html.ElementNode {
		return false
	}
	switch node.Data {
	case "span", "a", "button", "label", "option", "time", "td", "th":
		return true
	}
	return false
}

// endsLink escapes what would end an address early in Markdown or in a table.
var endsLink = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "|", "%7C", `"`, "%22", "<", "%3C", ">", "%3E")

// linkRenderer writes links with absolute addresses and their queries
// untouched. One that does not lead to another web page keeps just its words.
func linkRenderer(address *url.URL) converter.HandleRenderFunc {
	return func(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
		var inner bytes.Buffer
		ctx.RenderChildNodes(ctx, &inner, node)
		href := strings.TrimSpace(dom.GetAttributeOr(node, "href", ""))
		target, err := address.Parse(href)
		label := oneLine(inner.String())
		if err != nil || checkAddress(target) != nil || href == "" || href[0] == '#' || label == "" || len(target.String()) > maxAddressLength {
			fmt.Fprint(w, inner.String())
			return converter.RenderSuccess
		}
		text := inner.String()
		before := text[:len(text)-len(strings.TrimLeft(text, " \n"))]
		after := text[len(strings.TrimRight(text, " \n")):]
		fmt.Fprintf(w, "%s[%s](%s)%s", before, label, endsLink.Replace(target.String()), after)
		return converter.RenderSuccess
	}
}
