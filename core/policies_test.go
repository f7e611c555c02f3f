package core

import "testing"

var (
	anaDM   = Place{Surface: Slack, Person: "UANA", Channel: "D1"}
	general = Place{Surface: Slack, Channel: "C1"}
	thread  = Place{Surface: Slack, Channel: "C1", Thread: "1.2"}
)

func anaIn(here Place) Actor {
	return Actor{Person: Person{ID: "UANA"}, Here: here, Room: Attending(here).Room}
}

func TestAnAudienceIsPrivateOnlyWhereOnePersonReads(t *testing.T) {
	for here, room := range map[Place]string{
		anaDM: "", general: "C1", thread: "C1", thread.AsideFor("UANA"): "",
		{Surface: Web, Person: "UANA", Thread: "chat"}:              "",
		{Surface: Mail, Person: "UANA", Channel: "ana@example.com"}: "",
		{Surface: Mail, Channel: "bo@example.com"}:                  "bo@example.com",
	} {
		if got := anaIn(here).Audience(); got != (Audience{Person: "UANA", Room: room}) || got.Private() != (room == "") {
			t.Errorf("%+v: got %+v, private is %t", here, got, got.Private())
		}
	}
}

func TestAPlaceIsOutwardIfItHasNewReaders(t *testing.T) {
	for name, c := range map[string]struct {
		here, to Place
		want     bool
	}{
		"her DM":                       {anaDM, anaDM, false},
		"her DM, from a channel":       {general, anaDM, false},
		"her mailbox":                  {anaDM, Place{Surface: Mail, Person: "UANA"}, false},
		"the channel of this thread":   {thread, general, false},
		"a thread of this channel":     {general, thread, false},
		"a channel, from her DM":       {anaDM, general, true},
		"the channel of an aside":      {general.AsideFor("UANA"), general, true},
		"another channel":              {general, Place{Surface: Slack, Channel: "C2"}, true},
		"a colleague's DM":             {anaDM, Place{Surface: Slack, Person: "UBO"}, true},
		"an aside for a colleague":     {general, general.AsideFor("UBO"), true},
		"this name on another surface": {general, Place{Surface: Mail, Channel: "C1"}, true},
		"a channel, from nowhere":      {Place{}, general, true},
		"nowhere, from nowhere":        {Place{}, Place{}, true},
	} {
		if got := anaIn(c.here).Outward(c.to); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAGrantAllowsOnlyWhatItsPresenceAndRoomMeet(t *testing.T) {
	needs := [...]Need{0, AnyGrant, Attendance, RoomAttendance, RoomAttendance + 1}
	for _, c := range []struct {
		grant Grant
		want  [len(needs)]bool
	}{
		{grant: Grant{}},
		{grant: Grant{Room: "C1", Places: []Place{general}}},
		{grant: Grant{Presence: "remote", Room: "C1"}},
		{Grant{Presence: Unattended}, [...]bool{false, true, false, false, false}},
		{Grant{Presence: Unattended, Room: "C1"}, [...]bool{false, true, false, false, false}},
		{Attending(anaDM), [...]bool{false, true, true, false, false}},
		{Attending(general.AsideFor("UANA")), [...]bool{false, true, true, false, false}},
		{Attending(general), [...]bool{false, true, true, true, false}},
	} {
		for i, need := range needs {
			if got := c.grant.Allows(need); got != c.want[i] {
				t.Errorf("%+v for need %d: got %t", c.grant, need, got)
			}
		}
	}
}

func TestASurfaceCanDoWhatItDeclaresAndAnUnknownOneNothing(t *testing.T) {
	chat, letters := Surface{Name: Slack, Edits: true, ReadsBack: true, OneHistory: true}, Surface{Name: Mail, Letters: true}
	all := Surfaces{chat, letters}
	for _, c := range []struct {
		place        Place
		surface      Surface
		conversation string
		unrepeatable bool
	}{
		{Place{Surface: Slack, Person: "UANA", Thread: "1.2"}, chat, "slack:UANA", false},
		{thread, chat, "slack:C1:1.2", false},
		{Place{Surface: Mail, Person: "UANA", Thread: "m"}, letters, "mail:UANA:m", false},
		{Place{Surface: Mail, Channel: "bo@example.com"}, letters, "mail:bo@example.com:", true},
		{Place{Surface: "fax", Person: "UANA", Thread: "1"}, Surface{}, "fax:UANA:1", false},
		{Place{Surface: "fax", Channel: "555"}, Surface{}, "fax:555:", true},
		{Place{}, Surface{}, "::", true},
	} {
		if got, err := all.Of(c.place), all.Check(c.place); got != c.surface || (err != nil) != (c.surface == Surface{}) {
			t.Errorf("%+v: got %+v, %v", c.place, got, err)
		}
		if got, once := all.Conversation(c.place), all.Unrepeatable(c.place); got != c.conversation || once != c.unrepeatable {
			t.Errorf("%+v: in %q, unrepeatable is %t", c.place, got, once)
		}
	}
}
