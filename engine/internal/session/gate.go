package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// HumanRule names the check that fails after a person's rejection, while the files are unchanged or no model has revised them.
const HumanRule = "human"

// gate builds the stage's gate from the current brief and journal.
func (s *Stage) gate() gate.Gate {
	g := gate.Gate{
		Stage: s.Stage, Files: s.gateFiles(), Outline: s.Brief.Outline.Headings, Wrote: s.record.Wrote,
		Edited: s.personsText(), Secrets: s.Brief.withholding.Secrets,
		IsLeftOver: s.isLeftOver, Original: s.originalBytes,
		Options: rules.Options{
			Untrusted: slices.Concat(s.job.Untrusted, s.writable, s.Writable()),
			Shared:    s.sharedAt(s.Stage),
			Skills:    s.Brief.Skills,
			Task:      strings.TrimSpace(strings.Join([]string{s.Brief.Within, s.Description, s.Brief.Task}, "\n")),
			Redact:    s.redactContext,
		},
	}
	if s.job.Asker != nil {
		g.Options.Ask = s.job.Asker(s)
	}
	for _, reference := range s.Brief.References {
		g.Options.Context = append(g.Options.Context, reference.Path)
	}
	// The draft pack checks a model's new work, and not a document that has already passed.
	if len(s.Outputs) > 0 && !s.record.End.PassedGate() {
		g.DraftRules = s.DraftRules
	}
	return g
}

// Try runs the gate on a draft of one of the stage's files. It writes nothing and costs no attempt.
// It skips the rules that run a program, and those that ask a model unless askJudge is set.
func (s *Stage) Try(ctx context.Context, path, draft string, askJudge bool) ([]rules.Result, error) {
	return s.gate().Try(ctx, path, draft, askJudge)
}

// original reports whether this stage wrote the bytes that a file has now, in this run or any before it.
// If so, it returns the digest that the file had before the stage began to change it, which is "" for a new file.
func (s *Stage) original(tree *rules.Tree, name string) (digest string, isOwn bool) {
	if !s.MayWrite(name) {
		return "", false
	}
	digest = tree.FileDigest(name)
	for _, write := range slices.Backward(s.journal.WritesTo(name)) {
		if write.Stage != s.Name || write.After != digest {
			break
		}
		digest, isOwn = write.Before, true
	}
	return digest, isOwn
}

// isLeftOver reports whether a stage that is being redone has not yet replaced a file from its earlier run.
// A person's edits to that file before the stage restarted do not count as replacing it.
func (s *Stage) isLeftOver(tree *rules.Tree, name string) bool {
	if s.Delegated || s.record.Start == nil || s.record.Start.Failures != nil {
		return false
	}
	_, isOwn := s.original(tree, name)
	return isOwn || s.record.Start.Stale[name] == tree.FileDigest(name)
}

// originalBytes is [gate.Gate.Original]. The original of a new file is empty.
func (s *Stage) originalBytes(tree *rules.Tree, name string) ([]byte, error) {
	switch digest, isOwn := s.original(tree, name); {
	case !isOwn:
		return nil, nil
	case digest == "":
		return []byte{}, nil
	default:
		return s.journal.Kept(digest)
	}
}

// runGate checks the files on disk, and returns the verdict with the rules, files and settings that it depends on.
// Faults are problems that the driver found in the outputs.
func (s *Stage) runGate(ctx context.Context, faults []api.Finding) (journal.Gate, error) {
	tree, began := s.gateTree(), time.Now()
	results, err := s.gate().Run(ctx, tree, faults)
	if err != nil {
		return journal.Gate{}, err
	}
	verdict := journal.Gate{Results: results, Rules: rulesOf(s.Stage), Basis: s.gateBasis(s.Stage), Files: s.verdictFiles(tree)}
	d := s.record.Decision
	isAnswered := s.HasWriter() && s.record.End.PassedGate() // If the rejected files are back after a revision, a person has chosen them.
	if d != nil && !d.Approved && !isAnswered && (maps.Equal(d.Files, verdict.Files) || !s.Human && !s.record.Revised && s.HasWriter()) {
		path := append(slices.Sorted(maps.Keys(d.Files)), "")[0]
		rejection := api.Finding{Message: "a person rejected this version: " + d.Message, Suggestion: "Change it as they ask"}
		if s.Edits.Any() && s.Mode != workflow.Tools {
			rejection.Suggestion += ". A revision keeps a person's own edits, so those can be changed only by hand"
		}
		verdict.Results = append(verdict.Results, rules.NewResult(HumanRule, path, rejection))
	}
	verdict.Gating, verdict.Seen = len(verdict.Results), tree.Seen()
	verdict.Inputs = s.inputs(journal.Checked, began, verdict.Seen.Files())
	return verdict, nil
}

// observe runs the observe rules, and adds their results to the gate's.
// If a file has changed since the gate read it, the gate's digest is the one that is kept.
func (s *Stage) observe(ctx context.Context, verdict *journal.Gate) error {
	tree, began := s.gateTree(), time.Now()
	results, err := s.gate().Check(ctx, tree, s.Observe)
	// A rule that an observe rule needs may have been run by the gate.
	results = slices.DeleteFunc(results, func(r rules.Result) bool { return gate.IndexOf(verdict.Results, r) >= 0 })
	seen := tree.Seen()
	maps.Copy(seen, verdict.Seen)
	verdict.Results = slices.Concat(verdict.Results, results)
	verdict.Seen, verdict.Inputs = seen, s.inputs(journal.Checked, began, seen.Files())
	if err == nil {
		s.listener.Observed(results)
	}
	return err
}

// verdictFiles returns the digests of the files that a verdict and a person's approval apply to: the stage's outputs and any other file
// that it wrote. A stage with neither uses the files that it read and, if it waits for a person, the outputs of earlier stages.
func (s *Stage) verdictFiles(tree *rules.Tree) map[string]string {
	globs := slices.Concat(s.Outputs, s.record.Wrote)
	if len(globs) == 0 {
		globs = slices.Concat(slices.Collect(maps.Keys(tree.Seen().Files())), slices.Collect(maps.Keys(s.Brief.digests[journal.Reference])))
		for _, rule := range s.Observe {
			globs = append(globs, rule.Files...)
		}
		readsNothing := len(globs) == 0
		for _, earlier := range s.job.Plan.Stages[:s.position(s.Name)] {
			if s.Human && readsNothing {
				globs = append(globs, earlier.References...)
			}
			if s.Human && (readsNothing || s.Item == "") {
				globs = slices.Concat(globs, earlier.Outputs, s.state.Stage(earlier.Name).Wrote)
			}
		}
	}
	names, _ := tree.Glob(globs...) // The rules have already reported any folder that cannot be listed.
	return digestsOf(tree, names)
}
