package textrule

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/internal/pattern"
)

func (r *Rule) avoid(first any) error {
	patterns, err := textsOf(first)
	if err != nil {
		return fmt.Errorf("its patterns %w", err)
	}
	r.findFaults = func(a area, matches []pattern.Match) (faults []fault) {
		for _, m := range matches {
			quoted := Quote(a.Quote(m.Range))
			f := fault{Range: m.Range, message: "avoid " + quoted, suggestion: "Remove or reword " + quoted}
			if r.definitions != nil {
				f.message, f.suggestion = quoted+" has not been defined", "Define "+quoted+" where it is first used"
			}
			faults = append(faults, f)
		}
		return faults
	}
	r.patterns, err = r.compile(patterns, r.matchCase, r.wholeWords)
	return err
}

// undefined leaves out each match whose text is a group of a definition, in its own block or an earlier one.
func (r *Rule) undefined(ctx context.Context, a area, matches []pattern.Match) ([]pattern.Match, error) {
	definitions, err := r.definitions.Find(ctx, a.Text, a.Blocks())
	text, definedAt := a.String(), map[string]int{}
	for _, m := range slices.Backward(definitions) {
		for _, group := range m.Groups {
			definedAt[text[group.Start:group.End]] = m.Start
		}
	}
	return slices.DeleteFunc(matches, func(m pattern.Match) bool {
		at, isDefined := definedAt[text[m.Start:m.End]]
		return isDefined && (at <= m.Start || !strings.Contains(text[m.Start:at], "\n"))
	}), err
}
