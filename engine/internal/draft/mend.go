package draft

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// repair first mends the findings of the rules that need no model.
// If none is left, it also mends the findings of the rules that ask the judge, and the departures from the references.
func (w *Writer) repair(ctx context.Context, path string, d *document) error {
	if strings.TrimSpace(d.text) == "" {
		return nil
	}
	loop := repair.Loop{Path: path, Models: w.Models[w.model:], Tries: repairTries, Kept: w.Edits.Wrote, Task: w.Given()}
	if !facts.IsProse(path) && facts.Format(path) != "json" {
		loop.Models = nil
	}
	loop.Prompt = w.documentPrompt(nil)
	if !w.fits() {
		loop.Prompt = w.withoutNotes().With(w.instruction("whole", question{}))
	}
	for _, note := range w.Brief.References {
		if w.IsGrounded() {
			loop.References += "\n" + note.Text
		}
	}
	for _, askJudge := range []bool{false, true} {
		loop.Check = func(ctx context.Context, text string) (repair.Verdict, error) {
			return w.check(ctx, path, text, askJudge)
		}
		result, err := loop.Run(ctx, d.text)
		if errors.Is(err, repair.ErrCheckIncomplete) {
			return nil // The gate reports the checker's failure when the draft is submitted.
		} else if err = errors.Join(err, result.ModelErr); err != nil {
			return err
		}
		d.text, d.changes = result.Text, append(d.changes, repairsOf(result.Changes)...)
		if len(result.Left) > 0 || w.Grounding == workflow.FlagOnly && !rules.Asks(w.Checks...) {
			break
		}
	}
	return nil
}

func (w *Writer) check(ctx context.Context, path, text string, askJudge bool) (repair.Verdict, error) {
	results, err := w.Try(ctx, path, text, askJudge)
	if err != nil {
		return repair.Verdict{}, err
	}
	results = slices.DeleteFunc(results, func(r rules.Result) bool { return r.Status == rules.Fail && !r.Blocks() })
	verdict, err := repair.VerdictOf(path, w.Checks, results)
	if err != nil || !askJudge {
		return verdict, err
	}
	departures, err := w.Departures(path, text)
	for _, f := range departures {
		verdict.Findings = append(verdict.Findings, repair.Finding{Finding: f, Rule: grounding.Rule})
	}
	return verdict, err
}

func repairsOf(changes []repair.Change) (repairs []journal.Repair) {
	for _, c := range changes {
		var names []string
		for _, f := range c.Findings {
			if !slices.Contains(names, f.Rule) {
				names = append(names, f.Rule)
			}
		}
		kind := journal.Replaced
		switch {
		case c.After == "":
			kind = journal.Cut
		case c.Before == "":
			kind = journal.Added
		case c.ByModel:
			kind = journal.Rewritten
		}
		repairs = append(repairs, journal.Repair{Kind: kind, Rule: strings.Join(names, "; "), Before: c.Before, After: c.After})
	}
	return repairs
}

// MendWritten mends the departures in the documents of a stage that has passed in tools mode, if its grounding asks for that.
func (w *Writer) MendWritten(ctx context.Context) error {
	if !w.Passed() || !w.IsGrounded() || w.Grounding == workflow.FlagOnly {
		return nil
	} else if err := w.prepare(); err != nil {
		return err
	}
	for _, file := range w.Written() {
		d := document{text: facts.UnixLines(file.Text)}
		err := w.repair(ctx, file.Path, &d)
		if err == nil && len(d.changes) > 0 {
			err = w.Amend(ctx, file.Path, session.Draft{Text: d.text, Repairs: d.changes})
		}
		if err != nil || !w.Passed() {
			return err
		}
	}
	return nil
}
