//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// millionRows groups one file with chief table and with the sqlite3 shell, in turn.
func millionRows(r *rig) (figures []figure) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		fmt.Fprintln(os.Stderr, "The table scenario needs the sqlite3 shell.")
		return nil
	}
	path := filepath.Join(r.dir, "orders.csv")
	writeOrders(path, 1_000_000)
	for _, q := range []struct{ reads, sql string }{
		{"3 columns", "SELECT region, product, count(*), sum(amount) FROM source GROUP BY 1, 2"},
		{"all 10 columns", `SELECT region, product, max(id), max(customer), min(zip), max(sold), sum(qty), sum(amount), avg(discount), max(note)
			FROM source GROUP BY 1, 2`},
	} {
		wall, cpu := timeGrouping(exec.Command(r.binary, "table", q.sql, path))
		shellWall, shellCPU := timeGrouping(exec.Command("sqlite3", "-header", ":memory:", `.import --csv "`+path+`" source`, q.sql))
		work := "A million rows grouped, reading " + q.reads
		figures = append(figures,
			figure{work, "s", noTarget, wall},
			figure{work + ": the sqlite3 shell", "s", noTarget, shellWall},
			figure{work + ": time, against the shell's", "×", 1, wall / shellWall},
			figure{work + ": CPU time, against the shell's", "×", noTarget, cpu / shellCPU})
	}
	return figures
}

// timeGrouping returns the seconds that a command took, and the CPU seconds of it and its children.
func timeGrouping(command *exec.Cmd) (wall, cpu float64) {
	start := time.Now()
	out, err := command.Output()
	must(err)
	if lines := bytes.Count(out, []byte("\n")); lines != 201 {
		must(fmt.Errorf("%s gave %d lines for a header and 200 groups", command.Path, lines))
	}
	return time.Since(start).Seconds(), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func writeOrders(path string, rows int) {
	file, err := os.Create(path)
	must(err)
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	regions := []string{"Zürich", "Genève", "Bern", "Basel"}
	fmt.Fprintln(out, "id,region,product,customer,zip,sold,qty,amount,discount,note")
	for id := range rows {
		fmt.Fprintf(out, "%d,%s,Product %d,Customer %d,%05d,2024-%02d-%02d,%d,%.2f,%.2f,\"Boxed, gate %d\"\n",
			id+1, regions[random.IntN(4)], random.IntN(50), random.IntN(100_000), random.IntN(100_000),
			1+random.IntN(12), 1+random.IntN(28), 1+random.IntN(20), 5000*random.Float64(), random.Float64()/3, random.IntN(100))
	}
	must(errors.Join(out.Flush(), file.Close()))
}
