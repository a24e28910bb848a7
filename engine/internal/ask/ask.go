// Package ask makes a checker of a question for a model, and holds the model to
// evidence. What it quotes is looked up before it counts, and its word on a claim
// is weighed with what the sources have.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// Judges lends checkers a model. An agent is one, and gives each item of a batch its own, so that items are checked at once.
type Judges interface {
	// Judge lends a model for one pass, until release is called.
	Judge(answers api.Answers) (_ chat.Judge, release func())
}

// An Asker puts the questions of any number of rules to a model.
type Asker struct {
	Judges Judges
}

// Checker asks a question of each part of a document. With the argument claims, it scores each
// statement against the pass's context instead, and one under the argument threshold is a finding.
func (a *Asker) Checker(question string, args map[string]any) (api.Checker, error) {
	claims, threshold, err := readArgs(args)
	if err != nil {
		return api.Checker{}, err
	}
	check := func(ctx context.Context, pass *api.Pass) ([]api.Finding, error) {
		if claims && len(pass.Context) == 0 {
			return nil, errors.New("there are no sources to check claims against; name them with the rule's context, or the stage's references")
		}
		judge, release := a.Judges.Judge(pass.Answers)
		defer release()
		if pass.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, pass.Timeout, fmt.Errorf("timed out after %v; raise the rule's timeout", pass.Timeout))
			defer cancel()
		}
		r := &review{judge: &failFastJudge{Judge: judge}, pass: pass, question: question}
		if err := r.run(ctx, claims, threshold); err != nil {
			return nil, err
		}
		return r.findings, errors.Join(r.unread...)
	}
	return api.Checker{Facts: []string{"raw"}, Check: check}, nil
}

func readArgs(args map[string]any) (claims bool, threshold float64, err error) {
	threshold = claim.DefaultThreshold
	claims, isBool := args["claims"].(bool)
	for _, key := range slices.Sorted(maps.Keys(args)) {
		switch {
		case key == "claims" && !isBool:
			return false, 0, errors.New("the argument claims is true or false")
		case key == "threshold" && !claims:
			return false, 0, errors.New("the argument threshold needs claims = true")
		case key == "threshold":
			if json.Unmarshal([]byte(prompt.JSON(args[key])), &threshold) != nil || threshold < 0 || threshold > 1 {
				return false, 0, errors.New("the argument threshold is a number from 0 to 1")
			}
		case key != "claims":
			return false, 0, fmt.Errorf("ask has no argument %q; %s", key, wording.DidYouMean(key, []string{"claims", "threshold"}))
		}
	}
	return claims, threshold, nil
}
