//go:build linux

package main

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	features = flag.String("features", "", "a regular expression for the rows of the scenario “interfaces”")
	showCPU  = flag.Bool("cpu", false, "follow the table of “interfaces” with one of chief's processor time, which a busy machine changes less")
)

// A door is one interface, as one person uses it. Its methods time their work on that person's watch, and panic if it is not done.
type door interface {
	// do makes a request, unless the interface has no way to.
	do(q request)
	// approve presses Approve on the last answer, unless the interface cannot, and waits for the effect.
	approve(effect func() bool)
}

var doorNames = []string{"Slack", "API", "Page", "Mail", "Terminal"}

// An entrance is a door, under its column's name, and who goes through it.
type entrance struct {
	column string
	*user
	door
}

type cell struct {
	row, column string
	scale       int
}

// A grid is each cell's measurements.
type grid map[cell][]reading

// interfaces times each job through each interface, on one chief with usual sizes and on one with ten times those.
func interfaces(binary, dir string, runs int) {
	g := grid{}
	for range runs {
		withRig(binary, dir, func(usual *rig) {
			withRig(binary, dir, func(tenfold *rig) { g.fill(newOffice(usual, 1), newOffice(tenfold, 10)) })
		})
	}
	g.print("Milliseconds, usual / tenfold", func(r reading) time.Duration { return r.wall })
	if *showCPU {
		g.print("The same in chief's processor time", func(r reading) time.Duration { return r.processor })
	}
}

// fill has the interfaces take turns, which passes the time that Slack wants between posts.
// The page comes last and alone, since it would read everything again after each of the others' changes.
func (g grid) fill(offices ...*office) {
	var entrances []entrance
	for _, o := range offices {
		entrances = append(entrances,
			entrance{"Slack", o.member, &slackDoor{user: o.member}}, entrance{"API", o.member, &apiDoor{user: o.member}},
			entrance{"Mail", o.member, newMailDoor(o.member)}, entrance{"Terminal", o.owner, &terminalDoor{user: o.owner}})
	}
	g.measure(entrances...)
	for _, o := range offices {
		withPage(o.member, func(page door) { g.measure(entrance{"Page", o.member, page}) })
	}
}

func (g grid) measure(entrances ...entrance) {
	for _, e := range entrances { // Connections are opened, and the person is looked up.
		e.do(e.newRequest(jobs[0]))
		e.readings = nil
	}
	for _, j := range jobs {
		if !regexp.MustCompile(*features).MatchString(j.name) {
			continue
		}
		for _, e := range entrances {
			q := e.newRequest(j)
			if q.inWorkspace && e.user == e.owner {
				continue
			}
			e.do(q)
			if g.keep(j.name, e) && q.check != nil {
				q.check()
			}
			if j.approval != "" {
				e.approve(q.approved)
				g.keep(j.approval, e)
			}
		}
	}
}

// keep takes what the person's watch has measured, and reports whether there was anything.
func (g grid) keep(row string, e entrance) bool {
	at, taken := cell{row, e.column, e.scale}, e.readings
	g[at], e.readings = append(g[at], taken...), nil
	return len(taken) > 0
}

func (g grid) print(title string, pick func(reading) time.Duration) {
	fmt.Printf("\n| %s | %s |\n|---|%s\n", title, strings.Join(doorNames, " | "), strings.Repeat("--:|", len(doorNames)))
	median := func(at cell) float64 {
		var times []float64
		for _, r := range g[at] {
			times = append(times, pick(r).Seconds()*1000)
		}
		return percentile(times, 50)
	}
	for _, j := range jobs {
		for _, row := range []string{j.name, j.approval} {
			cells := make([]string, len(doorNames))
			for i, column := range doorNames {
				if len(g[cell{row, column, 1}]) > 0 && len(g[cell{row, column, 10}]) > 0 {
					cells[i] = fmt.Sprintf("%.0f / %.0f", median(cell{row, column, 1}), median(cell{row, column, 10}))
				}
			}
			if strings.Join(cells, "") != "" {
				fmt.Printf("| %s | %s |\n", row, strings.Join(cells, " | "))
			}
		}
	}
}
