package gate

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// Explain describes the failed results to a model, each finding with its actual and expected values and its suggestion.
func Explain(results []rules.Result) string {
	const most = 10 // This limit is for each rule, so that hundreds of findings do not fill the window.
	var lines []string
	several := slices.ContainsFunc(results, func(r rules.Result) bool { return r.Path != results[0].Path })
	for _, r := range results {
		for i, f := range r.Findings {
			if !r.Blocks() {
				break
			} else if i == most {
				lines = append(lines, fmt.Sprintf("- %s: %d more like these", r.Rule, len(r.Findings)-most))
				break
			}
			place := r.Rule
			if several {
				place = f.Path + ", " + place
			}
			if f.Line > 1 {
				place += fmt.Sprint(", line ", f.Line)
			}
			lines = append(lines, "- "+place+": "+describe(f))
		}
	}
	return strings.Join(lines, "\n")
}

func describe(f api.Finding) string {
	line := fmt.Sprintf("%.600s", f.Message)
	if f.Actual != "" && f.Expected != "" {
		line += fmt.Sprintf(" (actual: %.200s; expected: %.200s)", f.Actual, f.Expected)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s. %.300s", line, f.Suggestion), ". ")
}
