package rest_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"chief/core"
	"chief/tools/rest"
)

type service func() (*http.Response, error)

func (s service) RoundTrip(*http.Request) (*http.Response, error) { return s() }

func (s service) client() *rest.Client { return rest.New("Acme", &http.Client{Transport: s}, nil) }

func answer(status int, retryAfter, body string) service {
	return func() (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: io.NopCloser(strings.NewReader(body))}, nil
	}
}

func failure(err error) service { return func() (*http.Response, error) { return nil, err } }

const address = "http://127.0.0.1/search?q=MARKED"

func TestFaultsArePassingOrLastingAndQuoteNothing(t *testing.T) {
	for name, c := range map[string]struct {
		service
		calls   int
		passing bool
		says    string
	}{
		"throttled":           {answer(429, "2", ""), 4, true, "too many requests"},
		"throttled for long":  {answer(429, "600", ""), 1, true, "too many requests"},
		"throttled by a 403":  {answer(403, "", `{"error":{"code":403,"errors":[{"reason":"userRateLimitExceeded"}]}}`), 4, true, "too many requests"},
		"a gateway's page":    {answer(502, "", "<html>MARKED"), 4, true, "out of order"},
		"a page for an API":   {answer(200, "", "<html>MARKED"), 4, true, "could not be read"},
		"no network":          {failure(errors.New("MARKED")), 4, true, "did not answer"},
		"an API that is off":  {answer(403, "", `{"error":{"errors":[{"reason":"accessNotConfigured"}]}}`), 1, false, "must enable"},
		"no mailbox":          {answer(404, "", `{"error":{"code":"MailboxNotEnabledForRESTAPI"}}`), 1, false, "no mailbox"},
		"a bad request":       {answer(400, "", `{"error":{"code":"MARKED","message":"MARKED"}}`), 1, false, "refused"},
		"a grant that's over": {failure(core.Refusal("connect again")), 1, false, "connect again"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls, began := 0, time.Now()
				err := service(func() (*http.Response, error) { calls++; return c.service() }).client().Get(t.Context(), address, &struct{}{})
				if calls != c.calls || rest.Passing(err) != c.passing || core.IsRefusal(err) == c.passing {
					t.Errorf("%d calls, passing %t: %v", calls, rest.Passing(err), err)
				}
				if !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "MARKED") {
					t.Errorf("it says %q", err)
				}
				if waited := time.Since(began); name == "throttled" && waited != 6*time.Second {
					t.Errorf("waited %v, not as it was told", waited)
				}
			})
		})
	}
}

func TestAPersonsCalendarAndMailMakeFourCallsAtOnceBetweenThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrived, release := make(chan bool, 10), make(chan bool)
		graph := &http.Client{Transport: service(func() (*http.Response, error) {
			arrived <- true
			<-release
			return answer(200, "", "")()
		})}
		clients := []*rest.Client{rest.NewGraph(graph), rest.NewGraph(graph)}
		var calls sync.WaitGroup
		for i := range cap(arrived) {
			calls.Go(func() { _ = clients[i%2].Within(1+i).Get(t.Context(), address, nil) })
		}
		synctest.Wait()
		if len(arrived) != 4 {
			t.Errorf("%d calls at once", len(arrived))
		}
		close(release)
		calls.Wait()
	})
}

func TestAListThatNeverEndsIsRefused(t *testing.T) {
	client := answer(200, "", `{"nextPageToken":"again"}`).client()
	if _, err := rest.List[rest.GooglePage[int]](t.Context(), client, address, rest.All, nil); !core.IsRefusal(err) {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerPastItsLimitIsNotDownloaded(t *testing.T) {
	body := strings.NewReader(strings.Repeat("x", 4<<20))
	client := service(func() (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	}).client()
	err := client.Within(1<<20).Get(t.Context(), address, new([]byte))
	if !rest.Is(err, http.StatusRequestEntityTooLarge) || body.Len() != 3<<20-1 {
		t.Errorf("got %v, with %d bytes left", err, body.Len())
	}
}
