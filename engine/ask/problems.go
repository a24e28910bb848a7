package ask

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

const (
	// A part is small, so that a small model attends to all of it.
	partUnits = 8
	shortText = `{"type":"string","maxLength":200}`
)

// problemParts divides a document at its headings, so that an edit changes few parts.
func (r *review) problemParts(doc *api.Document) (parts []part) {
	units := unitsOf(doc)
	for len(units) > 0 {
		end := 1
		for end < min(len(units), partUnits) && (units[end].isCode || !strings.HasPrefix(units[end].Text, "#")) {
			end++
		}
		parts, units = append(parts, r.problemPart(units[:end])), units[end:]
	}
	return parts
}

func (r *review) problemPart(units []unit) part {
	texts := textsOf(units)
	text := strings.Join(texts, "\n")
	p := part{
		line: units[0].Line, maxTokens: 400 + len(text)/2,
		orders: r.orders(`You review one part of a document. Answer in JSON: "ok" is true if nothing in the part needs to change in view of the question. ` +
			`Otherwise "problems" has a "quote" of each sentence that does, with the "reason" and a "suggestion".`),
		prompt: sourcesBlock(r.sources.nearest(text, 6)) + "<part>\n" + text + "\n</part>",
		format: object("ok", `{"type":"boolean"}`, "problems",
			fmt.Sprintf(`{"type":"array","maxItems":%d,"items":%s}`, len(texts), object("quote", oneOf(texts...), "reason", shortText, "suggestion", shortText))),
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
			if f.Suggestion = problem.Suggestion; !slices.ContainsFunc(findings, func(other api.Finding) bool { return other.Line == f.Line && other.Actual == f.Actual }) {
				findings = append(findings, f)
			}
		}
		if r.findings = append(r.findings, findings...); len(findings) == 0 {
			r.pass.Evidence = append(r.pass.Evidence, api.Finding{
				Path: units[0].path, Line: p.line, Column: 1, Message: fmt.Sprintf("the model read lines %d to %d and found nothing", p.line, units[len(units)-1].Line),
			})
		}
		return nil
	}
	return p
}

// The false quotation is not repeated, so that no report can show it.
var errNotInText = errors.New("the model's quotation is not in the text")
