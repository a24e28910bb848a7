// Package draft has a model write a stage's one output. It drafts the document, hands it to the repair loop,
// and drafts afresh if that is not enough. It holds the text to no demand of its own: those are all rules of the gate.
package draft

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// repairTries is how many of a model's replies may be refused for one finding before the next draft is a better hope.
const repairTries = 4

var cutOff = api.Finding{
	Message: "the reply was cut off at the model's token limit, or where it began to loop", Actual: "unfinished", Expected: "a whole document",
	Suggestion: "Write a shorter document, and finish it",
}

// A Writer works on one stage.
type Writer struct {
	*engine.Stage
	// System follows the standing orders in the system prompt.
	System string
	// Window is the context length in tokens.
	Window int
	// Models are tried in order. OnStall is told when one hands the work to the next.
	Models  []*repair.Model
	OnStall func()
	Judge   chat.Judge

	outline workflow.Outline
	opening prompt.Opening
	checker *claim.Checker
	// model has the work, and round counts the drafts before this one.
	model, round int
	// bySections says that the model did not follow the outline in one call. Excerpted says that it was not shown all of the references.
	bySections, excerpted bool
	// aimed is the length to ask for, once a draft has shown how far the model strays from it.
	aimed int
}

// A document is a draft on its way to the gate.
type document struct {
	// first is the text as the model wrote it.
	first, text string
	cut         bool
	changes     []journal.Repair
}

func (w *Writer) path() string { return w.Outputs[0] }

func (w *Writer) prepare() error {
	w.outline = w.Brief.Outline
	w.opening = prompt.Opening{System: w.System, Chinese: wording.IsChinese(w.Brief.Within + w.Brief.Task)}
	for _, file := range w.Brief.References {
		w.opening.Notes = append(w.opening.Notes, prompt.Source{Path: file.Path, Text: file.Text})
	}
	sources, err := claim.NewSources(w.opening.Notes)
	w.checker = &claim.Checker{Sources: sources, Given: w.given(), Opening: w.opening, Threshold: doubtThreshold, Drafting: true}
	if w.Grounding == workflow.Close {
		w.checker.Judge = w.Judge
	}
	return err
}

// given returns all that the model is told besides the references.
func (w *Writer) given() string {
	texts := []string{w.Brief.Within, w.Brief.Task, w.Brief.Rejection}
	for _, file := range w.outline.Templates {
		texts = append(texts, file.Text)
	}
	for _, rule := range w.Checks {
		texts = append(texts, rule.Description)
	}
	return strings.Join(texts, "\n")
}

// Write makes attempts until the gate passes or none is left.
func (w *Writer) Write(ctx context.Context) error {
	if err := w.prepare(); err != nil {
		return err
	}
	last, results := w.Draft, w.Failures
	for isOld := last != "" && !w.Rejected(); w.Open(); isOld = false {
		d, err := document{text: last}, error(nil)
		if !isOld {
			d, err = w.next(ctx, last, results)
			if err == nil {
				err = w.KeepFirst(d.first)
			}
			w.round++
		}
		if err == nil && !d.cut {
			err = w.repair(ctx, &d)
		}
		if err != nil {
			return err
		}
		if !isOld || d.text != last {
			last = d.text
			w.correctAim(d.first)
			if results, err = w.submit(ctx, d); err != nil {
				return err
			}
		}
		if isOld && w.Edits.Any() && facts.IsProse(w.path()) {
			return nil // A new draft would lose a person's work.
		}
		if w.Open() && (w.Stalled() || w.Attempt() == w.Attempts) && w.model+1 < len(w.Models) {
			w.OnStall()
			w.model++
		}
	}
	return nil
}

// next returns a new draft. A person's request revises the document that they read, and data is mended and not replaced.
// Other prose is written afresh, since a small model that is shown its old draft sends it back.
func (w *Writer) next(ctx context.Context, last string, results []rules.Result) (d document, err error) {
	switch {
	case w.Rejected() && w.Draft != "":
		return w.revise(ctx, results)
	case strings.TrimSpace(last) != "" && !facts.IsProse(w.path()) && !w.Stalled():
		d, err = w.correct(ctx, last, results)
	default:
		d, err = w.compose(ctx, results)
	}
	for _, r := range slices.Backward(results) {
		if r.Blocks() && last != "" {
			d.changes = slices.Insert(d.changes, 0, journal.Repair{Kind: journal.Redrafted, Rule: r.Rule})
		}
	}
	return d, err
}

// repair mends the findings of the rules that cost nothing to run. If that leaves none, it goes on to those that need a judge.
func (w *Writer) repair(ctx context.Context, d *document) error {
	if strings.TrimSpace(d.text) == "" {
		return nil
	}
	loop := repair.Loop{Path: w.path(), Models: w.Models[w.model:], Tries: repairTries, Kept: w.Edits.Wrote, Task: w.given()}
	if !facts.IsProse(w.path()) {
		loop.Models = nil
	}
	loop.Prompt = w.whole(nil)
	if !w.fits() {
		loop.Prompt = prompt.Opening{System: w.System, Chinese: w.opening.Chinese}.With(w.instruction("whole", question{}))
	}
	for _, note := range w.opening.Notes {
		if w.isGrounded() {
			loop.Sources += "\n" + note.Text
		}
	}
	for _, judged := range []bool{false, true} {
		loop.Check = func(ctx context.Context, text string) (repair.Verdict, error) { return w.check(ctx, text, judged) }
		result, err := loop.Run(ctx, d.text)
		if errors.Is(err, repair.ErrUnjudged) {
			return nil // The gate says why.
		} else if err = errors.Join(err, result.Unasked); err != nil {
			return err
		}
		d.text, d.changes = result.Text, append(d.changes, repairsOf(result.Changes)...)
		if len(result.Left) > 0 || !w.mendsDepartures() && !rules.Asks(w.Checks) {
			break
		}
	}
	return nil
}

func (w *Writer) check(ctx context.Context, text string, judged bool) (repair.Verdict, error) {
	results, err := w.Try(ctx, text, judged)
	if err != nil {
		return repair.Verdict{}, err
	}
	results = slices.DeleteFunc(results, func(r rules.Result) bool { return r.Status == rules.Fail && !r.Blocks() })
	verdict, err := repair.VerdictOf(w.path(), w.Checks, results)
	if err == nil && judged && w.mendsDepartures() {
		var departures []repair.Finding
		departures, err = w.departures(ctx, text)
		verdict.Findings = append(verdict.Findings, departures...)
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

func (w *Writer) submit(ctx context.Context, d document) (_ []rules.Result, err error) {
	draft := engine.Draft{Text: d.text}
	if d.cut {
		draft.Faults = []api.Finding{cutOff}
	}
	draft.Review, draft.Trace, err = w.review(ctx, d)
	if err != nil {
		return nil, err
	}
	return w.Submit(ctx, draft)
}
