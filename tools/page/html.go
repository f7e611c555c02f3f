package page

import (
	"cmp"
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

// convertWithin gives up when ctx ends and survives a panic, since the
// libraries that it feeds with a stranger's markup take no deadline.
func convertWithin(ctx context.Context, source string, address *url.URL) (content, error) {
	type outcome struct {
		content content
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- outcome{err: errTangled}
			}
		}()
		c, err := convert(ctx, source, address)
		done <- outcome{c, err}
	}()
	select {
	case o := <-done:
		return o.content, o.err
	case <-ctx.Done():
		return content{}, explain(ctx.Err())
	}
}

func convert(ctx context.Context, source string, address *url.URL) (content, error) {
	doc, err := parseBounded(ctx, source)
	if err != nil {
		return content{}, err
	}
	title := oneLine(doc.Find("title").Not("svg title").First().Text())
	if base, err := address.Parse(doc.Find("base[href]").AttrOr("href", "")); err == nil {
		address = base
	}
	body := doc.Find("body")
	removeUnread(body)
	title = cmp.Or(title, oneLine(body.Find("h1").First().Text()))
	for _, root := range body.Nodes {
		flatten(root, maxDepth)
	}
	simplifyTables(body)
	arrange(doc, address)
	joinText(doc.Get(0))
	text, err := markdown(doc.Get(0), address)
	if err != nil {
		return content{}, errTangled
	}
	return content{title: fmt.Sprintf("%.*s", maxTitleLength, title), text: text}, nil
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

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
