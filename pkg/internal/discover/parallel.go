package discover

import (
	"iter"
	"runtime"
	"sync"
)

// Map applies f to the entries on several goroutines while the walk goes on,
// and gives the results in the entries' order, whatever the timing.
func Map[T any](entries iter.Seq[Entry], f func(Entry) *T) []*T {
	todo := make(chan func(), 256) // so that the walk seldom waits
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for do := range todo {
				do()
			}
		})
	}
	var results []*T
	for entry := range entries {
		result := new(T)
		results = append(results, result)
		todo <- func() { *result = *f(entry) }
	}
	close(todo)
	workers.Wait()
	return results
}
