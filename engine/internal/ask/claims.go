package ask

import (
	"context"
	"fmt"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// longestWhole is in tokens. Past it, reading all of the sources once costs more than reading a few passages for each claim.
const longestWhole = 3000

func (r *review) claimChecker(threshold float64) *claim.Checker {
	c := &claim.Checker{
		Sources: r.sources, Judge: r, Threshold: threshold, Opening: prompt.Opening{Notes: r.context},
		Preamble: r.brief() + "The reviewer asks: " + prompt.Inert(r.question) + "\n\n",
	}
	if c.Opening.Tokens() > longestWhole {
		c.Opening.Notes = nil
	}
	return c
}

// claimSteps checks each statement alone. The engine lists them, so that the model cannot pass one over.
func (r *review) claimSteps(checker *claim.Checker, doc *api.Document, units []unit) (steps []step) {
	whole := map[int]grounding.Statement{}
	statements, _ := r.sources.Compare(doc.Path, facts.UnixLines(doc.Raw)) // The units were cut from the same text.
	for _, s := range statements {
		whole[s.Start] = s
	}
	for _, u := range units {
		if u.Kind == facts.Code || u.Text == "" {
			continue
		}
		s := whole[u.Start]
		if s.Text != u.Text {
			s = r.sources.CompareText(u.Text)
		}
		if u.Kind != facts.Sentence && !s.IsClaim {
			continue
		}
		steps = append(steps, step{u.Line, func(ctx context.Context, purpose string) error {
			verdict, err := checker.Check(ctx, purpose, s)
			if err == nil {
				r.record(u, verdict)
			}
			return err
		}})
	}
	return steps
}

func (r *review) record(u unit, v claim.Verdict) {
	f := u.finding(v.Kind, "")
	var places []string
	for _, p := range v.Evidence {
		places = append(places, p.Lines())
	}
	f.Score, f.Sources = &v.Score, strings.Join(places, "\n")
	says := "no one passage has it"
	if len(v.Evidence) > 0 {
		says = fmt.Sprintf("%s says %.300q", places[0], v.Evidence[0].Text)
	}
	switch v.Kind {
	case claim.NoClaim:
		f.Message = fmt.Sprintf("%.100q is no claim", u.Text)
	case claim.Supported:
		f.Message = fmt.Sprintf("%.100q is supported: %s", u.Text, says)
	case claim.Contradicted:
		f.Message = fmt.Sprintf("%.200q is contradicted: %s", u.Text, says)
		f.Expected, f.Suggestion = v.Evidence[0].Text, "Say what the source says, or give a better source"
	default:
		f.Message = fmt.Sprintf("%.200q cannot be verified from the sources: %s", u.Text, v.Reason)
		f.Suggestion = "Add a source for it, or remove it"
		if len(v.Evidence) > 0 {
			f.Message += "; " + says
		}
	}
	if v.Doubted() {
		r.findings = append(r.findings, f)
	} else {
		r.pass.Evidence = append(r.pass.Evidence, f)
	}
}
