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
	stage  *engine.Stage
	draft  *draft.Draft
	window int
	calls  int
}

var errNoHeadings = errors.New("the template has no headings to write under")

func (a *Agent) newSectionWriter(stage *engine.Stage, window int) *sectionWriter {
	return &sectionWriter{Agent: a, stage: stage, window: window, draft: draft.New(stage.Brief.Outline, stage.Brief.References, stage.Demands, window/6)}
}

func (a *Agent) writeSections(ctx context.Context, stage *engine.Stage, window int) error {
	w := a.newSectionWriter(stage, window)
	if len(w.draft.Unwritten()) == 0 {
		return errNoHeadings
	}
	var jobs []draft.Job
	if stage.Draft != "" {
		jobs = w.repairs(stage.Failures, w.draft.Load(stage.Draft))
	}
	for stage.Open() {
		calls := w.calls
		if err := w.attempt(ctx, jobs); err != nil {
			return err
		}
		if w.calls == calls && stage.Attempt() > 1 {
			return nil // the sources are used up, and the gate would say the same again
		}
		results, err := stage.Submit(ctx, engine.Draft{Text: w.draft.Markdown()})
		if err != nil {
			return err
		}
		jobs = w.repairs(results, func(line int) int { return line })
	}
	return nil
}

// attempt makes at most one call a section, and then a bounded number for the length.
func (w *sectionWriter) attempt(ctx context.Context, repairs []draft.Job) error {
	for _, job := range slices.Concat(repairs, w.draft.Unwritten()) {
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

func (w *sectionWriter) request(job draft.Job) Request {
	system := []string{render("system.tmpl", nil), w.System, render("skills.tmpl", w.stage), render("sections.tmpl", w.stage)}
	return Request{Messages: messages(render("section.tmpl", job), system...), MaxTokens: tokensFor(job.Words) + 200, Variation: job.Try}
}

func (w *sectionWriter) do(ctx context.Context, job draft.Job) (kept int, err error) {
	request := w.request(job)
	w.calls++
	reply, err := w.write(ctx, fmt.Sprintf("%s %s", job.Kind, job.Title), request)
	if errors.Is(err, ErrTooLong) {
		err = fmt.Errorf("%w: section %q needs about %d tokens, and the window is %d; raise model.context, or shorten the task", err, job.Title, Estimate(request), w.window)
	}
	if err != nil {
		return 0, err
	}
	orders := render("system.tmpl", nil) + "\n" + render("order.tmpl", job)
	if len(job.Notes) > 0 { // without notes, the task is what there is to tell
		orders += "\n" + render("sections.tmpl", w.stage)
	}
	return w.draft.Accept(job, draft.Reply{Text: Unwrap(reply.Text, "markdown"), Cut: reply.Cut, Orders: orders}), nil
}

// repairs plans for the findings that rewriting a section can mend. Length and
// outline are the draft's own business. Moved turns a line of the file into one of the draft.
func (w *sectionWriter) repairs(results []rules.Result, moved func(line int) int) []draft.Job {
	var findings []api.Finding
	for _, result := range results {
		i := slices.IndexFunc(w.stage.Checks, func(r *rules.Rule) bool { return r.Name == result.Rule })
		if !result.Blocks() || result.Path != w.stage.Outputs[0] || i >= 0 && w.stage.Checks[i].Demands.Complete || i < 0 && result.Rule != engine.HumanRule {
			continue
		}
		for _, f := range result.Findings {
			if f.Line = moved(f.Line); i < 0 {
				findings = append(findings, w.draft.Spread(f)...)
			} else {
				findings = append(findings, f)
			}
		}
	}
	return w.draft.Repairs(findings)
}
