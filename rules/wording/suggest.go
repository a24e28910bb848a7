package wording

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	longestName = 200 // This counts bytes, and the cost of a distance is its square.
	mostListed  = 24
)

// Nearest returns the known name closest to name, if one is close enough to
// be what was meant.
func Nearest(name string, known []string) (string, bool) {
	if len(name) > longestName {
		return "", false
	}
	name = strings.ToLower(name)
	length := utf8.RuneCountInString(name)
	best, bestCost := "", 2*min(length-1, max(1, (length+1)/3))+2
	for _, candidate := range known {
		if len(candidate) > longestName {
			continue
		}
		if c := cost(name, strings.ToLower(candidate)); c < bestCost || c == bestCost && best != "" && candidate < best {
			best, bestCost = candidate, c
		}
	}
	return best, best != ""
}

// cost is twice the edit distance, less for swapped letters or a cut-off name.
func cost(name, candidate string) int {
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
	isCutOff := min(len(name), len(candidate)) >= 4 && (strings.HasPrefix(candidate, name) || strings.HasPrefix(name, candidate))
	switch distance := levenshtein.ComputeDistance(name, candidate); {
	case distance == 2 && slices.Equal(letters(name), letters(candidate)):
		return 2
	case distance > 1 && isCutOff:
		return 3
	default:
		return 2 * distance
	}
}

// DidYouMean returns the next step for an unknown name, to end an error with: the nearest known name, or else the choices.
func DidYouMean(name string, known []string) string {
	if near, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if len(known) == 0 {
		return "none is defined"
	}
	choices := slices.Sorted(slices.Values(known))
	if len(choices) > mostListed {
		choices = append(choices[:mostListed], "...")
	}
	return "choose from " + strings.Join(choices, ", ")
}
