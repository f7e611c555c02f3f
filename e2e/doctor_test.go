package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"chief/bot/slack"
	"chief/e2e/fakegemini"
	"chief/e2e/fakeimap"
	"chief/e2e/fakesmtp"
)

// withMailServers gives the binary, which trusts no test's certificate, servers without TLS.
func (h *host) withMailServers(password string) *fakesmtp.Server {
	out := fakesmtp.New(fakesmtp.Options{Username: "chief", Password: "mail-password-71"})
	in := fakeimap.New(fakeimap.Options{Username: "chief", Password: "mail-password-71"})
	h.t.Cleanup(func() { out.Close(); in.Close() })
	h.own = settings{
		"SMTP_PORT": strconv.Itoa(out.Port), "SMTP_TLS": "none", "SMTP_USERNAME": "chief", "SMTP_PASSWORD": password,
		"IMAP_HOST": in.Host, "IMAP_PORT": strconv.Itoa(in.Port), "IMAP_TLS": "none", "IMAP_USERNAME": "chief", "IMAP_PASSWORD": password,
		"IMAP_AUTH_SERVER": fakeimap.AuthServer,
	}
	return out
}

// verdictOn returns the doctor's lines about a part.
func verdictOn(report, part string) (lines string) {
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line[min(6, len(line)):], part) {
			lines += line
		}
	}
	return lines
}

func TestDoctorTriesEverythingBesideARunningChiefAndSendsNothing(t *testing.T) {
	w := newTracker(t, "*", 0, func(context.Context, string) { t.Error("a tool was called") })
	w.script(doctorsErrand...)
	op := w.operator()
	outbox := op.withMailServers("mail-password-71")
	op.own["CHIEF_KNOWLEDGE_DIR"] = t.TempDir()
	w.must(os.WriteFile(filepath.Join(op.own["CHIEF_KNOWLEDGE_DIR"], "broken.docx"), []byte("no zip"), 0o600))
	w.web.Block("duckduckgo", true)

	report := op.fails("doctor")
	for _, part := range []string{"settings", "database", "Slack bot token", "Slack app token", "model", "SMTP", "IMAP", "search: tavily", "MCP: tracker"} {
		has(t, verdictOn(report, part), "ok  ")
	}
	has(t, verdictOn(report, "database"), "and chief is running")
	has(t, verdictOn(report, "search: duckduckgo"), "warn", "CHIEF_SEARCH")
	has(t, verdictOn(report, "knowledge"), "warn", "broken.docx")
	has(t, verdictOn(report, "MCP: down"), "FAIL", "mcp.json")
	has(t, report, "1 problem to fix")

	_, sockets := w.slack.Connections()
	equal(t, "sockets", sockets, 1)
	equal(t, "posts and mails", len(w.news())+len(outbox.Mails()), 0)
	op.own["CHIEF_HTTP_ADDR"] = w.app.Addr.String()
	has(t, op.succeeds("health"), "ok")
	w.stop()
	has(t, op.fails("health"), "not running")
}

func TestDoctorNamesEachFixAndNoSecret(t *testing.T) {
	h := newHost(t)
	h.withMailServers("wrong-password-52")
	h.own["SLACK_BOT_TOKEN"], h.own["SLACK_APP_TOKEN"], h.own["GEMINI_API_KEY"] = "xoxb-wrong-52", "xapp-wrong-52", "key-wrong-52"
	h.own["CHIEF_DATA_DIR"], h.own["CHIEF_KNOWLEDGE_DIR"] = filepath.Join(os.DevNull, "chief"), filepath.Join(h.dir, "missing")
	h.own["CHIEF_DATABASE_URL"] = "postgres://chief:db-wrong-52@" + h.web.URL[len("http://"):] + "/chief?sslmode=require"
	h.web.Block("duckduckgo", true)
	h.web.Block("tavily", true)

	report := h.fails("doctor")
	for part, fix := range map[string]string{
		"data folder": "CHIEF_DATA_DIR", "database": "CHIEF_DATABASE_URL", "Slack bot token": "SLACK_BOT_TOKEN", "Slack app token": "SLACK_APP_TOKEN",
		"model": "GEMINI_API_KEY", "SMTP": "SMTP_PASSWORD", "IMAP": "IMAP_PASSWORD", "search: tavily": "CHIEF_SEARCH", "knowledge": "CHIEF_KNOWLEDGE_DIR",
	} {
		has(t, verdictOn(report, part), "FAIL", fix)
	}
	lacks(t, report, "wrong-52", "wrong-password")

	h.own = settings{"SMTP_PORT": "many", "CHIEF_LOG_FORMAT": "xml"}
	has(t, verdictOn(h.fails("doctor"), "settings"), "SMTP_PORT", "CHIEF_LOG_FORMAT")
}

func TestDoctorFindsAMissingScopeAndAModelThatOnlyItsFallbackHides(t *testing.T) {
	h := newHost(t)
	h.script(doctorsErrand...)
	has(t, h.succeeds("doctor"), "empty until chief first starts", "off   IMAP")
	left, _ := os.ReadDir(h.env["CHIEF_DATA_DIR"])
	equal(t, "files in the data folder", len(left), 0)

	h.must(h.slack.Install([]byte(strings.Replace(slack.Manifest, `"files:write",`, "", 1))))
	h.inTurn(fakegemini.OutOfQuota(), say("pong"))
	report := h.fails("doctor")
	has(t, verdictOn(report, "Slack bot token"), "FAIL", "files:write", "chief manifest")
	has(t, verdictOn(report, "model"), "FAIL", "quota")
}
