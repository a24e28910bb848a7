package terminal

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.example/sluice/rules"
)

// A RuleTally counts one rule's findings, the files that have any, and the findings that carry a safe replacement and an unsafe one.
type RuleTally struct {
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Count    int            `json:"count"`
	Files    int            `json:"files"`
	Fixable  int            `json:"fixable"`
	Unsafe   int            `json:"unsafe,omitempty"`
}

// Tally counts the findings of each rule that has any, the most first.
func Tally(results []rules.Result) []RuleTally {
	tallies, indexes := []RuleTally{}, map[string]int{}
	for _, r := range results {
		if len(r.Findings) == 0 {
			continue
		} else if _, known := indexes[r.Rule]; !known {
			indexes[r.Rule], tallies = len(tallies), append(tallies, RuleTally{Rule: r.Rule, Severity: r.Severity})
		}
		t := &tallies[indexes[r.Rule]]
		t.Count, t.Files = t.Count+len(r.Findings), t.Files+1
		for _, f := range r.Findings {
			if f.Unsafe {
				t.Unsafe++
			} else if f.Replacement != nil {
				t.Fixable++
			}
		}
	}
	slices.SortFunc(tallies, func(a, b RuleTally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Rule, b.Rule)) })
	return tallies
}

// Statistics writes the tallies, after the checks that could not be made.
func (p *Printer) Statistics(results []rules.Result, tallies []RuleTally) {
	p.Incomplete(results)
	for _, t := range tallies {
		detail := Count(t.Files, "file")
		if t.Fixable > 0 {
			detail += fmt.Sprintf("; %d with a replacement", t.Fixable)
		}
		if t.Unsafe > 0 {
			detail += fmt.Sprintf("; %d with an unsafe replacement", t.Unsafe)
		}
		p.printf("%7d  %s  %s\n", t.Count, Line(t.Rule), p.paint(faint, fmt.Sprintf("(%s; %s)", t.Severity, detail)))
	}
}

// Incomplete writes the checks that could not be made.
func (p *Printer) Incomplete(results []rules.Result) {
	var incomplete []rules.Result
	for _, r := range results {
		if r.Status == rules.Incomplete {
			r.Findings = nil
			incomplete = append(incomplete, r)
		}
	}
	p.Results(incomplete, nil)
}

// Baseline writes how many findings a baseline hid, and how many of its entries are mended.
func (p *Printer) Baseline(hidden, mended int) {
	p.printf("baseline: %s hidden, %d mended", Count(hidden, "finding"), mended)
	if mended > 0 {
		p.printf("; `sluice baseline --prune` drops what is mended")
	}
	p.printf("\n")
}
