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
