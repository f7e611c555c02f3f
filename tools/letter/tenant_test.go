package letter_test

import "testing"

func TestASenderAtASubdomainIsVerifiedByItsParentsVerdict(t *testing.T) {
	for _, c := range []struct {
		sender, judged string
		want           bool
	}{
		{"dana@eu.example.com", "example.com", true},
		{"dana@a.eu.example.co.uk", "example.co.uk", true},
		{"dana@example.com", "eu.example.com", false},
		{"dana@eu.example.com", "us.example.com", false},
		{"dana@badexample.com", "example.com", false},
		{"dana@example.co.uk", "co.uk", false},
	} {
		raw := "Authentication-Results: mx.google.com; dmarc=pass (p=REJECT sp=REJECT) header.from=" + c.judged + "\nFrom: " + c.sender + "\n\n"
		if got := parse(t, raw, "mx.google.com").Verified; got != c.want {
			t.Errorf("%+v: Verified = %t", c, got)
		}
	}
}

func TestMailWithinAMicrosoftTenantIsKnownByExchangesOwnMark(t *testing.T) {
	const (
		unsigned  = "Authentication-Results: dkim=none (message not signed)\n header.d=none;dmarc=none action=none header.from=example.com;\n"
		failed    = "Authentication-Results: spf=fail smtp.mailfrom=example.com; dmarc=fail action=none header.from=example.com\n"
		internal  = "X-MS-Exchange-Organization-AuthAs: Internal\n"
		anonymous = "X-MS-Exchange-Organization-AuthAs: Anonymous\n"
		microsoft = "mx.microsoft.com"
	)
	for name, c := range map[string]struct {
		header, provider, mailbox string
		want                      bool
	}{
		"a colleague":           {unsigned + internal + from, microsoft, "chief@Example.com", true},
		"without a verdict":     {internal + from, microsoft, "chief@example.com", true},
		"chief at a subdomain":  {unsigned + internal + from, microsoft, "chief@bots.example.com", true},
		"from outside":          {unsigned + anonymous + from, microsoft, "chief@example.com", false},
		"a second mark":         {unsigned + internal + anonymous + from, microsoft, "chief@example.com", false},
		"no mark":               {unsigned + from, microsoft, "chief@example.com", false},
		"a failed verdict":      {failed + internal + from, microsoft, "chief@example.com", false},
		"another provider":      {internal + from, "mx.google.com", "chief@example.com", false},
		"another organisation":  {unsigned + internal + from, microsoft, "chief@example.org", false},
		"another tenant's name": {internal + "From: e@evil.onmicrosoft.com\n", microsoft, "chief@team.onmicrosoft.com", false},
		"two senders":           {unsigned + internal + from + from, microsoft, "chief", false},
	} {
		if l := parse(t, c.header+"\n", c.provider); l.Verified || l.FromTenantOf(c.mailbox) != c.want {
			t.Errorf("%s: verified %t, from the tenant %t", name, l.Verified, l.FromTenantOf(c.mailbox))
		}
	}
}
