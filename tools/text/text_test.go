package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestBytesBecomeTextAndTheEncodingIsNamed(t *testing.T) {
	ascii := strings.Repeat("plain ", 400)
	for name, c := range map[string]struct {
		data, declared, want string
		taken                Encoding
	}{
		"empty":                {"", "", "", UTF8},
		"ASCII":                {"plain", "", "plain", UTF8},
		"UTF-8 with a mark":    {"\ufeffKöln", "", "Köln", UTF8},
		"UTF-8 that is late":   {ascii + "Köln", "", ascii + "Köln", UTF8},
		"Windows":              {"K\xf6ln \x80", "", "Köln €", "windows-1252"},
		"Windows that is late": {ascii + "K\xf6ln", "", ascii + "Köln", "windows-1252"},
		"UTF-16 with a mark":   {"\xff\xfeK\x00\xf6\x00", "", "Kö", "utf-16le"},
		"declared":             {"\x89\x63\x8b\xc6", "Shift_JIS", "営業", "shift_jis"},
		"declared, in 7 bits":  {"\x1b$B1D6H\x1b(B", "iso-2022-jp", "営業", "iso-2022-jp"},
		"declared as nonsense": {"Köln", "no such thing", "Köln", UTF8},
		"a late stray byte":    {"Köln" + ascii + "\xc5", "", "Köln" + ascii + "\ufffd", brokenUTF8},
	} {
		got, taken := Decode([]byte(c.data), c.declared)
		if got != c.want || taken != c.taken {
			t.Errorf("%s: got %q as %s, want %q as %s", name, got, taken, c.want, c.taken)
		}
		if told := strings.Contains(taken.Remark(), "read as "+string(taken)); told == (taken == UTF8) {
			t.Errorf("%s: the remark is %q", name, taken.Remark())
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfeK\x00\xf6"), "")
	f.Add([]byte("\x89\x63\x8b"), "sjis")
	f.Fuzz(func(t *testing.T, data []byte, declared string) {
		if got, taken := Decode(data, declared); !utf8.ValidString(got) || taken == "" {
			t.Errorf("got %q as %q", got, taken)
		}
	})
}
