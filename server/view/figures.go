// Package view has the words and figures that the terminal and the pages both
// show: numbers, sentences about rooms, and records in JSON and CSV.
package view

import (
	"strconv"
	"strings"

	"guess.example.org/guess/game"
)

// Count is a number with its noun, in the singular or the plural.
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Whole(n) + " " + noun
}

// Whole formats a whole number.
func Whole[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// TwoPlaces formats a number with two decimals.
func TwoPlaces(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// Millionths formats a stored waste with two decimals.
func Millionths(n int64) string { return TwoPlaces(float64(n) / 1e6) }

// Exact formats a number without rounding it.
func Exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Either formats a value that may be missing.
func Either[T int | float64](value *T, format func(T) string, missing string) string {
	if value == nil {
		return missing
	}
	return format(*value)
}

// Span puts a range of numbers in words.
func Span(span game.Span) string {
	if span.Size() == 1 {
		return Whole(span.Low)
	}
	return Whole(span.Low) + " to " + Whole(span.High)
}

// PeriodLabels put the boards' periods in words.
var PeriodLabels = map[string]string{"day": "today", "week": "this week", "all": "all time"}

// Spans puts ranges in words. It leaves out those that would make it too long
// for a table.
func Spans(spans []game.Span) string {
	const longest = 26
	var text string
	for i, span := range spans {
		if i > 0 {
			text += ", "
		}
		if i > 0 && len(text+Span(span)) > longest {
			return text + "..."
		}
		text += Span(span)
	}
	return text
}
