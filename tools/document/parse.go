package document

import (
	"regexp"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// gfm is GitHub's Markdown without raw HTML.
var gfm = goldmark.New(
	goldmark.WithParser(parserWithoutHTML()),
	goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.TaskList),
	goldmark.WithParserOptions(
		parser.WithParagraphTransformers(util.Prioritized(boundedTables{}, 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	),
	goldmark.WithRendererOptions(
		html.WithHardWraps(),
		renderer.WithNodeRenderers(util.Prioritized(extension.NewTableHTMLRenderer(
			extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 500)),
	),
)

// parserWithoutHTML reads tags as ordinary text, which is then escaped like any other.
func parserWithoutHTML() parser.Parser {
	readsHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), readsHTML)
	for i, block := range blocks {
		if block.Value == parser.NewBlockquoteParser() || block.Value == parser.NewListParser() {
			blocks[i].Value = boundedDepth{block.Value.(parser.BlockParser)}
		}
	}
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), readsHTML)
	for i, inline := range inlines {
		if inline.Value == parser.NewLinkParser() {
			inlines[i].Value = boundedLinks{inline.Value.(linkParser)}
		}
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)
}

// tree is parsed Markdown.
type tree struct {
	root   ast.Node
	source []byte
	images map[*ast.Image]Image
}

// parse returns a tree that is safe to render: it has no form controls, only live links and only the given images.
func parse(markdown string, images ...Image) tree {
	source := []byte(markdown)
	t := tree{gfm.Parser().Parse(text.NewReader(source)), source, map[*ast.Image]Image{}}
	for _, node := range descendants(t.root) {
		switch node := node.(type) {
		case *ast.Image:
			t.placeImage(node, images)
		case *ast.Link:
			t.relink(node, node.Destination)
		case *ast.AutoLink:
			if insideLink(node) || (node.AutoLinkType == ast.AutoLinkURL && !liveURL.Match(node.URL(source))) {
				replace(node, literal(string(node.Label(source))))
			}
		case *extast.TaskCheckBox:
			box := "☐ "
			if node.IsChecked {
				box = "☑ "
			}
			replace(node, literal(box))
		}
	}
	return t
}

func (t tree) placeImage(node *ast.Image, images []Image) {
	image, ok := findImage(images, string(node.Destination))
	if !ok {
		t.relink(node, node.Destination)
		return
	}
	t.images[node] = image
	if !node.HasChildren() {
		node.AppendChild(node, literal(clean(image.Name)))
	}
}

var liveURL = regexp.MustCompile(`^(?i:https?://|mailto:)`)

// relink replaces a link or an image with a plain link or, where none may be, with its words and its target as text.
func (t tree) relink(node ast.Node, target []byte) {
	if !node.HasChildren() {
		node.AppendChild(node, ast.NewString(target))
	}
	if liveURL.Match(target) && !insideLink(node) {
		link := ast.NewLink()
		link.Destination = target
		for node.HasChildren() {
			link.AppendChild(link, node.FirstChild())
		}
		replace(node, link)
		return
	}
	if len(target) > 0 && target[0] != '#' && !insideLink(node) && t.inlineText(node) != string(target) {
		node.AppendChild(node, ast.NewString([]byte(" ("+string(target)+")")))
	}
	parent := node.Parent()
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.RemoveChild(parent, node)
}

func insideLink(node ast.Node) bool {
	for parent := node.Parent(); parent != nil; parent = parent.Parent() {
		if parent.Kind() == ast.KindLink {
			return true
		}
	}
	return false
}

func replace(old, with ast.Node) { old.Parent().ReplaceChild(old.Parent(), old, with) }

func literal(text string) ast.Node {
	s := ast.NewString([]byte(text))
	s.SetRaw(true)
	return s
}

// descendants lists the nodes under root, parents first, so that the tree can be changed while they are visited.
func descendants(root ast.Node) []ast.Node {
	var nodes []ast.Node
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			nodes = append(nodes, node)
		}
		return ast.WalkContinue, nil
	})
	return nodes
}
