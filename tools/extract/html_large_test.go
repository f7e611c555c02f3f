package extract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func listing(size int) string {
	const item = `<li><a href="/item">An item</a> with <b>a price</b> and a few words about it.</li>`
	return "<!doctype html><title>Listing</title><h1>Listing</h1><ul>" + strings.Repeat(item, size/len(item)) + "</ul>"
}

func TestOnlyAsMuchOfAPageIsConvertedAsIsRead(t *testing.T) {
	got, err := convert(t.Context(), listing(100_000), shop, 1000)
	if err != nil || len(got.Text) < 1000 || len(got.Text) > 3000 {
		t.Errorf("got %d bytes, %v", len(got.Text), err)
	}
}

func TestAShortenedPageBeginsAsTheWholeOneDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	tags := strings.Fields("div div div p p ul li li ol table tr td th b i a span code pre h2 blockquote nav footer section dl dd br hr s sup")
	for range 300 {
		var page strings.Builder
		for i := range 120 {
			fmt.Fprintf(&page, []string{"<%s href=/x>", "<%s>", "</%s>"}[random.IntN(3)], tags[random.IntN(len(tags))])
			page.WriteString([]string{"", " ", "`", fmt.Sprint("word", i, " ")}[random.IntN(4)])
		}
		enough := 1 + random.IntN(150)
		whole, wholeErr := convert(t.Context(), page.String(), shop, 0)
		start, err := convert(t.Context(), page.String(), shop, enough)
		if want := whole.Text[:min(len(whole.Text), enough)]; err != nil || wholeErr != nil || !strings.HasPrefix(start.Text, want) {
			t.Fatalf("%s\nbegins %q, %v\nwant   %q, %v", &page, start.Text, err, want, wholeErr)
		}
	}
}

func BenchmarkLargePage(b *testing.B) {
	page := []byte(listing(1_400_000))
	for name, enough := range map[string]int{"whole": 0, "first window": 12_000} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Download(b.Context(), shop, "text/html", page, enough); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
