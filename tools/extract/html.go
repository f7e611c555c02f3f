package extract

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

const maxTitleLength = 300

const (
	// React streams visible parts of a page in hidden elements whose ids start with "S:".
	unread = `head, title, script, style, noscript, template, iframe, object, embed, svg, canvas, img, picture, video, audio,
		link, meta, input, textarea, datalist, dialog:not([open]), [aria-hidden="true"], [hidden]:not([hidden="until-found"]):not([id^="S:"])`
	cssValueEnd = `\s*(!\s*important\s*)?(;|$)`
)

var (
	hidingStyle = regexp.MustCompile(`(?i)(^|;)\s*(display\s*:\s*none|visibility\s*:\s*(hidden|collapse))` + cssValueEnd)
	// On a container these are tricks of layout and animation, so they count only on bare text.
	fadingStyle = regexp.MustCompile(`(?i)(^|;)\s*(font-size|opacity)\s*:\s*0(\.0+)?[a-z%]*` + cssValueEnd)
)

func readHTML(ctx context.Context, from source) (Content, error) {
	return within(ctx, htmlNeed(from.data), errTangled, func(ctx context.Context) (Content, error) {
		markup, err := from.decode(htmlCharset)
		if err != nil {
			return Content{}, err
		}
		content, err := convert(ctx, markup.Text, from.address, from.enough)
		content.Remarks = markup.Remarks
		return content, err
	})
}

func convert(ctx context.Context, source string, address *url.URL, enough int) (Content, error) {
	doc, err := parseBounded(ctx, source)
	if err != nil {
		return Content{}, err
	}
	title := oneLine(doc.FindMatcher(goquery.Single("title:not(svg title)")).Text())
	if base, err := address.Parse(doc.Find("base[href]").AttrOr("href", "")); err == nil {
		address = base
	}
	body := doc.FindMatcher(goquery.Single("body"))
	if body.Length() == 0 { // It is a set of frames.
		return Content{}, nil
	}
	removeUnread(body)
	if title == "" {
		title = body.FindMatcher(goquery.Single("h1")).Text()
	}
	flatten(body.Get(0), maxDepth)
	simplifyTables(body)
	arrange(doc, body, address)
	if enough > 0 {
		shorten(body.Get(0), enough)
	}
	joinText(doc.Get(0))
	text, err := markdown(doc.Get(0), address)
	if err != nil {
		return Content{}, errTangled
	}
	return Content{Title: shortTitle(title), Text: text}, nil
}

// removeUnread removes what is not text, and text that the markup hides.
func removeUnread(body *goquery.Selection) {
	body.Find(unread).Remove()
	for _, element := range body.Find("[style]").EachIter() {
		style := element.AttrOr("style", "")
		if hidingStyle.MatchString(style) || fadingStyle.MatchString(style) && element.Children().Length() == 0 {
			element.Remove()
		}
	}
}

func shortTitle(title string) string { return fmt.Sprintf("%.*s", maxTitleLength, oneLine(title)) }

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
