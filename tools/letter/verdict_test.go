package letter_test

import "testing"

func TestOnlyTheProvidersOwnVerdictVerifies(t *testing.T) {
	const (
		google = "mx.google.com; "
		pass   = "dmarc=pass header.from=example.com"
	)
	for header, want := range map[string]bool{
		google + "\n dkim=pass header.i=@example.com header.b=\"a/b=\";\n spf=pass (google.com: domain of x (y)) " +
			"smtp.mailfrom=a=b@example.com;\n dmarc=pass (p=REJECT sp=NONE) header.from=example.com": true,
		"MX.Google.com 1; DMARC=Pass header.from=Example.COM":                              true,
		google + "dkim=pass header.i=@example.com":                                         true,
		google + "dkim=fail header.d=a.org; dkim=pass header.d=example.com; dmarc=none":    true,
		"in1.host.net; " + pass:                                                            true,
		"evilhost.net; " + pass:                                                            false,
		"mx.google.com.evil.org; " + pass:                                                  false,
		"spf=pass; " + pass:                                                                false,
		google + "none\nAuthentication-Results: " + google + pass:                          false,
		"other.org; none\nAuthentication-Results: " + google + pass:                        false,
		google + "spf=pass smtp.mailfrom=dana@example.com":                                 false,
		google + "dmarc=pass header.from=evil.org":                                         false,
		google + "dmarc=pass; spf=pass header.from=example.com":                            false,
		google + "dmarc=pass header.from=evil.org header.from=example.com":                 false,
		google + "dmarc=bestguesspass header.from=example.com":                             false,
		google + pass + "; dmarc=fail header.from=example.com":                             false,
		google + "dkim=pass header.d=example.com; dmarc=fail header.from=example.com":      false,
		google + "dkim=pass header.d=evil.org header.i=@example.com":                       false,
		google + "dkim=pass header.d=ample.com; dkim=pass header.d=com":                    false,
		google + "dkim=pass header.d=tenant.example.com":                                   false,
		google + "dkim=pass header.i=\"@example.com \"@evil.org":                           false,
		google + "dkim=pass; dkim=fail header.d=example.com":                               false,
		google + "spf=pass smtp.mailfrom=\"a; " + pass + " \"@evil.org":                    false,
		google + "spf=pass smtp.mailfrom=\"a\\\"; " + pass + " \"@evil.org":                false,
		google + "spf=pass (a (b); " + pass + " )":                                         false,
		google + "spf=pass (a \\); " + pass + " )":                                         false,
		google + "spf=pass (a); " + pass + " (b; dmarc=fail header.from=example.com":       false,
		google + "spf=pass (a); " + pass + " b) smtp.mailfrom=evil.org":                    false,
		google + "arc=pass (i=1 dmarc=pass header.from=example.com); x=" + pass + "; none": false,
		"": false,
	} {
		if got := parse(t, "Authentication-Results: "+header+"\n"+from+"\n", "mx.google.com", "*.host.net").Verified; got != want {
			t.Errorf("%q: Verified = %t", header, got)
		}
	}
}

func TestAVerdictMayTakeSeveralHeadersButNoneOfTheSenders(t *testing.T) {
	const (
		by       = "Authentication-Results: mx.host.net; "
		spf      = by + "spf=pass smtp.mailfrom=example.org\n"
		pass     = by + "dmarc=pass header.from=example.com\n"
		received = "Received: from a.example.org by mx.host.net\n"
	)
	for name, c := range map[string]struct {
		header string
		want   bool
	}{
		"one for each method":          {spf + by + "dkim=none\n" + pass + received, true},
		"a signature below":            {spf + by + "dkim=pass header.d=example.com\n" + received, true},
		"side checks on top":           {received + by + "x-csa=none; x-ptr=pass\nAuthentication-Results: bimi.host.net; bimi=skipped\n" + pass, true},
		"a failure below a signature":  {by + "dkim=pass header.d=example.com\n" + by + "dmarc=fail header.from=example.com\n" + received, false},
		"below the Received line":      {spf + received + pass, false},
		"next to the provider's":       {received + spf + pass + received, false},
		"below side checks and theirs": {received + by + "arc=none\n" + spf + pass, false},
		"from a signed-in sender":      {received + by + "auth=pass smtp.auth=eve\n" + pass, false},
		"below an empty one":           {received + by + "\n" + pass, false},
		"below DMARC's":                {by + "dmarc=none\n" + by + "dkim=pass header.d=example.com\n" + received, false},
		"below a stranger's":           {spf + "Authentication-Results: other.org; arc=none\n" + pass + received, false},
	} {
		if got := parse(t, c.header+from+"\n", "*.host.net").Verified; got != c.want {
			t.Errorf("%s: Verified = %t", name, got)
		}
	}
}

func TestExchangeOnlineWritesNoServerID(t *testing.T) {
	const raw = "Authentication-Results: spf=pass (sender IP is 192.0.2.1)\n smtp.mailfrom=example.com; dkim=pass (signature was verified)\n" +
		" header.d=example.com;dmarc=pass action=none header.from=example.com;compauth=pass reason=100\n" + from + "\n"
	if !parse(t, raw, "mx.microsoft.com").Verified || parse(t, raw).Verified {
		t.Error("want it verified with Microsoft as the provider, and only then")
	}
}

func TestAnythingButOneSenderIsNobody(t *testing.T) {
	for _, header := range []string{"", from + from, "From: dana@example.com, lee@example.com\n", "From: dana@example.com <e@evil.org>\n"} {
		l := parse(t, "Authentication-Results: mx.google.com; dmarc=pass header.from=example.com\n"+header+"\n", "mx.google.com")
		if l.From.Address != "" || l.Verified {
			t.Errorf("%q: from %v, verified %t", header, l.From, l.Verified)
		}
	}
}
