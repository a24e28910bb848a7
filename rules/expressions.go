package rules

import (
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/exprrule"
)

// Demands are what a rule requires of a document's shape, known before there is a document.
type Demands = exprrule.Demands

// MatchSections gives each title the index of a heading of its own, or -1, as has_sections judges.
func MatchSections(titles, headings []string) []int { return exprrule.MatchSections(titles, headings) }

// MissingSections returns has_sections' finding for each wanted heading that the document lacks.
func MissingSections(doc *api.Document, wanted []api.Heading) []api.Finding {
	return exprrule.MissingSections(doc, wanted)
}

// A Name is a fact or a function that an expression can use, with its description.
type Name = exprrule.Name

// Vocabulary returns the facts of a document, the functions that Sluice adds to expr's, and the names of expr's own.
func Vocabulary() (facts, functions []Name, builtins []string) {
	return exprrule.Facts(), exprrule.Functions(), exprrule.Builtins()
}
