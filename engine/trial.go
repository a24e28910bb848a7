package engine

import (
	"context"
	"slices"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// Try runs some of the gate's rules on a draft of the stage's one output. It
// writes and records nothing and costs no attempt, so it leaves out rules that
// run a program or ask a model. Only the gate's own word counts.
func (s *Stage) Try(ctx context.Context, draft string, wanted func(*rules.Rule) bool) ([]rules.Result, error) {
	tree := s.tree()
	tree.Put(s.Outputs[0], []byte(draft))
	return s.run(ctx, tree, slices.DeleteFunc(slices.Clone(s.Checks), func(rule *rules.Rule) bool {
		return !wanted(rule) || slices.ContainsFunc(rules.WithNeeds([]*rules.Rule{rule}), func(r *rules.Rule) bool { return r.Ask != "" || len(r.Command) > 0 })
	}))
}

// Badness orders drafts: by the rules that they fail, then by how far their length is out, then by their findings.
func (s *Stage) Badness(draft string, results []rules.Result) []int {
	var failed, findings, wordsOut int
	for _, r := range results {
		if r.Blocks() {
			failed, findings = failed+1, findings+len(r.Findings)
		}
	}
	if draft != "" && len(s.Outputs) > 0 {
		if doc, err := facts.Parse(s.Outputs[0], []byte(draft), []string{"words"}); err == nil {
			if wordsOut = max(0, s.Demands.MinWords-doc.Words); s.Demands.MaxWords > 0 {
				wordsOut += max(0, doc.Words-s.Demands.MaxWords)
			}
		}
	}
	return []int{failed, wordsOut, findings}
}
