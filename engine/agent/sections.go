package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/draft"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// mostStalls is how many calls in a row may bring the length no nearer before the gate is asked.
const mostStalls = 2

// A sectionWriter is sections mode: the engine lays out the headings and the model writes under each.
type sectionWriter struct {
	*Agent
	stage *engine.Stage
	draft *draft.Draft
}

func (a *Agent) writeSections(ctx context.Context, stage *engine.Stage) error {
	sources := make([]draft.Source, len(stage.Brief.References))
	for i, reference := range stage.Brief.References {
		sources[i] = draft.Source(reference)
	}
	w := sectionWriter{a, stage, draft.New(stage.Brief.Outline, sources, stage.Demands, a.window/6)}
	if len(w.draft.Unwritten()) == 0 {
		return errors.New("the template has no headings to write under")
	}
	var findings []api.Finding
	for stage.Open() {
		calls := a.usage.ModelCalls
		if err := w.attempt(ctx, findings); err != nil {
			return err
		}
		if a.usage.ModelCalls == calls {
			return nil // the sources are used up, and the gate would say the same again
		}
		results, err := a.submit(ctx, stage, w.draft.Markdown())
		if err != nil {
			return err
		}
		findings = w.repairable(results)
	}
	return nil
}

// attempt makes at most one call a section, and then a bounded number for the length.
func (w sectionWriter) attempt(ctx context.Context, findings []api.Finding) error {
	for _, job := range slices.Concat(w.draft.Repairs(findings), w.draft.Unwritten()) {
		if _, err := w.do(ctx, job); err != nil {
			return err
		}
	}
	stalls := 0
	for range len(w.stage.Brief.Outline.Headings) + w.stage.Demands.MinWords/150 {
		job, ok := w.draft.Resize()
		if !ok || stalls == mostStalls || len(w.draft.Unwritten()) > 0 {
			break
		}
		kept, err := w.do(ctx, job)
		if err != nil {
			return err
		}
		if stalls++; kept > 0 {
			stalls = 0
		}
	}
	return nil
}

func (w sectionWriter) do(ctx context.Context, job draft.Job) (kept int, err error) {
	messages := w.messages(render("sections.tmpl", w.stage), render("section.tmpl", job))
	request := Request{Messages: messages, MaxTokens: tokensFor(job.Words) + 200, Variation: job.Try}
	reply, err := w.ask(ctx, w.stage, fmt.Sprintf("%s %s", job.Kind, job.Title), request)
	if errors.Is(err, ErrTooLong) {
		err = fmt.Errorf("%w: section %q needs about %d tokens, and the window is %d; raise model.context, or shorten the task", err, job.Title, estimate(request.Messages), w.window)
	}
	if err != nil {
		return 0, err
	}
	orders := render("system.tmpl", nil) + "\n" + render("order.tmpl", job)
	return w.draft.Accept(job, draft.Reply{Text: unwrap(reply.Text, "markdown"), Cut: reply.Cut, Orders: orders}), nil
}

// repairable picks the findings that rewriting a section can mend. Length and outline are the draft's own business.
func (w sectionWriter) repairable(results []rules.Result) (findings []api.Finding) {
	for _, result := range results {
		i := slices.IndexFunc(w.stage.Checks, func(r *rules.Rule) bool { return r.Name == result.Rule })
		if !result.Blocks() || result.Path != w.stage.Outputs[0] || i >= 0 && w.stage.Checks[i].Demands.Complete {
			continue
		}
		findings = append(findings, result.Findings...)
	}
	return findings
}
