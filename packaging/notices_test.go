package packaging

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheNoticesCoverTheModulesFontsAndScriptsInTheBinary(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("packaging needs bash")
	}
	notices := output(t, "bash", "notices.sh")
	modules := output(t, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}:{{end}}{{end}}", "..")
	texts := []string{"Bitstream Vera", "SIL OPEN FONT LICENSE", "The FreeType Project LICENSE", "Mozilla Public License", "Jason Miller"}
	for _, want := range append(strings.Fields(modules), texts...) {
		if !strings.Contains(notices, want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if extra := regexp.MustCompile(`(?m)^======== .*(chromedp|testdata/|\.go$)`).FindString(notices); extra != "" {
		t.Errorf("the notices have %q, which is only for tests or is no licence", extra)
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}
