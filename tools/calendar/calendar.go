// Package calendar is what every kind of calendar has in common. The packages below it speak to one kind each.
package calendar

import (
	"cmp"
	"context"
	"errors"
	"time"

	ical "github.com/arran4/golang-ical"

	"chief/when"
)

// Span is a stretch of time. Its End is not part of it.
type Span struct{ Start, End time.Time }

// Overlaps reports whether two spans share a moment.
func (s Span) Overlaps(other Span) bool {
	return s.Start.Before(other.End) && other.Start.Before(s.End)
}

// Within reports whether an event at this time belongs in a list of the other. It may have no length.
func (s Span) Within(other Span) bool { return s.Overlaps(other) || s.Start.Equal(other.Start) }

// Compare orders spans by their starts, and then by their ends.
func (s Span) Compare(other Span) int {
	return cmp.Or(s.Start.Compare(other.Start), s.End.Compare(other.End))
}

// Equal reports whether two spans are the same to the second, which is all that calendars keep.
func (s Span) Equal(other Span) bool {
	return s.Start.Unix() == other.Start.Unix() && s.End.Unix() == other.End.Unix()
}

// Response is what a guest has said to an invitation.
type Response string

// The responses.
const (
	Unanswered Response = ""
	Accepted   Response = "accepted"
	Tentative  Response = "tentative"
	Declined   Response = "declined"
)

// Guest is a person at an event. A room is none.
type Guest struct {
	Name, Address string
	Response      Response
	// Unserved is set if the event keeps even a server that notifies guests from notifying this one.
	Unserved bool `json:",omitempty"`
}

// Event is one occurrence. Its words are outside text.
type Event struct {
	// ID names the occurrence to its Source, and stays the same when it is moved.
	ID string
	// UID is the same in every calendar that has the event, and for all of a series.
	UID string
	// The Span of an AllDay event runs from midnight to midnight, in the zone that it was read for.
	Span
	AllDay bool

	Title, Description, Location string
	// Link opens the event's call, if it has one.
	Link string

	// Guests are all but the calendar's owner, the organiser included.
	Guests    []Guest
	Organiser Guest
	// Own is set if the calendar's owner organises the event. Otherwise Response is theirs.
	Own      bool
	Response Response

	// Free is set if the event blocks no time, and Away if it says that the owner is out of office.
	Free, Away, Private bool
	// Furnished is set if it has attachments, or alarms of its own.
	Furnished bool `json:",omitempty"`
}

// Source is all the calendars of one account.
type Source interface {
	// Events lists the occurrences that overlap a span and are not cancelled, in order. Days, and times without
	// a zone, are read in the given one. If only some calendars can be read, it returns their events and an error that names the rest.
	Events(ctx context.Context, span Span, zone *time.Location) ([]Event, error)
}

// Draft is an event to be made.
type Draft struct {
	Span
	Zone                         *time.Location
	Title, Description, Location string
	Guests                       []Guest
	// Private hides its words from others who can see the calendar.
	Private bool
}

// Book is a Source that can be changed. Each call may be repeated after a crash: it then
// finds its work done, succeeds, and notifies nobody again.
type Book interface {
	Source
	// Event returns one occurrence, or ErrGone.
	Event(ctx context.Context, id string, zone *time.Location) (Event, error)
	// Create makes one event for each key, and invites its guests.
	Create(ctx context.Context, key string, draft Draft) (Event, error)
	Move(ctx context.Context, id string, to Span) error
	Cancel(ctx context.Context, id string) error
	Respond(ctx context.Context, id string, response Response) error
}

// Directory is a Source that also knows when others in its organisation are busy.
type Directory interface {
	// Busy has an entry for each address whose calendar could be read, and for no other.
	Busy(ctx context.Context, addresses []string, span Span) (map[string][]Span, error)
}

// Method is what a message about an event says, in the words of RFC 5546.
type Method string

// The methods.
const (
	Request Method = "REQUEST" // an invitation, or a change to one
	Cancel  Method = "CANCEL"
	Reply   Method = "REPLY"
)

// Quiet is a Book whose server may tell nobody of a change. Its caller must then mail them, or say that they are not told.
type Quiet interface {
	// Notifies reports whether the server tells guests and organisers itself. Ask before anything is booked.
	Notifies(ctx context.Context) (bool, error)
	// Message returns the text/calendar part of a mail about one occurrence (RFC 6047). Ask for a Request after
	// Create or Move and for a Reply after Respond, but for a Cancel before the event is cancelled.
	Message(ctx context.Context, id string, method Method) ([]byte, error)
}

// ErrGone means that an event has been cancelled, or never existed.
var ErrGone = errors.New("the event is no longer in the calendar")

// otherZones are names that calendars use, and that neither when.Zone nor the library's table of Windows names takes.
var otherZones = map[string]string{
	"Yukon Standard Time":        "America/Whitehorse",
	"Coordinated Universal Time": "UTC",
	"tzone://Microsoft/Utc":      "UTC",
	"CET":                        "Europe/Brussels",
	"EET":                        "Europe/Athens",
	"WET":                        "Europe/Lisbon",
}

// Zone returns the zone that has an IANA name, or a Windows one such as "Pacific Standard Time".
func Zone(name string) (zone *time.Location, known bool) {
	if zone, err := when.Zone(cmp.Or(otherZones[name], name)); err == nil {
		return zone, true
	}
	zone = ical.WindowsTimezoneToIANA(name)
	return zone, zone != nil
}
