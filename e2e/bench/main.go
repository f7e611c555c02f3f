//go:build linux

// Command bench builds chief, drives it against the fakes, and prints the tables of docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A figure is one number that a scenario measures.
type figure struct {
	work, unit string
	// target is the most that it may be.
	target, value float64
}

// noTarget marks a figure that is only there to compare with.
const noTarget = -1

var scenarios = []struct {
	name    string
	measure func(*rig) []figure
}{
	{"floors", floors},
	{"crowd50", func(r *rig) []figure { return crowd(r, 50, true, 1.5) }},
	{"crowd500", func(r *rig) []figure { return crowd(r, 500, false, 2) }},
	{"due1000", thousandDue},
	{"due10000", tenThousandDue},
	{"limited", limitedBurst},
	{"ask200", largeAsk},
	{"busymodel", busyModel},
	{"flood100", func(r *rig) []figure { return flood(r, 100) }},
	{"flood1000", func(r *rig) []figure { return flood(r, 1000) }},
	{"latency", latency},
	{"events", eventTasks},
	{"history", longHistory},
	{"newcomers", newcomers},
	{"find", findAtOnce},
	{"distant", distantSlack},
	{"idle", idle},
	{"attachments", largeAttachments},
	{"pages", largePages},
	{"mixed", everythingLarge},
	{"table", millionRows},
	{"asleep", asleep},
	{"calendar-agenda", feedAgenda},
	{"calendar-free", timeForTwenty},
	{"calendar-watch", watchFiveHundred},
	{"postgres-distance", distance},
	{"postgres-live", liveDuringReminders},
	{"postgres-replicas", twoReplicas},
	{"postgres-statements", statements},
}

func main() {
	runs := flag.Int("runs", 3, "how often to measure each row")
	only := flag.String("only", "", "a regular expression for the scenarios to run")
	binary := flag.String("binary", "", "the chief to measure; by default it is built")
	flag.Parse()
	dir, err := os.MkdirTemp("", "chief-bench")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	if *binary == "" {
		*binary = filepath.Join(dir, "chief")
		build := exec.Command("go", "build", "-o", *binary, "chief")
		build.Stderr = os.Stderr
		must(build.Run())
	}
	picked, head := regexp.MustCompile(*only).MatchString, "| Work | Median | Range | Target |\n|---|--:|--:|--:|\n"
	for _, scenario := range scenarios {
		if !picked(scenario.name) || *postgres == "" && strings.HasPrefix(scenario.name, "postgres-") {
			continue
		}
		var results [][]figure
		for range *runs {
			withRig(*binary, dir, func(r *rig) { results = append(results, scenario.measure(r)) })
		}
		fmt.Print(head)
		head = ""
		for i := range results[0] {
			printRow(results, i)
		}
	}
	if picked("interfaces") {
		interfaces(*binary, dir, *runs)
	}
}

func printRow(results [][]figure, i int) {
	var values []float64
	for _, result := range results {
		values = append(values, result[i].value)
	}
	f, middle, target := results[0][i], percentile(values, 50), ""
	if f.target != noTarget {
		target = fmt.Sprintf("%g %s", f.target, f.unit)
		if middle > f.target {
			target += " (missed)"
		}
	}
	fmt.Printf("| %s | %s %s | %s to %s | %s |\n", f.work, number(middle), f.unit, number(slices.Min(values)), number(slices.Max(values)), target)
}

func number(v float64) string {
	if v >= 100 || v == float64(int(v)) {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

func percentile(values []float64, p int) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)*p+99)/100-1]
}

func must(err error) {
	if err != nil {
		log.Panic(err) // A panic still stops the chief that is being measured.
	}
}
