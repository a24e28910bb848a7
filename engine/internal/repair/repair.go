// Package repair mends a document's findings, for a run and for fix alike. It knows no rule: it reads only what a
// finding says, and reruns the rules after each edit.
//
// The loop keeps an edit only if a finding goes and no new one comes. It cannot tell whether the meaning survives, so a
// move must choose only edits that keep it.
//
// To add a kind of repair, follow deletePlaceholder in cut.go, which is short:
//
//  1. Write a move, which is a method of [search], and list it in moves.go, where JSON has a separate list. Moves run
//     only if the loop has a model, even those that do not call it.
//  2. Find the text with the methods in version.go. Leave a sentence of [Loop.Kept] alone unless the finding is in it,
//     and add or cut text only if [Loop.isDraft].
//  3. Pass an edit that needs no model to [search.offer]. For a model's edit, set byModel and pass the result of
//     [search.attempt] or [search.attemptWithinBlocks] to [search.submit].
//  4. Add a case to TestEachMove, and a row to the table in docs/fix.md.
package repair

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Finding is an [api.Finding] with the rule that made it.
type Finding struct {
	api.Finding
	Rule string
	// Purpose is the rule's description, if it has one.
	Purpose string
}

// A Verdict is the outcome of running the rules on a text.
type Verdict struct {
	Findings []Finding
	// Waiting names the rules that did not run because a rule that they need has failed.
	Waiting []string
}

// VerdictOf gathers the results of some rules. It returns [ErrCheckIncomplete] if a rule could not check the file at path.
func VerdictOf(path string, list []*rules.Rule, results []rules.Result) (v Verdict, err error) {
	for _, r := range results {
		rule := new(rules.Rule)
		if i := slices.IndexFunc(list, func(rule *rules.Rule) bool { return rule.Name == r.Rule }); i >= 0 {
			rule = list[i]
		}
		if r.Status == rules.Skipped && len(rule.Needs) > 0 {
			v.Waiting = append(v.Waiting, r.Rule)
		} else if r.Status == rules.Incomplete && r.Path == path {
			err = ErrCheckIncomplete
		}
		for _, f := range r.Findings {
			v.Findings = append(v.Findings, Finding{f, r.Rule, rule.Description})
		}
	}
	return v, err
}

// ErrCheckIncomplete is what a check returns if a rule could not do its job. No edit is kept on such a verdict.
var ErrCheckIncomplete = errors.New("a checker could not do its job, so no repair can be judged")

// A Change is one edit, with the findings that it mends.
type Change struct {
	Findings []Finding
	// Before is empty for an addition, and After for a cut.
	Before, After string
	ByModel       bool
}

// A Loop repairs one document. Only Path and Check are required.
type Loop struct {
	Path string
	// Check runs the rules on a version of the document.
	Check func(ctx context.Context, text string) (Verdict, error)
	// Parse reads a version as its site does, with the [facts.ShapeFacts].
	Parse func(text string) (*api.Document, error)
	// BrokenLinks returns the lines of the headings whose change would break a link to them, with 0 for an anchor that is not a heading.
	BrokenLinks func(before, after string) ([]int, error)
	// Unsafe applies the replacements that may change the meaning.
	// Skips, if it is not nil, names the findings that are not to be mended at all.
	Unsafe bool
	Skips  func(Finding) bool

	// Models are asked in turn, each for what the previous model could not mend.
	// With no models, no move runs and only replacements are applied.
	Models []*Model
	// Tries is how many of a model's replies may be refused for one finding.
	Tries int
	// Prompt is what the document was written from. It is nil for `sluice fix`.
	Prompt []chat.Message
	// Task is what the document is for, and References is the text that it is written from.
	// If References is set, each figure and piece of code in added text must appear in Task, References or the document.
	Task, References string
	// Kept holds the sentences that a person wrote. Such a sentence is changed only to mend a finding in it.
	Kept []string
}

// isDraft reports whether the document is a stage's draft. Otherwise it is the user's own, and no move adds or cuts text.
func (l *Loop) isDraft() bool { return l.Prompt != nil }

func (l *Loop) skips(f Finding) bool { return l.Skips != nil && l.Skips(f) }

func (l *Loop) known() string { return l.Task + "\n" + l.References + "\n" }

// A Result is a document as the loop leaves it.
type Result struct {
	Text    string
	Changes []Change
	// Left holds the findings that were not mended.
	Left []Finding
	// Refused holds the findings whose replacement could not be applied.
	Refused []Refusal
	// ModelErr is the failure after which no model was asked.
	ModelErr error
}

// A run holds the state of one call of [Loop.Run]. After its first error, every later step fails.
type run struct {
	*Loop
	err, modelErr error
	// model is working on a finding, and tries counts down its replies that may still be refused.
	model *Model
	tries int
	// allowed is how many findings of each identity a version may have, and mended is the first version that has no more.
	allowed map[string]int
	mended  *version
	// refused holds the refusals in this round of replacements, and checks counts down the checks left for the round.
	refused []Refusal
	checks  int
}

const (
	// mostStuck is how many findings may stay unmended before the loop gives up on a draft. Fix tries every finding.
	mostStuck = 3
	// mostSteps bounds the edits that together mend one finding.
	mostSteps = 12
)

// Run applies the findings' replacements and then, if the loop has a model, tries the moves on each finding that is left.
func (l *Loop) Run(ctx context.Context, text string) (Result, error) {
	verdict, err := l.Check(ctx, text)
	if err != nil {
		return Result{Text: text}, err
	}
	r := &run{Loop: l}
	v, refused := r.replaceAll(ctx, l.newVersion(text, verdict))
	tried := map[string]bool{}
	for len(l.Models) > 0 && r.err == nil && (len(tried) < mostStuck || !l.isDraft()) {
		f, ok := r.next(v, tried)
		if !ok {
			break
		}
		if mended := r.mend(ctx, v, f); mended != nil {
			v, refused = r.replaceAll(ctx, mended)
		} else {
			tried[v.key(f)] = true
		}
	}
	return Result{v.saved, v.changes, v.Findings, refused, r.modelErr}, r.err
}

// next returns the finding to mend first. Cuts come before rewrites, which they may make needless, and additions come last.
// Within each kind the later finding comes first, so that the others keep their lines.
func (r *run) next(v *version, tried map[string]bool) (first Finding, ok bool) {
	rank := func(f Finding) int {
		switch {
		case f.Excess > 0 && f.Unplaced:
			return 0
		case f.isLength():
			return 1
		case !f.isAddition():
			return 2
		case f.Wanted != "":
			return 3
		}
		return 4
	}
	open := slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return f.Path != v.path || tried[v.key(f)] || r.skips(f) })
	if len(open) == 0 {
		return first, false
	}
	return slices.MinFunc(open, func(a, b Finding) int { return cmp.Or(rank(a)-rank(b), b.Line-a.Line, b.Column-a.Column) }), true
}

// mend returns a version in which f is gone and no new finding has come, or nil.
func (r *run) mend(ctx context.Context, v *version, f Finding) *version {
	r.mended, r.allowed = nil, maps.Clone(v.counts)
	r.allowed[identity(f)]--
	for _, r.model = range r.Models {
		if r.tries = r.Tries; f.Unit != "" && f.Unplaced { // A length takes several steps.
			r.tries *= 2
		}
		r.tryMoves(ctx, v, f, mostSteps)
	}
	return r.mended
}

// try applies edits, which must be in order and must not overlap, and runs the rules on the new version. It returns nil if the edits
// change nothing or alter a waiver comment, if a rule cannot run, or if [Loop.BrokenLinks] reports lines, which it then returns.
func (r *run) try(ctx context.Context, v *version, edits ...edit) (_ *version, linked []int) {
	saved := v.apply(edits)
	if r.err != nil || saved == v.saved || !keepsWaivers(v.saved, saved) {
		return nil, nil
	}
	verdict, err := r.Check(ctx, saved)
	if err == nil && r.BrokenLinks != nil {
		linked, err = r.BrokenLinks(v.saved, saved)
	}
	if err != nil || linked != nil {
		if !errors.Is(err, ErrCheckIncomplete) {
			r.err = err
		}
		return nil, linked
	}
	next := r.newVersion(saved, verdict)
	next.follow(v, edits)
	return next, nil
}
