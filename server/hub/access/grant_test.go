package access

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"
)

const someKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

var grantTime = time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)

func TestOptionsRestrictAnAdminsKey(t *testing.T) {
	for _, c := range []struct {
		options, address string
		want             error
	}{
		{`restrict,environment="from=1.1.1.1"`, "192.0.2.7", nil},
		{`no-pty,no-X11-forwarding,permitopen="a:1",no-touch-required`, "192.0.2.7", nil},
		{`FROM="192.0.2.7"`, "192.0.2.7", nil},
		{`from="192.0.2.7"`, "192.0.2.70", errAdminElsewhere},
		{`from="10.0.0.0/8, 192.0.2.0/24"`, "192.0.2.7", nil},
		{`from="192.0.2.?"`, "192.0.2.7", nil},
		{`from="192.0.2.?"`, "192.0.2.70", errAdminElsewhere},
		{`from="*,!192.0.2.*"`, "192.0.2.7", errAdminElsewhere},
		{`from="!192.0.2.0/24,*"`, "192.0.2.7", errAdminElsewhere},
		{`from="!192.0.2.0/24,*"`, "192.0.3.7", nil},
		{`from="!192.0.2.0/24"`, "192.0.3.7", errAdminElsewhere},
		{`from="2001:DB8::/32"`, "2001:db8::1", nil},
		{`from="2001:DB8:*"`, "2001:db8::1", nil},
		{`expiry-time="20300617"`, "192.0.2.7", nil},
		{`expiry-time="20300614"`, "192.0.2.7", errAdminExpired},
		{`expiry-time="203006151201Z"`, "192.0.2.7", nil},
		{`expiry-time="20300615115959Z"`, "192.0.2.7", errAdminExpired},
		{`expiry-time="20300101",expiry-time="20400101"`, "192.0.2.7", errAdminExpired},
	} {
		_, g, err := parseGrant(c.options + " " + someKey)
		if err == nil {
			err = g.check(netip.MustParseAddr(c.address), grantTime)
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s from %s: got %v, want %v", c.options, c.address, err, c.want)
		}
	}
}

func TestARestrictionThatCannotBeKeptVoidsItsLine(t *testing.T) {
	for options, reason := range map[string]string{
		`restrict,command="admin export --csv"`: `"command="`,
		`form="192.0.2.1"`:                      `"form="`,
		`expiry_time="20200101"`:                `"expiry_time="`,
		`verify-required`:                       `"verify-required"`,
		`principals="ada"`:                      `"principals="`,
		`restrict="x"`:                          `"restrict="`,
		`from`:                                  `"from"`,
		`from=10.0.0.1,10.0.0.2`:                `"10.0.0.2"`,
		`guess.example.org`:                     `"guess.example.org"`,
		`@revoked`:                              "marker",
		`@cert-authority *`:                     "marker",
		someKey + " ada@home":                   "two keys",
		`from=""`:                               "from= takes",
		`from="*.example.org"`:                  "no host names",
		`from="*,!*.cafe.de"`:                   "no host names",
		`from="*,!!10.*"`:                       "from= takes",
		`from="*,!10.0.0.0/99"`:                 "from= takes",
		`from="10.0.0.1",from="*"`:              "twice",
		`expiry-time="2030-01-01"`:              "YYYYMMDD",
		`cert-authority,no-user-rc`:             "list each key",
		`no-pty from="192.0.2.0/24"`:            "no public key",
	} {
		if _, _, err := parseGrant(options + " " + someKey); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", options, err, reason)
		}
	}
}

func FuzzFrom(f *testing.F) {
	f.Add("10.0.0.0/8,192.0.2.?,!2001:db8:*")
	f.Fuzz(func(t *testing.T, patterns string) {
		var g grant
		if g.limitTo(patterns+",!192.0.2.7") == nil && g.check(netip.MustParseAddr("192.0.2.7"), grantTime) == nil {
			t.Errorf("%q overrides an exception", patterns)
		}
	})
}
