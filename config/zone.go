package config

import (
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Zones must load on machines that have no database of them.
)

func (r *reader) zone() *time.Location {
	name := r.text("CHIEF_TIMEZONE")
	if name == "" {
		return machineZone(r.text("TZ"), "/etc/localtime", "/etc/timezone")
	}
	if strings.EqualFold(name, "UTC") {
		return time.UTC
	}
	// An abbreviation such as EST would load too, and be an hour off all summer.
	zone, err := time.LoadLocation(name)
	if err != nil || !strings.Contains(name, "/") {
		r.fail("CHIEF_TIMEZONE", "must be an IANA zone, with its capitals, such as America/New_York, Europe/Berlin or UTC")
	}
	return zone
}

// machineZone finds the name of the machine's zone. time.Local will not do: it calls itself "Local".
func machineZone(tz, localtimeLink, timezoneFile string) *time.Location {
	linked, _ := os.Readlink(localtimeLink) // Either may be absent, and then names no zone.
	written, _ := os.ReadFile(timezoneFile)
	for _, name := range []string{strings.TrimPrefix(tz, ":"), linked, strings.TrimSpace(string(written))} {
		if _, rest, isPath := strings.Cut(name, "zoneinfo/"); isPath {
			name = rest
		}
		if zone, err := time.LoadLocation(name); err == nil && name != "" && zone != time.Local {
			return zone
		}
	}
	return time.UTC
}
