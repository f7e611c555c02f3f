package accounts

import (
	"net/url"
	"strings"
	"testing"
)

func TestSecretsInATextAreConcealed(t *testing.T) {
	const state = "state=sABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for _, text := range []string{
		"!connect ics https://cal.example/SECRET",
		"!CONNECT  ICS\n<https://cal.example/SECRET|cal.example/SECRET>",
		"/chief connect cal.example/SECRET",
		"connect ics https://cal.example/SECRET",
		"!connect caldav ana SECRET",
		"connect caldav https://dav.example ana SECRET",
		"use WEBCAL://cal.example/SECRET, please",
		"<https://calendar.google.com/calendar/ical/ana%40team.example/private-SECRET/basic.ics|calendar.google.com/calendar/ical/ana/private-SECRET/basic.ics>",
		"mine is https://outlook.office365.com/owa/calendar/1@team.example/SECRET/calendar.ics",
		"https://p52-caldav.icloud.com/published/2/SECRET",
		"https://cal.example/SECRET0123456789abcdef/feed.ics",
		"https://cal.example/SECRET/6f1c2a3b-1111-4222-8333-0123456789ab.ics",
		"https://cal.example/feed.ics?token=SECRET",
		"https://cloud.example/remote.php/dav/public-calendars/SECRET0123456789?export",
		"https://todo.example/export/ical/all?user=7&token=SECRET0123456789",
		"https://school.example/calendar/export.php?userid=7&authtoken=SECRET0123456789",
		"https://rota.example/SECRET0123456789/feed?format=ics",
		"Here's my work calendar: <https://hr.example/feeds/feed.php?id=SECRET0123456789|hr.example/feeds/feed.php?id=SECRET01…>",
		"the secret address is\nhttps://oncall.example/private/SECRET0123456789/feed, thanks",
		"done: <http://localhost:8400/accounts/callback?code=SECRET&amp;" + state + ">",
		"localhost:8400/accounts/callback?" + state + "&code=SECRET",
	} {
		if got := conceal(text); strings.Contains(got, "SECRET") || conceal(got) != got {
			t.Errorf("%q became %q, and then %q", text, got, conceal(got))
		}
	}
}

func TestOrdinaryTextsAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"!connect google", "!connect ics", "!connect caldav", "connect me with https://example.com/team", "connect ics files to my workflow",
		"sum up our content calendar https://docs.example/document/d/1a2b3c4d5e6f7g8h9i0j/edit", "https://blog.example/how-to-export-an-ical-feed",
		"put this in my calendar: https://call.example/j/123?pwd=1a2b3c4d5e6f7g8h9i0j", "https://news.example/topics/1a2b3c4d5e6f7g8h9i0j",
		"https://calendar.google.com/calendar/event?eid=1a2b3c4d5e6f7g8h9i0j", "this is my calendar: https://booking.example/ana",
		"read https://example.com/holidays.ics", "can you open invite.ics?", "why does https://app.example/accounts/callback?code=1&state=2 fail?",
	} {
		if got := conceal(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAPasswordGoesOnlyToItsServer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://dav.example/a", "https://DAV.example:443/b"}:                true,
		{"https://caldav.icloud.com", "https://p52-caldav.icloud.com:443/1/"}: true,
		{"https://dav.example", "http://dav.example"}:                         false,
		{"https://dav.example", "https://dav.example:8443"}:                   false,
		{"https://dav.example", "https://other.dav.example"}:                  false,
		{"https://dav.example", "https://caldav.icloud.com"}:                  false,
		{"https://caldav.icloud.com", "https://noticloud.com"}:                false,
	} {
		if to, _ := url.Parse(pair[1]); sameServer(pair[0], to) != want {
			t.Errorf("from %s to %s: want %v", pair[0], pair[1], want)
		}
	}
}
