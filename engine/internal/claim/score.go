package claim

import (
	"math"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/rules/wording"
)

// weights belong to a logistic model of whether a statement is supported; docs/benchmarks.md says how they were fitted.
// It combines word overlap with the model's odds, since each alone is weaker and they fail on different claims. The
// bias never outweighs a full overlap, so any model's yes passes a statement whose words are all in the sources.
type weights struct{ bias, overlap, odds float64 }

var (
	// Chinese is compared by pairs of characters, so its overlap has a scale of its own.
	spacedWeights  = weights{bias: -4.45, overlap: 4.45, odds: 0.34}
	chineseWeights = weights{bias: -6.99, overlap: 8.71, odds: 0.44}
)

// surest bounds a model's log-odds, since each model has its own scale.
const surest = 12

// score is the chance that a statement is supported, were true and false ones equally common.
func score(s grounding.Statement, answer Answer) float64 {
	w := spacedWeights
	if wording.IsChinese(s.Text) {
		w = chineseWeights
	}
	logit := w.bias + w.overlap*s.Overlap
	if s.IsForeign {
		logit = 0
	}
	odds := max(-surest, min(answer.Odds, surest))
	if answer.Plain {
		odds *= surest
	}
	logit += w.odds * odds
	return 1 / (1 + math.Exp(-logit))
}
