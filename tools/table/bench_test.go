//go:build linux

package table

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// BenchmarkGroup reports the child's CPU time, and the peak memory of the largest child so far.
// With TABLE_BENCH_DIR set, it leaves its files there for other programs to read.
func BenchmarkGroup(b *testing.B) {
	queries := []struct{ name, sql string }{
		{"three columns", "SELECT region, product, count(*), sum(amount) FROM source GROUP BY 1, 2"},
		{"ten columns", `SELECT region, product, max(id), max(customer), min(zip), max(sold), sum(qty), sum(amount), avg(discount), max(note)
			FROM source GROUP BY 1, 2`},
	}
	for _, rows := range []int{250_000, 500_000, 1_000_000} {
		path := writeOrders(b, rows)
		for _, q := range queries {
			b.Run(fmt.Sprint(rows, " rows/", q.name), func(b *testing.B) {
				before, _ := childUsage(b)
				for b.Loop() {
					if result, err := Run(b.Context(), Job{SQL: q.sql, Inputs: []Input{{Path: path}}}); err != nil || result.Shape.Rows() != 200 {
						b.Fatal(result.Shape.Rows(), err)
					}
				}
				after, peak := childUsage(b)
				b.ReportMetric((after-before).Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(peak, "peak-MB")
			})
		}
	}
}

func childUsage(b *testing.B) (cpu time.Duration, peakMB float64) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), float64(usage.Maxrss) / 1024
}

func writeOrders(b *testing.B, rows int) string {
	dir := os.Getenv("TABLE_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	file, err := os.Create(filepath.Join(dir, fmt.Sprint("orders-", rows, ".csv")))
	if err != nil {
		b.Fatal(err)
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	regions := []string{"Zürich", "Genève", "Bern", "Basel"}
	fmt.Fprintln(out, "id,region,product,customer,zip,sold,qty,amount,discount,note")
	for id := range rows {
		fmt.Fprintf(out, "%d,%s,Product %d,Customer %d,%05d,2024-%02d-%02d,%d,%.2f,%.2f,\"Boxed, gate %d\"\n",
			id+1, regions[random.IntN(4)], random.IntN(50), random.IntN(100_000), random.IntN(100_000),
			1+random.IntN(12), 1+random.IntN(28), 1+random.IntN(20), 5000*random.Float64(), random.Float64()/3, random.IntN(100))
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
