package discover

import (
	"iter"
	"runtime"
	"sync"
)

// Map applies f to the entries on several goroutines while the walk goes on,
// and gives the results in the entries' order, whatever the timing. It holds
// only a few batches at a time.
func Map[T any](entries iter.Seq[Entry], f func(Entry) T) iter.Seq[T] {
	// Handing over one entry at a time would cost as much as reading it.
	const batchSize = 32
	type batch struct {
		entries []Entry
		results chan []T
	}
	return func(yield func(T) bool) {
		workers := min(runtime.GOMAXPROCS(0), 8)
		todo, ordered := make(chan batch, 4*workers), make(chan batch, 4*workers)
		stop := make(chan struct{})
		var group sync.WaitGroup
		defer group.Wait()
		defer close(stop)

		group.Go(func() {
			defer close(todo)
			defer close(ordered)
			var pending []Entry
			send := func() bool {
				b := batch{pending, make(chan []T, 1)}
				pending = make([]Entry, 0, batchSize)
				select {
				case ordered <- b:
					todo <- b
					return true
				case <-stop:
					return false
				}
			}
			for entry := range entries {
				if pending = append(pending, entry); len(pending) == batchSize && !send() {
					return
				}
			}
			send()
		})
		for range workers {
			group.Go(func() {
				for b := range todo {
					results := make([]T, len(b.entries))
					for i, entry := range b.entries {
						results[i] = f(entry)
					}
					b.results <- results
				}
			})
		}
		for b := range ordered {
			for _, result := range <-b.results {
				if !yield(result) {
					return
				}
			}
		}
	}
}
