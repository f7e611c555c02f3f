package mcp

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	server := func(keys string) string { return `{"mcpServers": {"wiki": {` + keys + `}}}` }
	for text, want := range map[string]string{
		"":                                   "empty",
		"{\n\"mcpServers\": {},\n}":          "line 3",
		"{\n\"caf\xe9\": 1}":                 "line 2 is not UTF-8",
		`{"servers": {}}`:                    `needs "mcpServers"`,
		strings.Repeat(" ", 2<<20):           "larger than 1 MiB",
		server(`"command": "x"`):             `server "wiki": "users" must say`,
		server(`"users": "*"`):               `"users" must be a list`,
		server(`"users": ["*"]`):             `either "command"`,
		fileWith("\n" + `"users": ["*"]`):    `line 2: "users" appears twice`,
		fileWith(`"autoApprove": []`):        `"autoApprove" is not a key`,
		fileWith(`"command": "npx -y @a/b"`): `put its arguments in "args"`,
		fileWith(`"url": "secret.test"`):     `"url" must be an address`,

		server(`"command": "x", "users": ["U1, U2"]`):                          `entry 1 of "users"`,
		server(`"command": "x", "users": ["*"], "readOnly": ["get_*"]`):        "no patterns",
		fileWith(`"command": "x", "args": ["."]`):                              `set "cwd"`,
		fileWith(`"command": "x", "env": {"PORT": 80}`):                        `"env" must be`,
		fileWith(`"command": "x", "env": {"A=secret": ""}`):                    `"env" holds a name`,
		fileWith(`"command": "x", "env": {"A": "${ABSENT}"}`):                  "env.A: ABSENT is not set",
		fileWith(`"command": "x", "env": {"A": "${secret"}`):                   "write a variable as",
		fileWith(`"command": "x", "env": {"A": "${SLACK_BOT_TOKEN}"}`):         "reserved",
		fileWith(`"url": "http://a.test", "type": "sse"`):                      "streamable",
		fileWith(`"url": "http://a.test/${WIKI_TOKEN}"`):                       "not expanded",
		fileWith(`"url": "http://a.test", "env": {"A": "secret"}`):             `put credentials in "headers"`,
		fileWith(`"url": "http://a.test", "headers": {"A": "secret\n"}`):       "line break",
		`{"mcpServers": {"a b": {"command": "x", "users": ["*"]}, "a.b": {}}}`: `too like "a b"`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.100s: got %v, want %q", text, err, want)
		}
	}
}

func TestTheFileIsReadHoweverItWasSaved(t *testing.T) {
	const text = `{"theme": "dark", "mcpServers": {"Zoë's wiki": {
		"command": "./run", "cwd": "wiki", "args": ["${LEFT}"], "users": [" * "],
		"env": {"A": "${WIKI_TOKEN} ${env:WIKI_TOKEN} ${ABSENT:-x} $WIKI_TOKEN"}}}}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		servers, err := load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		c := servers.servers[0].config
		equal(t, "names", []string{c.Name, c.prefix}, []string{"Zoë's wiki", "Zo_s_wiki__"})
		equal(t, "command", filepath.IsAbs(c.Cwd) && c.Command == filepath.Join(c.Cwd, "run"), true)
		equal(t, "args", c.Args, []string{"${LEFT}"})
		equal(t, "env", c.Env["A"], token+" "+token+" x $WIKI_TOKEN")
		equal(t, "admitted", []bool{c.admits("U9"), c.admits("")}, []bool{true, false})
	}
}
