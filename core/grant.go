package core

// Audience says whose things a run may see.
type Audience struct {
	// Person is who the run works for.
	Person string
	// Room is empty when only Person will read the output, and the run sees all
	// that they own. Otherwise it sees only what was made in that room.
	Room string
}

// Private reports whether only the person will read the output.
func (a Audience) Private() bool { return a.Room == "" }

// Presence says whether a person is there to see what a run does.
type Presence string

// The presences. A run with neither may use no tool.
const (
	Attended   Presence = "attended"
	Unattended Presence = "unattended"
)

// Grant is what a run may do. It is stored when the run is accepted, so that
// nothing which happens later can widen it. The zero value allows nothing.
type Grant struct {
	Presence Presence `json:"presence,omitempty"`
	// Room is as in Audience, and Places are where the output goes.
	Room   string  `json:"room,omitempty"`
	Places []Place `json:"places,omitempty"`
}

// Scan implements sql.Scanner.
func (g *Grant) Scan(src any) error { return ScanJSON(g, src) }

// Attending is the grant of a person who asks in a place, and is answered there.
func Attending(place Place) Grant {
	return Grant{Presence: Attended, Room: place.Room(), Places: []Place{place}}
}

// Need is the grant that a tool asks for. No grant meets the zero value.
type Need int

// The needs.
const (
	AnyGrant       Need = iota + 1
	Attendance          // a person is there to see the receipt
	RoomAttendance      // and others read along
)

// Allows reports whether the grant meets a need.
func (g Grant) Allows(need Need) bool {
	switch need {
	case AnyGrant:
		return g.Presence == Attended || g.Presence == Unattended
	case Attendance:
		return g.Presence == Attended
	case RoomAttendance:
		return g.Presence == Attended && g.Room != ""
	}
	return false
}
