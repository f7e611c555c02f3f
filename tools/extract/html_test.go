package extract

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

var shop = &url.URL{Scheme: "https", Host: "shop.example", Path: "/a/b"}

func TestHTMLBecomesMarkdown(t *testing.T) {
	for name, tc := range map[string]struct{ html, want string }{
		"list":           {"<h2>Stock</h2><ul><li>a_b &lt; 3 &amp; up<li><s>$9</s> $7</ul>", "## Stock\n\n- a_b < 3 & up\n- ~~$9~~ $7"},
		"table":          {"<table><tr><th>Plan<th>Price<tr><td>Pro<td>$20</table>", "| Plan | Price |\n|---|---|\n| Pro | $20 |"},
		"rich table":     {"<table><tr><td>10<td>20<tr><td colspan=99999999>wide</table>", "10 | 20\n\nwide"},
		"spans":          {"<span>Model 3</span><span>499</span>", "Model 3 499"},
		"raised":         {"$19<sup>99</sup> a<!-- -->b", "$19^99 ab"},
		"entity in code": {"<code>&amp;lt;</code>", "`&lt;`"},
		"code":           {"<pre><span>a</span><span>.b</span> &lt; c</pre>", "```\na.b < c\n```"},
		"links": {
			`See<a href="../x_(y)?b=2&amp;a"> this </a>or <a href="javascript:go()">that</a> <a href="#top">top</a><a href="/i"><img src=i.png alt=pic></a>`,
			"See [this](https://shop.example/x_%28y%29?b=2&a) or that top",
		},
		"base": {`<base href="https://cdn.example/d/"><a href=e><h3>Card</h3><p>text</p></a>`, "[**Card** text](https://cdn.example/d/e)"},
		"hidden": {
			`<p>seen<script>a</script><!-- b --><span hidden>c</span><span style="color:red; DISPLAY : none !important">d</span>` +
				`<span style="font-size:0px">e</span><template>f</template><img src=g alt=g><i aria-hidden=true>h</i></p>` +
				`<div style="font-size:0"><p style="font-size:0.9em">also</p></div>`,
			"seen\n\nalso",
		},
		"menu goes last": {`<nav><a href=/p>Pricing</a></nav><p>Hello`, "Hello\n\n[Pricing](https://shop.example/p)"},
	} {
		if got, err := convert(t.Context(), tc.html, shop, 0); err != nil || got.Text != tc.want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got.Text, err, tc.want)
		}
	}
}

func TestAnArticleComesFirstAndThePriceBesideItStays(t *testing.T) {
	prose := strings.Repeat("<p>"+strings.Repeat("The kettle boils quickly, quietly, and looks good on a counter. ", 5)+"</p>", 6)
	got, err := convert(t.Context(), `<title>Kettle</title><nav><a href=/>Menu</a></nav><div class=sidebar>Now $49</div>`+
		`<article><h1>Review</h1>`+prose+`<div class=widget>Sold out</div></article><footer>Imprint</footer>`, shop, 0)
	if err != nil || got.Title != "Kettle" || !strings.HasPrefix(got.Text, "# Review\n\nThe kettle") || !strings.HasSuffix(got.Text, "counter.\n\nSold out\n\nNow $49") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLinksAndSpansCannotSwellAPage(t *testing.T) {
	t.Parallel()
	for _, source := range []string{
		`<base href="/` + strings.Repeat("x", 1900) + `">` + strings.Repeat("<a href=?>x</a>", 6000),
		strings.Repeat("<table><tr><td colspan=50 rowspan=300>x<tr><td>y</table>", 1000),
	} {
		if got, err := convert(t.Context(), source, shop, 0); err != nil || len(got.Text) > MaxTextBytes*11/10 {
			t.Errorf("got %d bytes, %v", len(got.Text), err)
		}
	}
}

func TestTangledPagesAreFlattenedOrRefused(t *testing.T) {
	t.Parallel()
	for _, tag := range []string{"<div>", "<blockquote>", "<ul><li>", "<table><tr><td>"} {
		got, err := convert(t.Context(), strings.Repeat(tag, 120)+strings.Repeat("deep words, ", 100), shop, 0)
		if err != nil || strings.Count(got.Text, "deep words") != 100 || len(got.Text) > 3000 {
			t.Errorf("%s: got %d bytes, %v", tag, len(got.Text), err)
		}
	}
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	for name, source := range map[string]string{
		"deep":     strings.Repeat("<div>", 50_000),
		"wide":     strings.Repeat("<p>", maxElements+1),
		"reopened": "<p>" + unclosed.String() + strings.Repeat("<p>x", 50_000),
	} {
		if _, err := convert(t.Context(), source, shop, 0); !errors.Is(err, errTangled) {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}
