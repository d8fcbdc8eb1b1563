package probe

import "slices"

// largest returns the largest size that passes a test, to within 0.2%, or 0 if even the ceiling
// does. A guess that is within 1% stands. Each step tries up to width sizes, which rise, and is
// told how many of them pass before the first that fails.
func largest(ceiling, guess, width int, try func(sizes []int) (passed int, err error)) (int, error) {
	margin := func(size int) int { return max(size/100, 1) }
	guess = min(guess, ceiling-margin(ceiling))
	around := []int{guess - margin(guess), guess + margin(guess)}
	passes, fails, sizes := 0, ceiling+1, []int{ceiling}
	if guess > 1 {
		sizes = around
	}
	for {
		passed, err := try(sizes)
		if passed > 0 {
			passes = sizes[passed-1]
		}
		if passed < len(sizes) {
			fails = sizes[passed]
		}
		switch {
		case err != nil, passes == ceiling:
			return 0, err
		case guess > 0 && passes == around[0] && fails == around[1]:
			return guess, nil
		case fails > ceiling:
			sizes = []int{ceiling}
		case fails-passes <= max(passes/500, 1):
			return passes, nil
		default:
			sizes = nil
			for i := range width {
				sizes = append(sizes, max(passes+(fails-passes)*(i+1)/(width+1), passes+1))
			}
			sizes = slices.Compact(sizes)
		}
	}
}

// settled returns the stored value of a size if the measured one is close to it.
func settled(measured, stored int) int {
	const slack = 8 // the digits of a temporary path, and of a count of what was cut
	if measured > 0 && stored > 0 && max(measured-stored, stored-measured) <= max(stored/25, slack) {
		return stored
	}
	return measured
}
