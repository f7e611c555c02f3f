package config

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func saveDotenv(t *testing.T, content string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDotenvAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("SMTP_PASSWORD=pä\r\n")
	for content, want := range map[string]string{
		utf16:                                  "pä",
		"\uFEFFSMTP_PASSWORD=p\r\nA=b\r\n":     "p",
		"# mail\r\rexport SMTP_PASSWORD = p\r": "p",
		"SMTP_PASSWORD=p\u00a0#\u00a0note":     "p",
		"smtp_password=p":                      "p",
		"SMTP_PASSWORD=pa$$W0RD$X":             "pa$$W0RD$X",
		`SMTP_PASSWORD="pa$WORD\n" # "mine"`:   `pa$WORD\n`,
		`SMTP_PASSWORD='${A} #\\"'`:            `${A} #\\"`,
		"SMTP_PASSWORD=#a#b=c":                 "#a#b=c",
		"SMTP_PASSWORD=it's me # a # note":     "it's me",
		"SMTP_PASSWORD= # ask IT":              "",
		"SMTP_PASSWORD=old\nSMTP_PASSWORD=new": "new",
	} {
		saveDotenv(t, content)
		if env, err := readDotenv(".env"); err != nil || env["SMTP_PASSWORD"] != want {
			t.Errorf("%q: got %q, %v; want %q", content, env, err, want)
		}
	}
}

func TestUnclearDotenvIsRefusedWithoutQuotingIt(t *testing.T) {
	for line, want := range map[string]string{
		"xoxb-hush":               "line 2: write NAME=value",
		`SMTP_PASSWORD="hush`:     "line 2: put straight quotes",
		`SMTP_PASSWORD="hush\"x"`: "line 2: put straight quotes",
		"SMTP_PASSWORD=“hush”":    "line 2: put straight quotes",
		"SMTP_PASSWORD=hush #1":   "single quotes",
		"SMTP_PASSWORD=${hush}":   "not expanded",
		`SMTP_PASSWORD="hush\$"`:  "not expanded",
		"SMTP_PASSWORD=hush\xe4":  "UTF-8",
		"A\x00=\x00hush":          "UTF-8",
	} {
		saveDotenv(t, "# settings\n"+line+"\nGEMINI_API_KEY=\"hush\"\n")
		_, err := Load()
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("%q: got %q, want %q and no value", line, got, want)
		}
	}
}

func TestAnyPasswordSurvivesSingleQuotes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("aZ0 #$\\\"{}=`é密")
	for range 2000 {
		var password strings.Builder
		for range rng.IntN(12) {
			password.WriteRune(alphabet[rng.IntN(len(alphabet))])
		}
		if _, got, err := parseAssignment("SMTP_PASSWORD='" + password.String() + "' # it's mine"); err != nil || got != password.String() {
			t.Fatalf("%q came back as %q, %v", &password, got, err)
		}
	}
}

func TestEnvironmentWinsAndIsLeftAlone(t *testing.T) {
	saveDotenv(t, "GEMINI_MODEL=file\nGEMINI_API_KEY=file\nCHIEF_DAILY_TOKENS=7\n")
	t.Setenv("GEMINI_MODEL", "real")
	t.Setenv("GEMINI_API_KEY", "")
	t.Setenv("CHIEF_DAILY_TOKENS", "") // has it restored afterwards
	if err := os.Unsetenv("CHIEF_DAILY_TOKENS"); err != nil {
		t.Fatal(err)
	}
	cfg, err := Load()
	if err != nil || cfg.Gemini.Model != "real" || cfg.Gemini.On() || cfg.DailyTokens != 7 {
		t.Errorf("got %+v, %v", cfg, err)
	}
	if _, set := os.LookupEnv("CHIEF_DAILY_TOKENS"); set {
		t.Error("Load changed the environment")
	}
}
