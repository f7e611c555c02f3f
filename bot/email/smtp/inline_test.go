package smtp

import (
	"net/mail"
	"strings"
	"testing"
)

func TestInlinePicturesTravelWithTheHTMLUnderTheirContentID(t *testing.T) {
	from := mail.Address{Address: "chief@example.com"}
	m := Message{
		ID: "d1", To: []string{"lee@example.com"}, Text: "chart", HTML: `<img src="cid:c1">`,
		Inline: []Attachment{{"c1", "image/png", []byte("png")}},
	}
	got, err := compose(from, m)
	for _, want := range []string{"multipart/related", "Content-Id: <c1>\r\n", "Content-Disposition: inline", "Content-Type: image/png", "cG5n"} {
		if err != nil || !strings.Contains(string(got.content), want) {
			t.Errorf("no %q in %s, %v", want, got.content, err)
		}
	}
	m.Inline[0].Name = "c1>\r\nBcc: x@example.com"
	if _, err := compose(from, m); err == nil {
		t.Error("a name became a header")
	}
}
