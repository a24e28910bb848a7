package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

var errNoHeadings = errors.New("the template has no headings to write under")

// newWriter plans a stage's document under an outline.
func (a *Agent) newWriter(stage *engine.Stage, outline workflow.Outline, window int) (*draft.Writer, error) {
	brief, grounding := stage.Brief, stage.Grounding
	if stage.Mode == workflow.Sections {
		if !slices.ContainsFunc(outline.Headings, func(h workflow.Heading) bool { return !h.Bare }) {
			return nil, errNoHeadings
		}
		grounding = cmp.Or(grounding, workflow.Close)
	}
	return draft.New(draft.Plan{
		Path: stage.Outputs[0], Task: brief.Task, Within: brief.Within, Rejection: brief.Rejection, Outline: outline, Proposed: len(brief.Outline.Headings) == 0,
		References: brief.References, Checks: stage.Checks, State: state, Demands: stage.Demands, Grounding: grounding,
		System: strings.TrimSpace(a.System + "\n\n" + render("skills.tmpl", stage)), Window: window, Models: len(a.modelNames()),
		Judge: judge{a, stage, stage}, Try: stage.Try,
		Send: func(ctx context.Context, purpose string, model int, request Request) (Reply, error) {
			defer func(index int) { a.modelIndex = index }(a.modelIndex)
			a.modelIndex = max(a.modelIndex, model)
			return a.write(ctx, purpose, request)
		},
	})
}

func (a *Agent) writeSections(ctx context.Context, stage *engine.Stage, window int) error {
	outline, err := a.outline(ctx, stage)
	if err != nil {
		return err
	}
	w, err := a.newWriter(stage, outline, window)
	if err != nil {
		return err
	}
	return a.writeAndMend(ctx, stage, w)
}

// writeAndMend drafts a document, or takes over the one that is there, and then mends what the gate finds.
// When mending changes nothing it drafts again, unless that would lose a person's edit.
func (a *Agent) writeAndMend(ctx context.Context, stage *engine.Stage, w *draft.Writer) error {
	results := stage.Failures
	w.Load(stage.Draft, stage.Edits)
	for stage.Open() {
		before := w.Text()
		if before != "" {
			if err := w.Mend(ctx, results); err != nil {
				return err
			}
		}
		if w.Text() == before {
			if before != "" && (len(stage.Edits) > 0 || len(w.Shortfalls()) > 0) {
				return nil // The gate would say the same again.
			}
			if err := a.compose(ctx, stage, w, results); err != nil {
				return err
			}
		}
		var err error
		results, err = stage.Submit(ctx, engine.Draft{Text: w.Text(), Faults: w.Shortfalls(), Trace: w.Trace(), Review: w.Review()})
		if err != nil {
			return err
		}
	}
	return nil
}

// compose drafts the document and repairs it. A draft that has stalled goes to the next model, with the rules that it broke.
func (a *Agent) compose(ctx context.Context, stage *engine.Stage, w *draft.Writer, results []rules.Result) error {
	var broken []string
	if w.Text() != "" {
		a.nextModel()
		w.Redraft()
		_, broken = restate(stage.Checks, results)
	}
	if err := w.Compose(ctx, broken); err != nil {
		return err
	}
	if err := w.Revise(ctx); err != nil {
		return err
	}
	return w.MendFreely(ctx)
}
