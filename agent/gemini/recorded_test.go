package gemini

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"chief/agent"
)

// recordings gives each file's expected outcome, by its number.
var recordings = map[string]string{
	"01": "3 calls", "02": "text", "03": "2 calls", "04": "1 calls", "05": "text", "06": "1 calls",
	"07": "text", "08": "1 calls", "09": "text", "10": "truncated", "11": "garbled", "12": "blocked",
	"13": "blocked", "14": "blocked", "15": "garbled", "16": "passing", "17": "passing", "18": "lasting",
	"19": "lasting", "20": "passing", "21": "text", "22": "text",
	"1": "lasting", "2": "quota", "3": "passing", "4": "garbled", "5": "garbled",
}

func TestRecordedReplies(t *testing.T) {
	dir := os.Getenv("CHIEF_SAMPLES_DIR")
	if dir == "" {
		t.Skip("CHIEF_SAMPLES_DIR is not set")
	}
	var paths []string
	for _, pattern := range []string{"[0-9]*", "synthetic/[0-9]*"} {
		found, _ := filepath.Glob(filepath.Join(dir, "gemini", pattern))
		paths = append(paths, found...)
	}
	equal(t, "files", len(paths), len(recordings))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkRecording(t, path) })
	}
}

func checkRecording(t *testing.T, path string) {
	body, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	name := filepath.Base(path)
	number, _, _ := strings.Cut(name, "-")
	var streamed strings.Builder
	reply, err := replay(t, name, body).Generate(t.Context(), ask(), func(delta string) { streamed.WriteString(delta) })

	if totals := regexp.MustCompile(`"totalTokenCount":\s*(\d+)`).FindAllSubmatch(body, -1); totals != nil {
		equal(t, "tokens", strconv.Itoa(reply.Usage.Total()), string(totals[len(totals)-1][1]))
	}
	if err != nil {
		got := failure(t, err)
		equal(t, "outcome", string(got.Kind), recordings[number])
		equal(t, "key leaked", strings.Contains(got.Error(), "key1234"), false)
		equal(t, "delay", got.RetryAfter, map[string]time.Duration{"20": 34400 * time.Millisecond}[number])
		return
	}
	equal(t, "outcome", describe(reply), recordings[number])
	equal(t, "streamed text", streamed.String(), reply.Message.Text())

	var got, want []string
	for _, part := range reply.Message.Parts {
		if part.Signature != nil {
			got = append(got, base64.StdEncoding.EncodeToString(part.Signature))
		}
	}
	for _, match := range regexp.MustCompile(`"thoughtSignature":\s*"([^"]+)"`).FindAllSubmatch(body, -1) {
		want = append(want, string(match[1]))
	}
	equal(t, "signatures", got, want)
}

func describe(reply agent.Reply) string {
	if n := len(reply.Message.Calls()); n > 0 {
		return fmt.Sprint(n, " calls")
	}
	if reply.Truncated {
		return "truncated"
	}
	return "text"
}

// replay returns a model whose server answers with a recording. A unary one becomes one event.
func replay(t *testing.T, name string, body []byte) *Model {
	status := http.StatusOK
	if _, code, ok := strings.Cut(name, "-http"); ok {
		status, _ = strconv.Atoi(code[:3])
	} else if filepath.Ext(name) == ".json" {
		event := bytes.NewBufferString("data: ")
		if err := json.Compact(event, body); err != nil {
			t.Fatal(err)
		}
		body = append(event.Bytes(), "\r\n\r\n"...)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	return connect(t, Config{APIKey: "key1234", Model: "recorded", BaseURL: server.URL})
}
