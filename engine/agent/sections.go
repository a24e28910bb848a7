package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A sectionWriter is sections mode: the engine lays out the headings and the model writes under each.
type sectionWriter struct {
	*Agent
	stage *engine.Stage
	draft *draft.Draft
	calls int
}

var errNoHeadings = errors.New("the template has no headings to write under")

func (a *Agent) newSectionWriter(stage *engine.Stage, outline workflow.Outline) *sectionWriter {
	return &sectionWriter{Agent: a, stage: stage, draft: draft.New(draft.Plan{
		Task: stage.Brief.Task, Outline: outline, Proposed: len(stage.Brief.Outline.Headings) == 0, Sources: stage.Brief.References,
		Demands: stage.Demands, Loose: stage.Grounding == workflow.Loose, Models: len(a.ladder()),
	})}
}

func (a *Agent) writeSections(ctx context.Context, stage *engine.Stage) error {
	outline, err := a.outline(ctx, stage)
	if err != nil {
		return err
	}
	w := a.newSectionWriter(stage, outline)
	if !w.draft.HasSections() {
		return errNoHeadings
	}
	if stage.Draft != "" {
		w.draft.Retry(w.mendable(stage.Failures, w.draft.Load(stage.Draft)))
	}
	for stage.Open() {
		calls := w.calls
		if err := w.attempt(ctx); err != nil {
			return err
		}
		if w.calls == calls && stage.Attempt() > 1 {
			return nil // the sources are used up, and the gate would say the same again
		}
		results, err := stage.Submit(ctx, engine.Draft{Text: w.draft.Markdown(), Faults: w.draft.Shortfalls(), Trace: w.draft.Trace()})
		if err != nil {
			return err
		}
		w.draft.Retry(w.mendable(results, func(line int) int { return line }))
	}
	return nil
}

// attempt does the draft's jobs. Before a paragraph is kept, the rules that can judge one do.
func (w *sectionWriter) attempt(ctx context.Context) error {
	const mostRounds = 4
	for round := 1; ; round++ {
		for job, ok := w.draft.Next(); ok; job, ok = w.draft.Next() {
			if err := w.do(ctx, job); err != nil {
				return err
			}
		}
		if round == mostRounds {
			return nil
		}
		results, err := w.stage.Try(ctx, w.draft.Markdown(), judgesParagraphs)
		if err != nil || !w.draft.Refuse(w.mendable(results, func(line int) int { return line })) {
			return err
		}
	}
}

func judgesParagraphs(rule *rules.Rule) bool {
	return rule.Wasm == "std/grounded" || rule.Wasm == "std/repetition" || strings.Contains(rule.Expr, "placeholders")
}

func (w *sectionWriter) request(job draft.Job) Request {
	request := Request{MaxTokens: tokensFor(job.Words) + estimateText(job.Source) + 200, Variation: job.Try}
	request.Stop = func(text string) bool { return loops(text) || job.Spoiled(unthink(text)) }
	switch job.Kind {
	case draft.Sort:
		return sortRequest(job)
	case draft.Reword, draft.Expand, draft.Recast, draft.Tidy, draft.Repeat:
		request.Messages, request.Exact = rewordMessages(job, w.System, render("skills.tmpl", w.stage)), true
	default:
		request.Messages = messages(render("section.tmpl", job), append(w.system(w.stage), render("sections.tmpl", w.stage))...)
	}
	return request
}

func (w *sectionWriter) do(ctx context.Context, job draft.Job) error {
	request := w.request(job)
	w.calls, w.rung = w.calls+1, job.Model
	reply, err := w.write(ctx, strings.TrimSpace(fmt.Sprintf("%s %s", job.Kind, job.Title)), request)
	if w.rung = 0; errors.Is(err, ErrTooLong) {
		err = fmt.Errorf("%w: a call for section %q needs about %d tokens; raise model.context, or shorten the task", err, job.Title, Estimate(request))
	}
	if err != nil {
		return err
	}
	orders := render("system.tmpl", true) + "\n" + render("order.tmpl", job)
	if job.Source != "" { // without notes, the task is what there is to tell
		orders += "\n" + render("sections.tmpl", w.stage)
	}
	text := Unwrap(reply.Text, "markdown")
	if strings.HasSuffix(strings.TrimRight(reply.Text, " "), "\n") { // its last line is whole, though it was stopped
		text += "\n"
	}
	w.draft.Accept(job, draft.Reply{Text: text, Cut: reply.Cut, Orders: orders})
	return nil
}

// mendable lists the findings that rewriting can mend. Length and outline are
// the draft's own business. Moved turns a line of the file into one of the draft.
func (w *sectionWriter) mendable(results []rules.Result, moved func(line int) int) (findings []api.Finding) {
	for _, result := range results {
		i := slices.IndexFunc(w.stage.Checks, func(r *rules.Rule) bool { return r.Name == result.Rule })
		if !result.Blocks() || result.Path != w.stage.Outputs[0] || i >= 0 && w.stage.Checks[i].Demands.Complete || i < 0 && result.Rule != engine.HumanRule {
			continue
		}
		for _, f := range result.Findings {
			if f.Line = moved(f.Line); i < 0 {
				f.Kind = draft.Remark
			}
			findings = append(findings, f)
		}
	}
	return findings
}
