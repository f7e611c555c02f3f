package document

import (
	_ "embed"
	"fmt"
	"html"
	"regexp"
	"strings"
)

//go:embed page.css
var pageCSS string

const pageLayout = `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<main dir="auto">
%s</main>
</body>
</html>
`

func page(title, markdown string, images []Image) string {
	return fmt.Sprintf(pageLayout, html.EscapeString(title), pageCSS, fragment(markdown, images, Image.dataURI))
}

// fragment renders Markdown as HTML. All text in it is escaped, so every "<" starts one of the renderer's own tags.
func fragment(markdown string, images []Image, source func(Image) string) string {
	doc := parse(markdown, images...)
	for node, image := range doc.images {
		node.Destination = []byte(source(image))
	}
	var out strings.Builder
	_ = gfm.Renderer().Render(&out, doc.source, doc.root) // Only the writer could fail, and a Builder does not.
	return strings.NewReplacer("<table>", "<div><table>", "</table>", "</table></div>").Replace(out.String())
}

const mailLayout = `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
</head>
<body>
<div dir="auto" style="max-width:680px;font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif;font-size:15px;line-height:1.55;color:#1f2328;overflow-wrap:break-word">
%s</div>
</body>
</html>
`

const (
	mailCode    = "font-family:Menlo,Consolas,monospace;font-size:13px;background-color:#f3f4f6;border-radius:4px;"
	mailCell    = "padding:6px 12px;border:1px solid #d8dce1;vertical-align:top"
	mailHeading = "margin:22px 0 8px;line-height:1.25;font-size:"
)

// mailStyles go on each tag, because many mail clients drop a style sheet.
var mailStyles = map[string]string{
	"h1":         mailHeading + "24px",
	"h2":         mailHeading + "19px",
	"h3":         mailHeading + "16px",
	"h4":         mailHeading + "15px",
	"h5":         mailHeading + "15px",
	"h6":         mailHeading + "15px",
	"p":          "margin:0 0 14px",
	"a":          "color:#1a5fb4",
	"ul":         "margin:0 0 14px;padding:0 26px",
	"ol":         "margin:0 0 14px;padding:0 26px",
	"li":         "margin:4px 0",
	"blockquote": "margin:0 0 14px;padding:0 14px;border-left:3px solid #d8dce1;color:#57606a",
	"hr":         "margin:22px 0;border:0;border-top:1px solid #d8dce1",
	"pre":        mailCode + "margin:0 0 14px;padding:12px 14px;white-space:pre-wrap",
	"code":       mailCode + "padding:1px 4px",
	"div":        "margin:0 0 14px;overflow-x:auto",
	"table":      "border-collapse:collapse;font-size:14px",
	"th":         mailCell + ";background-color:#f3f4f6",
	"td":         mailCell,
	"img":        "max-width:100%;height:auto",
}

var (
	openingTag = regexp.MustCompile(`<\w+`)
	codeBlock  = regexp.MustCompile(`<pre><code[^>]*>`)
)

// MailHTML renders Markdown as the whole HTML part of a mail. It refers to an image as cid:ID.
func MailHTML(markdown string, images ...Image) string {
	// A block's inner code tag would be styled a second time. The line break after <pre> is one that HTML skips.
	body := codeBlock.ReplaceAllString(fragment(clean(markdown), images, Image.contentID), "<pre>\n")
	body = strings.NewReplacer("</code></pre>", "</pre>", "<th>", `<th align="left">`).Replace(body)
	return fmt.Sprintf(mailLayout, openingTag.ReplaceAllStringFunc(body, func(tag string) string {
		if style, ok := mailStyles[tag[1:]]; ok {
			return tag + ` style="` + style + `"`
		}
		return tag
	}))
}

// Fragment renders Markdown as HTML that is safe inside another page. source gives the address of each image.
func Fragment(markdown string, source func(Image) string, images ...Image) string {
	return fragment(clean(markdown), images, source)
}
