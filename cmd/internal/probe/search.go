package probe

import "slices"

// search finds the largest size that passes a test, to within 0.2%.
type search struct {
	passes, fails int // the largest size known to pass, and the smallest known to fail
	ceiling       int // the largest size to try
	guess         int // the stored result, or 0
	width         int // how many sizes to try in one step
}

func newSearch(ceiling, guess, width int) *search {
	return &search{fails: ceiling + 1, ceiling: ceiling, guess: min(guess, ceiling-margin(ceiling)), width: width}
}

// margin is how far from a guess the result may be, for the guess to stand.
func margin(size int) int { return max(size/100, 1) }

func (s *search) bearsOutGuess() bool {
	return s.guess > 0 && s.passes == s.guess-margin(s.guess) && s.fails == s.guess+margin(s.guess)
}

// next returns the sizes to try now, in rising order, or none when the search is over.
func (s *search) next() (sizes []int) {
	untried := s.passes == 0 && s.fails > s.ceiling
	switch {
	case untried && s.guess > 1:
		return []int{s.guess - margin(s.guess), s.guess + margin(s.guess)}
	case s.bearsOutGuess(), s.fails-s.passes <= max(s.passes/500, 1) && (s.fails <= s.ceiling || s.passes == s.ceiling):
		return nil
	case s.fails > s.ceiling:
		return []int{s.ceiling}
	}
	for i := range s.width {
		sizes = append(sizes, max(s.passes+(s.fails-s.passes)*(i+1)/(s.width+1), s.passes+1))
	}
	return slices.Compact(sizes)
}

// record takes the results in rising order. A pass above a failure counts for nothing.
func (s *search) record(size int, passed bool) {
	switch {
	case !passed:
		s.fails = min(s.fails, size)
	case size < s.fails:
		s.passes = max(s.passes, size)
	}
}

// result returns the largest size that passes, or 0 if even the ceiling does.
func (s *search) result() int {
	switch {
	case s.fails > s.ceiling:
		return 0
	case s.bearsOutGuess():
		return s.guess
	}
	return s.passes
}

// settled returns the stored value of a size if the measured one is close to it.
func settled(measured, stored int) int {
	const slack = 8 // the digits of a temporary path, and of a count of what was cut
	if measured > 0 && stored > 0 && max(measured-stored, stored-measured) <= max(stored/25, slack) {
		return stored
	}
	return measured
}
