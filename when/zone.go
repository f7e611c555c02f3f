package when

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	_ "time/tzdata" // Zones must load on machines that have no database of them.
)

const zoneHint = "use an IANA name such as America/New_York, Europe/London or Asia/Kolkata, or UTC"

// abbreviation matches short names that stand for several zones, or for only half of a zone's year.
const abbreviation = `[ecmp][sd]?t|[abghijknsw]st|[ahin]dt|[cemw]es?t|a[ecw][sd]t|ak[sd]t|nz[sd]t|sast|sgt|hkt|msk`

var (
	zones sync.Map // by canonical name; only real zones are kept, so it stays small

	zoneWord = regexp.MustCompile(`[a-z]+`)

	abbreviations = regexp.MustCompile(`^(?:` + abbreviation + `)$`)

	// oddlyCased holds the words in zone names that are not simply capitalised.
	oddlyCased = byLowerCase("ACT", "BajaNorte", "BajaSur", "CDT", "CHAT", "CST", "ComodRivadavia", "DeNoronha",
		"DumontDUrville", "EDT", "EST", "EasterIsland", "GB", "GMT", "IN", "LHI", "MDT", "MST", "McMurdo", "NSW",
		"NZ", "PDT", "PRC", "PST", "ROC", "ROK", "SU", "UCT", "US", "UTC", "au", "es", "of")
)

// Zone returns the zone with the given IANA name, in any letter case. It refuses abbreviations such as
// EST and IST, and names whose meaning depends on the host.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	lower := strings.Join(strings.Fields(strings.ToLower(name)), "_")
	switch {
	case lower == "":
		return nil, errors.New("no time zone was given; " + zoneHint)
	case lower == "local" || lower == "localtime":
		return nil, fmt.Errorf("%s does not say which time zone is meant; %s", quote(name), zoneHint)
	case abbreviations.MatchString(lower):
		return nil, fmt.Errorf("%s can mean more than one time zone; %s", quote(name), zoneHint)
	}
	canonical := zoneWord.ReplaceAllStringFunc(lower, func(word string) string {
		if odd, ok := oddlyCased[word]; ok {
			return odd
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	zone, err := time.LoadLocation(canonical)
	if err != nil || strings.Contains(canonical, "//") || strings.Contains(canonical, ".") {
		return nil, fmt.Errorf("%s is not a known time zone; %s", quote(name), zoneHint)
	}
	shared, _ := zones.LoadOrStore(canonical, zone)
	return shared.(*time.Location), nil
}

func byLowerCase(words ...string) map[string]string {
	index := make(map[string]string, len(words))
	for _, word := range words {
		index[strings.ToLower(word)] = word
	}
	return index
}

// quote shows input in an error, cut short if it is long.
func quote(text string) string { return fmt.Sprintf("%.60q", text) }
