package page

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"chief/memory"
	"chief/tools/extract"
)

// smallPage is how much of a page is read without a share of memory.
const smallPage = 128 << 10

// transfer is the fetching of one page. Its clock stands still while it waits for memory.
type transfer struct {
	clock *time.Timer
	left  time.Duration
	since time.Time
	// share is nil until the page has proved not to be small. waited is set if it did not come at once.
	share  *memory.Share
	waited bool

	url         *url.URL // after redirects
	contentType string
	body        []byte
}

func newTransfer(timeOut func()) *transfer {
	return &transfer{clock: time.AfterFunc(readTimeout, timeOut), left: readTimeout, since: time.Now()}
}

func (t *transfer) awaitRoom(ctx context.Context, size int) (err error) {
	if t.share != nil {
		return nil
	}
	t.clock.Stop()
	paused := time.Now()
	t.left -= paused.Sub(t.since)
	_, t.share, err = memory.Take(ctx, memory.Content, size)
	t.since, t.waited = time.Now(), time.Since(paused) > time.Second
	t.clock.Reset(t.left)
	return err
}

func (t *transfer) release() {
	if t.share != nil {
		t.share.Release()
	}
}

// read counts bytes after decompression. Most servers do not say how many there will be.
func (t *transfer) read(ctx context.Context, resp *http.Response) ([]byte, error) {
	limit, err := extract.DownloadLimit(t.contentType)
	if err != nil {
		return nil, fmt.Errorf("%w: look for a web page instead", err)
	}
	tooLarge := fmt.Errorf("the page is larger than the limit of %d MB: try another source", limit>>20)
	if resp.ContentLength > limit {
		return nil, tooLarge
	}
	start, err := io.ReadAll(io.LimitReader(resp.Body, smallPage))
	if err != nil {
		return nil, explain(err)
	} else if len(start) < smallPage {
		return start, nil
	}
	size := limit
	if resp.ContentLength >= 0 {
		size = resp.ContentLength
	}
	if err := t.awaitRoom(ctx, 2*int(size)); err != nil { // Reading it in pieces and joining them takes twice its size.
		return nil, explain(err)
	}
	body, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), resp.Body), limit+1))
	if err != nil {
		return nil, explain(err)
	} else if int64(len(body)) > limit {
		return nil, tooLarge
	}
	t.share.Keep(len(body))
	return body, nil
}
