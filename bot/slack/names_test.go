package slack

import "testing"

func TestOnlyALinkToAMessageIsLiveOnACard(t *testing.T) {
	const link = "https://home.slack.com/archives/C01/p1799139600000100"
	for text, want := range map[string]string{
		"see " + link + ".":                           "see <" + link + "|view message>.",
		link + "?thread_ts=1799139600.000001&cid=C01": "<" + link + "?thread_ts=1799139600.000001&amp;cid=C01|view message>",
		link + "?secret=1":                            "<" + link + "|view message>?secret=1",
		"https://home.slack.com.example/archives/C01/p1799139600000100": "https://home.slack.com.example/archives/C01/p1799139600000100",
	} {
		if got := escape(text); got != want {
			t.Errorf("escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOnlyWholeNamesBecomeMentions(t *testing.T) {
	people := map[string]string{"U1": "@Al", "U2": "@Al Roy", "U3": "@李", "U4": "@A. (Ops)"}
	got := withPings("@Al @Al Roy, @Alé, ops@Al.example, @李さん, @A. (Ops)!", people)
	if want := "<@U1> <@U2>, @Alé, ops@Al.example, <@U3>さん, <@U4>!"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
