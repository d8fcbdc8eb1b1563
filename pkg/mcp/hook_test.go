package mcp

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/pkg/registry"
)

// These tests run on synctest's clock, so their times are exact.
func TestWhenTheHookRefreshes(t *testing.T) {
	stream := make([]int, 30)
	for i := range stream {
		stream[i] = i * 7
	}
	for _, tc := range []struct {
		reason        string
		debounce      int // all times are in seconds
		takes, cancel int
		notify, want  []int
	}{
		{reason: "no debounce", notify: []int{0, 5}, want: []int{0, 5}},
		{reason: "a burst waits for its end", debounce: 10, notify: []int{0, 3, 6}, want: []int{16}},
		{reason: "two bursts", debounce: 10, notify: []int{0, 3, 20, 21}, want: []int{13, 31}},
		{reason: "a steady stream", debounce: 10, notify: stream, want: []int{100, 205}},
		{reason: "news during a refresh", debounce: 10, takes: 5, notify: []int{0, 12, 13}, want: []int{10, 25}},
		{reason: "cancelled while pending", debounce: 10, cancel: 5, notify: []int{0, 20}},
		{reason: "cancelled when idle", debounce: 10, cancel: 15, notify: []int{0, 20}, want: []int{10}},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			second := func(n int) time.Duration { return time.Duration(n) * time.Second }
			var got []int
			r := newRig(t, 0)
			hook := r.hook(t, HookOptions{Debounce: second(tc.debounce), OnRefresh: func(registry.Result) {
				got = append(got, int(time.Since(start).Seconds()))
				time.Sleep(second(tc.takes))
			}})
			if tc.cancel > 0 {
				time.AfterFunc(second(tc.cancel), hook.Cancel)
			}
			for _, at := range tc.notify {
				time.Sleep(time.Until(start.Add(second(at))))
				r.Dispatch(ToolsListChanged)
			}
			time.Sleep(time.Hour)
			r.Dispatch("notifications/resources/list_changed")
			time.Sleep(time.Hour)
			hook.Cancel()
			assert.Equal(t, tc.want, got, tc.reason)
			assert.Equal(t, len(tc.want), hook.Count(), tc.reason)
			assert.Empty(t, r.listeners)
		})
	}
}
