package when

import (
	"fmt"
	"path"
	"strings"
)

// places are the zones that people call by a city or a short name. A name with two usual meanings,
// such as Portland, CST or IST, is not among them. EST and its like stand for the zone all year.
var places = func() map[string]string {
	index := map[string]string{}
	for zone, names := range map[string]string{
		"America/New_York":    "et,est,edt,eastern,ny,nyc,boston,miami,atlanta,philadelphia,dc",
		"America/Chicago":     "ct,cdt,central,dallas,houston,austin,minneapolis",
		"America/Denver":      "mt,mdt,mountain,salt lake city",
		"America/Los_Angeles": "pt,pst,pdt,pacific,la,sf,san francisco,san diego,seattle,california,las vegas",
		"America/Toronto":     "montreal,ottawa", "America/Edmonton": "calgary", "Pacific/Honolulu": "hst,hawaii",
		"Europe/London": "bst,uk,edinburgh", "Europe/Athens": "eet,eest", "Europe/Moscow": "msk", "Europe/Kyiv": "kiev",
		"Europe/Berlin": "cet,cest,central european,german,germany,munich,hamburg,frankfurt",
		"Europe/Madrid": "barcelona", "Europe/Rome": "milan", "Europe/Zurich": "geneva", "Asia/Jerusalem": "israel,tel aviv",
		"Asia/Kolkata":  "india,delhi,new delhi,mumbai,bangalore,bengaluru,chennai,pune",
		"Asia/Shanghai": "china,beijing,shenzhen", "Asia/Tokyo": "jst,japan,osaka", "Asia/Seoul": "kst,korea",
		"Asia/Singapore": "sgt", "Asia/Hong_Kong": "hkt", "Africa/Johannesburg": "sast,cape town",
		"Australia/Sydney": "aedt,aet,canberra", "Pacific/Auckland": "nzst,nzdt,nz,new zealand,wellington",
	} {
		for name := range strings.SplitSeq(names+","+cityOf(zone), ",") {
			index[name] = zone
		}
	}
	for region, cities := range map[string]string{
		"Europe":    "Amsterdam Brussels Bucharest Budapest Copenhagen Dublin Helsinki Istanbul Lisbon Oslo Paris Prague Stockholm Vienna Warsaw",
		"America":   "Anchorage Bogota Buenos_Aires Detroit Lima Mexico_City Phoenix Santiago Sao_Paulo Vancouver",
		"Asia":      "Bangkok Dhaka Dubai Jakarta Karachi Kathmandu Kuala_Lumpur Manila Riyadh Taipei",
		"Africa":    "Accra Cairo Casablanca Lagos Nairobi",
		"Australia": "Adelaide Brisbane Melbourne Perth",
	} {
		for city := range strings.FieldsSeq(cities) {
			index[cityOf(city)] = region + "/" + city
		}
	}
	return index
}()

func cityOf(zone string) string {
	return strings.ToLower(strings.ReplaceAll(path.Base(zone), "_", " "))
}

func (p *phrase) readPlace(g []string) (err error) {
	home := p.today()
	if p.zone, err = Zone(places[g[1]+g[2]]); err == nil && !home.Equal(p.today()) {
		p.homeDay = home
	}
	return err
}

// readNearDay reads "tomorrow". Beside a place where it is another day already, that could be the speaker's or the place's.
func (p *phrase) readNearDay(g []string) (err error) {
	from := p.today()
	if !p.homeDay.IsZero() {
		doubt := fmt.Errorf("it is another day in %s, so %q could mean two; give the date", p.zone, g[1])
		if from, err = either(&p.picks, doubt, p.homeDay, from); err != nil {
			return err
		}
	}
	return p.setDate(from.AddDate(0, 0, nearDays[strings.TrimPrefix(g[1], "the ")]))
}
