// Package ask makes a checker of a question for a model, and holds the model to
// evidence. What it quotes is looked up before it counts, and its word on a claim
// is weighed with what the sources have.
package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// Checker checks a rule's arguments, and says which facts it reads. [Check] runs it.
func Checker(args map[string]any) (api.Checker, error) {
	_, _, err := readArgs(args)
	return api.Checker{Facts: []string{"raw"}}, err
}

// Check asks a rule's question of each part of a document. With the argument claims, it scores each
// statement against the pass's context instead, and one under the argument threshold is a finding.
func Check(ctx context.Context, judge chat.Judge, rule rules.Spec, pass *api.Pass) ([]api.Finding, error) {
	claims, threshold, err := readArgs(rule.Args)
	if err != nil {
		return nil, err
	} else if claims && len(pass.Context) == 0 {
		return nil, errors.New("there are no sources to check claims against; name them with the rule's context, or the stage's references")
	}
	if pass.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, pass.Timeout, fmt.Errorf("timed out after %v; raise the rule's timeout", pass.Timeout))
		defer cancel()
	}
	r, err := newReview(judge, pass, rule.Ask)
	if err != nil {
		return nil, err
	}
	notes, checker := r.findConflict(ctx), r.claimChecker(threshold)
	var unread []error
	for _, doc := range pass.Documents {
		units, err := unitsOf(doc.Path, doc.Raw)
		switch {
		case err != nil:
			return nil, err
		case claims:
			unread = append(unread, r.read(ctx, doc.Path, r.claimSteps(checker, doc, units))...)
		default:
			unread = append(unread, r.read(ctx, doc.Path, r.problemSteps(units))...)
		}
	}
	if checker.Plain {
		notes = append(notes, api.Finding{Path: pass.Documents[0].Path, Kind: api.PlainAnswers, Message: claim.PlainNote})
	}
	pass.Evidence = append(pass.Evidence, notes...)
	// A fault in findConflict counts even if every part had a kept answer.
	return r.findings, cmp.Or(errors.Join(unread...), r.fault)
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
