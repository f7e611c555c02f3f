package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"chief/config"
	"chief/when"
)

type whenCommand struct {
	Now    time.Time `help:"Count from this time instead of the present." placeholder:"RFC3339"`
	Zone   string    `help:"An IANA time zone. Default: CHIEF_TIMEZONE, or this machine's." name:"tz"`
	Count  int       `help:"How many times to print at most." short:"n" default:"5"`
	Cron   string    `help:"A cron expression." placeholder:"EXPR"`
	RRule  string    `help:"A recurrence rule." name:"rrule" placeholder:"RULE"`
	Start  string    `help:"When the rule starts." placeholder:"LOCALTIME"`
	Until  string    `help:"When the rule ends." placeholder:"LOCALTIME"`
	Phrase []string  `help:"Everyday English, such as: every other Tuesday at 10am." arg:"" optional:""`
}

const maxTimes = 100_000

func (w whenCommand) Run(c console) error {
	if w.Count < 1 || w.Count > maxTimes {
		return fmt.Errorf("-n must be from 1 to %d", maxTimes)
	}
	if w.Now.IsZero() {
		w.Now = time.Now()
	}
	schedule, err := w.schedule()
	if err != nil {
		return err
	}
	fmt.Fprintf(c.err, "%s (%s)\n", schedule, schedule.Location())
	for _, t := range schedule.Upcoming(w.Now, w.Count) {
		fmt.Fprintf(c.out, "%s  %s\n", t.Format(time.RFC3339), when.Format(t, schedule.Location()))
	}
	return nil
}

func (w whenCommand) schedule() (when.Schedule, error) {
	zone, err := w.zone()
	if err != nil {
		return when.Schedule{}, err
	}
	spec := when.Spec{Cron: w.Cron, RRule: w.RRule, Start: w.Start, Until: w.Until}
	if isRule := w.Cron != "" || w.RRule != ""; isRule == (len(w.Phrase) > 0) {
		return when.Schedule{}, errors.New("give a phrase, --cron or --rrule, and only one of them")
	} else if isRule {
		return when.New(spec, w.Now, zone)
	}
	schedule, err := when.Phrase(strings.Join(w.Phrase, " "), w.Now, zone)
	if err != nil || spec == (when.Spec{}) {
		return schedule, err
	}
	return schedule.Revise(spec, w.Now, schedule.Location())
}

func (w whenCommand) zone() (*time.Location, error) {
	if w.Zone != "" {
		return when.Zone(w.Zone)
	}
	cfg, err := config.Load()
	return cfg.Zone, err
}
