package session

import (
	"context"
	"maps"
	"slices"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// HumanRule is the name of the check that fails files which are still as a person rejected them, or which no model has revised since.
const HumanRule = "human"

// A gate judges a stage's files. It writes and records nothing.
type gate struct{ ruleRunner }

// judge runs the engine's own checks and the stage's rules on the files on disk. Faults are what the driver knows to be wrong with the outputs.
func (g gate) judge(ctx context.Context, faults []api.Finding) (journal.Gate, error) {
	tree, began := g.gateTree(), time.Now()
	results, err := g.checkOutputs(tree, faults)
	if err != nil {
		return journal.Gate{}, err
	}
	checked, err := g.check(ctx, tree, g.Checks)
	if err == nil {
		err = g.checkAgainstOriginals(ctx, checked)
	}
	if err == nil {
		checked, err = g.addDraftRules(ctx, tree, checked)
	}
	if err != nil {
		return journal.Gate{}, err
	}
	verdict := journal.Gate{Results: append(results, checked...), Rules: rulesOf(g.Stage), Basis: g.gateBasis(g.Stage), Files: g.judgedFiles(tree)}
	if d := g.record.Decision; d != nil && !d.Approved && (maps.Equal(d.Files, verdict.Files) || !g.Human && !g.record.Revised && g.Mode != "") {
		path := append(slices.Sorted(maps.Keys(d.Files)), "")[0]
		verdict.Results = append(verdict.Results, rules.Judged(HumanRule, path, api.Finding{Message: "a person rejected this version: " + d.Message, Suggestion: "Change it as they ask"}))
	}
	verdict.Gating, verdict.Seen = len(verdict.Results), tree.Seen()
	verdict.Inputs = g.inputs(journal.Checked, began, verdict.Seen.Files())
	return verdict, nil
}

// observe runs the observe rules, adds their results to those of the gate, and returns the ones that it added.
// If a file has changed since the gate read it, the gate's digest is the one that is kept.
func (g gate) observe(ctx context.Context, verdict *journal.Gate) ([]rules.Result, error) {
	tree, began := g.gateTree(), time.Now()
	results, err := g.check(ctx, tree, g.Observe)
	// A rule that an observe rule needs may have been run by the gate.
	results = slices.DeleteFunc(results, func(r rules.Result) bool { return indexOf(verdict.Results, r) >= 0 })
	seen := tree.Seen()
	maps.Copy(seen, verdict.Seen)
	verdict.Results, verdict.Seen, verdict.Inputs = slices.Concat(verdict.Results, results), seen, g.inputs(journal.Checked, began, seen.Files())
	return results, err
}

// judgedFiles returns the digests of the files that a verdict, and a person's approval, are about: the stage's outputs and all else that it wrote.
// For a stage with neither, they are the files that it read, and if it waits for a person, the outputs of the stages before it.
func (g gate) judgedFiles(tree *rules.Tree) map[string]string {
	globs := slices.Concat(g.Outputs, g.record.Wrote)
	if len(globs) == 0 {
		globs = slices.Concat(slices.Collect(maps.Keys(tree.Seen().Files())), slices.Collect(maps.Keys(g.brief.digests[journal.Reference])))
		for _, rule := range g.Observe {
			globs = append(globs, rule.Files...)
		}
		readsNothing := len(globs) == 0
		for _, earlier := range g.Plan.Stages[:g.position(g.Name)] {
			if g.Human && readsNothing {
				globs = append(globs, earlier.References...)
			}
			if g.Human && (readsNothing || g.Item == "") {
				globs = slices.Concat(globs, earlier.Outputs, g.state.Stage(earlier.Name).Wrote)
			}
		}
	}
	names, _ := tree.Glob(globs...) // The rules have already met any folder that cannot be listed.
	files := map[string]string{}
	for _, name := range names {
		files[name] = tree.FileDigest(name)
	}
	return files
}
