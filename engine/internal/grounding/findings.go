package grounding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// Findings returns a finding for each flag that is wanted, and a piece of evidence for each thing that was looked up
// and found. The statements must come from the document.
func Findings(path, document string, statements []Statement, wanted func(Statement, Flag) bool) (findings, evidence []api.Finding) {
	cursor := facts.NewCursor(document)
	for _, s := range statements {
		place := func(f Flag) api.Finding {
			finding := api.Finding{Path: path, Kind: string(f.Kind), Actual: f.Text}
			from, to := s.locate(document, f)
			finding.Line, finding.Column = cursor.Position(from)
			finding.EndLine, finding.EndColumn = cursor.Position(to)
			return finding
		}
		for _, f := range s.Flags {
			if wanted(s, f) {
				finding := place(f)
				finding.Message, finding.Expected, finding.Suggestion = f.Reason, f.Instead, f.advice()
				findings = append(findings, finding)
			}
		}
		for _, f := range s.found {
			if wanted(s, f) {
				finding := place(f)
				finding.Message = fmt.Sprintf("the %s %.60q is in %s", f.Kind.noun(), f.Text, f.Passage.Place())
				evidence = append(evidence, finding)
			}
		}
	}
	for _, list := range [][]api.Finding{findings, evidence} {
		slices.SortStableFunc(list, func(a, b api.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	}
	return findings, evidence
}

// locate returns where a flag's text stands in the document, or the whole statement if markup breaks that text.
func (s Statement) locate(document string, f Flag) (from, to int) {
	source, at := document[s.Start:s.End], 0
	if f.Text == "" {
		return s.Start, s.End
	}
	source = strings.ReplaceAll(source, "\n", " ")
	for earlier := strings.Count(s.Text[:f.start], f.Text); ; earlier-- {
		n := strings.Index(source[at:], f.Text)
		if n < 0 {
			return s.Start, s.End
		} else if at += n + len(f.Text); earlier == 0 {
			return s.Start + at - len(f.Text), s.Start + at
		}
	}
}

func (f Flag) advice() string {
	switch {
	case f.Kind == Quotations:
		return "Quote the source exactly, or drop the quotation marks"
	case f.Passage == nil:
		return "Leave it out, or add a source for it"
	}
	return fmt.Sprintf("Keep to %s: %.300s", f.Passage.Place(), f.Passage.Text)
}

func (k Kind) noun() string {
	if k == Addresses {
		return "address"
	}
	return strings.TrimSuffix(string(k), "s")
}

// absence is the reason for flagging a text of this kind that no source has.
func (k Kind) absence(text string) string {
	return fmt.Sprintf("the %s %q is not in the sources", k.noun(), text)
}
