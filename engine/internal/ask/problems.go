package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

const (
	// A part is small, so that a small model attends to all of it.
	partUnits = 8
	noQuote   = "none"
	shortText = `{"type":"string","maxLength":200}`
)

// problemSteps divides a document at its headings, so that an edit changes few parts.
func (r *review) problemSteps(units []unit) (steps []step) {
	for len(units) > 0 {
		end := 1
		for end < min(len(units), partUnits) && units[end].Kind != facts.Heading {
			end++
		}
		p := r.problemPart(units[:end])
		steps = append(steps, step{units[0].Line, func(ctx context.Context, purpose string) error { return r.ask(ctx, purpose, p) }})
		units = units[end:]
	}
	return steps
}

func (r *review) problemPart(units []unit) part {
	texts := textsOf(units)
	text, problem := strings.Join(texts, "\n"), object("quote", oneOf(texts...), "reason", shortText, "suggestion", shortText)
	p := part{
		maxTokens: 400 + len(text)/2,
		instructions: r.instructions(`You review one part of a document. ` +
			`Answer in JSON: "ok" is true if nothing in the part needs to change in view of the question. ` +
			`Otherwise "problems" has a "quote" of each sentence that does, with the "reason" and a "suggestion".`),
		prompt: r.nearest(text) + "<part>\n" + text + "\n</part>",
		format: object("ok", `{"type":"boolean"}`, "problems", fmt.Sprintf(`{"type":"array","maxItems":%d,"items":%s}`, len(texts), problem)),
	}
	p.accept = func(data []byte) error {
		var answer struct {
			OK       *bool
			Problems []struct{ Quote, Reason, Suggestion string }
		}
		if err := json.Unmarshal(data, &answer); err != nil || answer.OK == nil || answer.Problems == nil {
			return errors.New(`the answer lacks "ok" or "problems"`)
		} else if !*answer.OK && len(answer.Problems) == 0 {
			return errors.New("the answer finds a problem and quotes nothing")
		}
		var findings []api.Finding
		for _, problem := range answer.Problems {
			u, ok := find(units, problem.Quote)
			if !ok {
				return errNotInText
			}
			f := u.finding("", fmt.Sprintf("%.200q: %.400s", u.Text, problem.Reason))
			f.Suggestion = problem.Suggestion
			if !slices.ContainsFunc(findings, func(other api.Finding) bool { return other.Line == f.Line && other.Actual == f.Actual }) {
				findings = append(findings, f)
			}
		}
		r.findings = append(r.findings, findings...)
		if len(findings) == 0 {
			message := fmt.Sprintf("the model read lines %d to %d and found nothing", units[0].Line, units[len(units)-1].Line)
			r.pass.Evidence = append(r.pass.Evidence, api.Finding{Path: units[0].path, Line: units[0].Line, Column: 1, Message: message})
		}
		return nil
	}
	return p
}

// errNotInText does not repeat the false quotation, so that no report can show it.
var errNotInText = errors.New("the model's quotation is not in the text")
