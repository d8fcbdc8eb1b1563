// Package slice has the three ways to make one list from another that the standard library lacks.
package slice

import "slices"

// Map returns f of each item. It is nil if there are none.
func Map[T, U any](items []T, f func(T) U) (mapped []U) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// Filter returns a copy with only the items to keep.
func Filter[List ~[]T, T any](items List, keep func(T) bool) List {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// GroupBy gathers the items that have the same key, in the order in which the keys first occur.
func GroupBy[List ~[]T, T any, K comparable](items List, key func(T) K) (groups []List) {
	places := map[K]int{}
	for _, item := range items {
		at, seen := places[key(item)]
		if !seen {
			at, groups = len(groups), append(groups, nil)
			places[key(item)] = at
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
