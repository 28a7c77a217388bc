// Command crowd has many goroutines debit one account singly, through one client
// that merges their calls. It is a program of its own so that a benchmark can
// build it against the client of any commit, and so may import nothing else of
// this module.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/client"
)

func main() {
	url := flag.String("url", "", "where the service listens")
	account := flag.String("account", "", "the account to debit")
	callers := flag.Int("callers", 1, "how many goroutines debit")
	duration := flag.Duration("duration", time.Second, "how long they go on")
	flag.Parse()
	c, err := client.New(*url, client.Config{Merge: true})
	if err != nil {
		log.Fatal(err)
	}

	delays, start := make([][]time.Duration, *callers), time.Now()
	var group sync.WaitGroup
	for i := range delays {
		group.Go(func() {
			// Users' contexts can be cancelled, which makes each wait cost more.
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			for sent := time.Duration(0); sent < *duration; {
				if _, err := c.Debit(ctx, *account, 1); err != nil {
					log.Fatal(err)
				}
				answered := time.Since(start)
				delays[i], sent = append(delays[i], answered-sent), answered
			}
		})
	}
	group.Wait()
	if err := json.NewEncoder(os.Stdout).Encode(report(time.Since(start), slices.Concat(delays...))); err != nil {
		log.Fatal(err)
	}
}

// report has the fields of `hotledger bench --json`.
func report(elapsed time.Duration, delays []time.Duration) map[string]any {
	slices.Sort(delays)
	ms := func(share float64) float64 { return delays[int(share*float64(len(delays)-1))].Seconds() * 1000 }
	return map[string]any{
		"seconds":               elapsed.Seconds(),
		"acknowledged":          len(delays),
		"operations_per_second": float64(len(delays)) / elapsed.Seconds(),
		"latency":               map[string]float64{"p50_ms": ms(0.5), "p99_ms": ms(0.99), "p99_9_ms": ms(0.999), "max_ms": ms(1)},
	}
}
