package config

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	mailbox = "SMTP_HOST=h|SMTP_FROM=a@example.com|IMAP_USERNAME=a|IMAP_PASSWORD=hush|"
	oauth   = "MAIL_OAUTH_TOKEN_URL=https://example.com/token|MAIL_OAUTH_CLIENT_ID=id|MAIL_OAUTH_CLIENT_SECRET=hush|"
)

// settings reads "A=1|B=2".
func settings(list string) map[string]string {
	env := map[string]string{}
	for entry := range strings.SplitSeq(list, "|") {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func mustParse(t *testing.T, list string) Config {
	t.Helper()
	cfg, err := Parse(settings(list))
	if err != nil {
		t.Fatalf("%s: %v", list, err)
	}
	return cfg
}

func TestNothingSetStartsAndSaysWhatIsOff(t *testing.T) {
	cfg := mustParse(t, "SLACK_BOT_TOKEN=  |SMTP_PORT=")
	missing := strings.Join(cfg.Missing(), "\n")
	for _, name := range []string{"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "GEMINI_API_KEY", "SMTP_HOST"} {
		if !strings.Contains(missing, name) {
			t.Errorf("%s is not named in %q", name, missing)
		}
	}
	full := mustParse(t, "SLACK_BOT_TOKEN=xoxb-1|SLACK_APP_TOKEN=xapp-1|GEMINI_API_KEY=k|"+mailbox+"IMAP_HOST=h")
	if got := full.Missing(); got != nil {
		t.Errorf("with everything set, Missing() = %q", got)
	}
}

func TestValuesAndDefaults(t *testing.T) {
	home, _ := os.UserHomeDir()
	configDir, _ := os.UserConfigDir()
	transport := func(c Config) any { return fmt.Sprint(c.SMTP.Port, " ", c.SMTP.TLS) }
	providers := func(c Config) any { return strings.Join(c.Search.Providers, " ") }
	inbox := func(c Config) any { return fmt.Sprint(c.IMAP.Port, " ", c.IMAP.TLS, " ", c.IMAP.AuthServer) }
	model := func(c Config) any { return []any{c.ModelOn(), c.OpenAI} }
	fallback := func(c Config) any { return c.Gemini.FallbackModel }
	tokens := func(c Config) any { return []int{c.DailyTokens, c.TaskDailyTokens} }
	for _, tt := range []struct {
		env  string
		get  func(Config) any
		want any
	}{
		{"", transport, "587 starttls"},
		{"SMTP_PORT=465", transport, "465 tls"},
		{"SMTP_TLS=TLS", transport, "465 tls"},
		{"SMTP_PORT= 1025 |SMTP_TLS=none", transport, "1025 none"},
		{mailbox + "IMAP_HOST=IMAP.gmail.com", inbox, "993 tls [mx.google.com]"},
		{mailbox + "IMAP_HOST=outlook.office365.com", inbox, "993 tls [mx.microsoft.com]"},
		{mailbox + "IMAP_HOST=imap.host.co.uk|IMAP_PORT=143", inbox, "143 starttls [*.host.co.uk *.example.com]"},
		{mailbox + "IMAP_HOST=127.0.0.1|IMAP_TLS=none", inbox, "143 none [*.example.com]"},
		{mailbox + "IMAP_HOST=imap.gmail.com|IMAP_AUTH_SERVER=MX.example.org", inbox, "993 tls [mx.example.org]"},
		{mailbox + oauth + "IMAP_HOST=h|IMAP_PASSWORD=", func(c Config) any { return c.MailOAuth.On() }, true},
		{"OPENAI_API_KEY=k|OPENAI_MODEL=m|OPENAI_BASE_URL=nonsense", model, []any{false, OpenAI{}}},
		{"CHIEF_PROVIDER=OpenAI|OPENAI_MODEL=q:4b|OPENAI_BASE_URL=http://h/v1/", model, []any{true, OpenAI{"http://h/v1", "q:4b", ""}}},
		{"CHIEF_PROVIDER=openai|OPENAI_MODEL= m|OPENAI_API_KEY=k\n|OPENAI_BASE_URL=http://h/ ", func(c Config) any { return c.OpenAI == OpenAI{"http://h", "m", "k"} }, true},
		{"GEMINI_MODEL=models/gemini-3.5-flash-lite", fallback, ""},
		{"", fallback, "gemini-3.5-flash-lite"},
		{"GEMINI_FALLBACK_MODEL=None", fallback, ""},
		{"GEMINI_MODEL=gemini-3.5-flash-lite", fallback, ""},
		{"", func(c Config) any { return []any{c.RetentionDays, c.LogFormat} }, []any{90, LogText}},
		{"CHIEF_PUBLIC_URL=https://example.com/", func(c Config) any { return c.PublicURL }, "https://example.com"},
		{"CHIEF_OWNER_EMAIL=Dana <d@example.com>", func(c Config) any { return c.OwnerEmail }, "d@example.com"},
		{"", providers, "duckduckgo tavily"},
		{"BRAVE_API_KEY=k|SEARXNG_URL=http://localhost:8080", providers, "duckduckgo tavily brave searxng"},
		{"CHIEF_SEARCH=Brave, tavily,brave|BRAVE_API_KEY=k", providers, "brave tavily"},
		{"CHIEF_SEARCH=none", providers, ""},
		{"", tokens, []int{2_000_000, 500_000}},
		{"CHIEF_DAILY_TOKENS=3,000,000|CHIEF_TASK_DAILY_TOKENS=1_000", tokens, []int{3_000_000, 1000}},
		{"", func(c Config) any { return c.Slack.APIURL }, "https://slack.com/api/"},
		{"SLACK_API_URL=http://localhost:1/api/", func(c Config) any { return c.Slack.APIURL }, "http://localhost:1/api/"},
		{"CHIEF_PROVIDER=gemini", func(c Config) any { return c.Gemini.Model }, "gemini-3.8-flash"},
		{"", func(c Config) any { return c.HTTPAddr }, "127.0.0.1:8400"},
		{"", func(c Config) any { return c.DataDir }, filepath.Join(configDir, "chief")},
		{"CHIEF_DATA_DIR=~/data", func(c Config) any { return c.DataDir }, filepath.Join(home, "data")},
		{"CHIEF_FETCH_ALLOW=10.1.2.3/16, ::1", func(c Config) any { return fmt.Sprint(c.FetchAllow) }, "[10.1.0.0/16 ::1/128]"},
		{"CHIEF_ALLOWED_USERS=U01, W02", func(c Config) any { return c.AllowedUsers }, []string{"U01", "W02"}},
		{"CHIEF_TIMEZONE=Asia/Tokyo|TZ=Europe/Paris", func(c Config) any { return c.Zone.String() }, "Asia/Tokyo"},
		{"TZ=:Europe/Paris", func(c Config) any { return c.Zone.String() }, "Europe/Paris"},
		{"CHIEF_LOG_LEVEL=DEBUG", func(c Config) any { return c.LogLevel }, slog.LevelDebug},
		{
			"SMTP_HOST=[::1]|SMTP_TLS=none|SMTP_USERNAME=a@example.com|SMTP_PASSWORD=p",
			func(c Config) any { return c.SMTP },
			SMTP{"::1", 587, "a@example.com", "p", mail.Address{Address: "a@example.com"}, NoTLS},
		},
	} {
		if diff := cmp.Diff(tt.want, tt.get(mustParse(t, tt.env))); diff != "" {
			t.Errorf("%s:\n%s", tt.env, diff)
		}
	}
}

func TestProblemsNameTheSettingAndNeverAValue(t *testing.T) {
	const server = "SMTP_HOST=mail.example.com|SMTP_FROM=a@example.com|"
	for env, want := range map[string]string{
		"SLACK_BOT_TOKEN=xoxb-hush":                                 "SLACK_APP_TOKEN is missing",
		"SLACK_APP_TOKEN=xapp-hush":                                 "SLACK_BOT_TOKEN is missing",
		"SLACK_BOT_TOKEN=xapp-hush|SLACK_APP_TOKEN=xoxb-hush":       "are swapped",
		"SLACK_BOT_TOKEN=xoxp-hush|SLACK_APP_TOKEN=xapp-hush":       "SLACK_BOT_TOKEN is a user token",
		"SLACK_BOT_TOKEN=xoxb-hush|SLACK_APP_TOKEN=hush":            "starts with xapp-",
		"GEMINI_API_KEY=hush\u200b":                                 "GEMINI_API_KEY contains",
		"GEMINI_MODEL=Gemini Flash":                                 "GEMINI_MODEL must",
		"GEMINI_MODEL=../hush":                                      "GEMINI_MODEL must",
		"GEMINI_FALLBACK_MODEL=Flash Lite":                          "GEMINI_FALLBACK_MODEL must",
		"GEMINI_API_KEY=hush\nkey":                                  "GEMINI_API_KEY contains",
		"GOOGLE_GEMINI_BASE_URL=localhost:80":                       "GOOGLE_GEMINI_BASE_URL must",
		"CHIEF_PROVIDER=openai|OPENAI_API_KEY=hush\nkey":            "OPENAI_API_KEY contains",
		"CHIEF_PROVIDER=openai|OPENAI_BASE_URL=hush":                "OPENAI_BASE_URL must",
		"SLACK_API_URL=localhost:80":                                "SLACK_API_URL must",
		"SEARXNG_URL=https://me:hush@example.com":                   "remove the login",
		"SMTP_HOST=example.com:587|SMTP_FROM=a@example.com":         "goes in SMTP_PORT",
		"SMTP_HOST=h|SMTP_USERNAME=apikey|SMTP_PASSWORD=hush":       "SMTP_FROM is missing",
		"SMTP_HOST=h|SMTP_FROM=hush":                                "SMTP_FROM must",
		"SMTP_PORT=70000":                                           "SMTP_PORT must",
		"SMTP_TLS=true":                                             "SMTP_TLS must be one of",
		server + "SMTP_USERNAME=u":                                  "SMTP_PASSWORD is missing",
		server + "SMTP_PASSWORD=hush":                               "SMTP_USERNAME is missing",
		server + "SMTP_USERNAME=u|SMTP_PASSWORD=hush|SMTP_TLS=none": "unencrypted",
		"CHIEF_SEARCH=brave":                                        "BRAVE_API_KEY",
		"CHIEF_SEARCH=searxng":                                      "SEARXNG_URL",
		"CHIEF_SEARCH=none,tavily":                                  "CHIEF_SEARCH must",
		"CHIEF_DATABASE_URL=mysql://me:hush@db/chief":               "must start with postgres://",
		"CHIEF_DATABASE_URL=postgres://me:1#hush@db/chief":          "%23",
		"CHIEF_PROVIDER=hush":                                       "CHIEF_PROVIDER must be one of",
		"CHIEF_PROVIDER=openai|OPENAI_API_KEY=hush":                 "OPENAI_MODEL is missing",
		"CHIEF_PROVIDER=openai|OPENAI_MODEL=m":                      "OPENAI_API_KEY is missing",
		"CHIEF_PUBLIC_URL=https://example.com/hush":                 "no path",
		"CHIEF_OWNER_EMAIL=hush":                                    "CHIEF_OWNER_EMAIL must",
		"CHIEF_RETENTION_DAYS=6":                                    "from 7",
		"IMAP_HOST=h":                                               "IMAP_HOST needs SMTP_HOST",
		mailbox + "IMAP_HOST=h|IMAP_TLS=none":                       "unencrypted",
		mailbox + "IMAP_HOST=h|IMAP_PASSWORD=":                      "IMAP_PASSWORD is missing",
		mailbox + "IMAP_HOST=h|IMAP_AUTH_SERVER=*":                  "IMAP_AUTH_SERVER must",
		mailbox + oauth + "IMAP_HOST=h":                             "would not be used",
		server + oauth + "SMTP_USERNAME=u|SMTP_TLS=none":            "unencrypted",
		"MAIL_OAUTH_REFRESH_TOKEN=hush":                             "MAIL_OAUTH_TOKEN_URL is missing",
		oauth + "MAIL_OAUTH_TOKEN_URL=http://example.com":           "must start with https://",
		"CHIEF_DATA_DIR=$HOME/chief":                                "CHIEF_DATA_DIR cannot",
		"CHIEF_HTTP_ADDR=8400":                                      "CHIEF_HTTP_ADDR must",
		"CHIEF_FETCH_ALLOW=intranet":                                "CHIEF_FETCH_ALLOW must",
		"CHIEF_ALLOWED_USERS=@dana":                                 "CHIEF_ALLOWED_USERS must",
		"CHIEF_ALLOWED_USERS=,":                                     "lists nothing",
		"CHIEF_TIMEZONE=EST":                                        "CHIEF_TIMEZONE must",
		"CHIEF_TIMEZONE=Local":                                      "CHIEF_TIMEZONE must",
		"CHIEF_TIMEZONE=Mars/Olympus":                               "CHIEF_TIMEZONE must",
		"CHIEF_DAILY_TOKENS=1,5":                                    "CHIEF_DAILY_TOKENS must",
		"CHIEF_TASK_DAILY_TOKENS=0":                                 "CHIEF_TASK_DAILY_TOKENS must",
	} {
		_, err := Parse(settings(env + "|CHIEF_LOG_LEVEL=hush"))
		got := fmt.Sprint(err)
		if !strings.Contains(got, want) || !strings.Contains(got, "CHIEF_LOG_LEVEL") || strings.Contains(got, "hush") {
			t.Errorf("%s: got %q, want %q beside the other problem, and no value", env, got, want)
		}
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	cfg := mustParse(t, "SLACK_BOT_TOKEN=xoxb-hush1|SLACK_APP_TOKEN=xapp-hush2|GEMINI_API_KEY=hush3|"+
		`SMTP_PASSWORD=a "hush4|TAVILY_API_KEY=hush5|BRAVE_API_KEY=hush5-hush6`)
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb, cfg)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "all", cfg, "one", cfg.SMTP.Password)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "all", cfg, "one", cfg.SMTP.Password)
	if strings.Contains(out.String(), "hush") {
		t.Errorf("a secret was printed: %s", &out)
	}
	got := cfg.Redact(`xoxb-hush1 xapp-hush2 hush3 a "hush4 a+%22hush4 a \"hush4 hush5 hush5-hush6 end`)
	if want := strings.Repeat("[redacted] ", 8) + "end"; got != want {
		t.Errorf("Redact = %q, want %q", got, want)
	}
}

func TestRedactKnowsEverySecret(t *testing.T) {
	cfg := mustParse(t, mailbox+oauth+"IMAP_HOST=h|IMAP_PASSWORD=one|SMTP_USERNAME=u|MAIL_OAUTH_REFRESH_TOKEN=two|"+
		"CHIEF_PROVIDER=openai|OPENAI_MODEL=m|OPENAI_API_KEY=three|CHIEF_DATABASE_URL=postgres://me:fo%20ur@db/c?password=five")
	got := cfg.Redact("hush one two three fo ur fo%20ur five " + cfg.DatabaseURL.Reveal() + " end")
	if want := strings.Repeat("[redacted] ", 8) + "end"; got != want {
		t.Errorf("Redact = %q, want %q", got, want)
	}
}

func TestMachineZoneHasAnIANAName(t *testing.T) {
	link, file := filepath.Join(t.TempDir(), "localtime"), filepath.Join(t.TempDir(), "timezone")
	expect := func(setupErr error, want string) {
		t.Helper()
		if got := machineZone("Local", link, file).String(); setupErr != nil || got != want {
			t.Errorf("zone = %s, want %s (setup: %v)", got, want, setupErr)
		}
	}
	expect(nil, "UTC")
	expect(os.WriteFile(file, []byte("Asia/Tokyo\n"), 0o600), "Asia/Tokyo")
	expect(os.Symlink("/var/db/timezone/zoneinfo/Europe/Berlin", link), "Europe/Berlin")
}

func TestExampleListsExactlyTheSettingsThatAreRead(t *testing.T) {
	const example = "../.env.example"
	if active, err := readDotenv(example); err != nil || len(active) > 0 {
		t.Fatalf("want every setting commented out, got %v, %v", active, err)
	}
	data, err := os.ReadFile(example)
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]bool{"TZ": true} // read, but not offered
	values := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^#(\w+)=(.*)$`).FindAllStringSubmatch(string(data), -1) {
		listed[match[1]], values[match[1]] = true, match[2]
	}
	read := map[string]bool{}
	r := reader{lookup: func(name string) string {
		read[name] = true
		return values[name]
	}}
	r.config()
	if diff := cmp.Diff(read, listed); diff != "" || r.problems != nil {
		t.Errorf("problems with the examples: %v; -read +listed:\n%s", r.problems, diff)
	}
}
