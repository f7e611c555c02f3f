package fakeslack

import (
	"fmt"
	"regexp"
	"strconv"
)

// A stamp is a ts in microseconds.
type stamp int64

func (t stamp) String() string { return fmt.Sprintf("%d.%06d", t/1e6, t%1e6) }

var stampFormat = regexp.MustCompile(`^(\d{1,12})(?:\.(\d*))?$`)

func parseStamp(ts string) (stamp, bool) {
	m := stampFormat.FindStringSubmatch(ts)
	if m == nil {
		return 0, false
	}
	micros, err := strconv.ParseInt(m[1]+(m[2] + "000000")[:6], 10, 64)
	return stamp(micros), err == nil
}

// nextStamp rises even while the clock stands still.
func (s *Server) nextStamp() stamp {
	s.lastStamp = max(s.lastStamp+1, stamp(s.now().UnixMicro()))
	return s.lastStamp
}
