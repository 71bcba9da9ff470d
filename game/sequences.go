package game

import (
	"strconv"
	"strings"
)

// Sequences returns three series, one a line, each computed by its rule.
func Sequences() string {
	return sequence(2, 5, func(n int) int { return n + 3 }) +
		sequence(2, 4, func(n int) int { return n * n }) +
		sequence(25, 5, func(n int) int { return n / 2 })
}

func sequence(first, length int, next func(int) int) string {
	terms := make([]string, length)
	for i, n := 0, first; i < length; i, n = i+1, next(n) {
		terms[i] = strconv.Itoa(n)
	}
	return strings.Join(terms, " ") + "\n"
}
