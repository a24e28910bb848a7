package rules

import "sluice.example/sluice/rules/internal/exprrule"

// A Name is a fact or a function that an expression can use, with its description.
type Name = exprrule.Name

// Vocabulary returns the facts of a document, the functions that Sluice adds to expr's, and the names of expr's own.
func Vocabulary() (facts, functions []Name, builtins []string) {
	return exprrule.Facts(), exprrule.Functions(), exprrule.Builtins()
}
