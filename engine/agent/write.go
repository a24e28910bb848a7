package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

var cutOff = api.Finding{
	Message: "the reply was cut off at the model's token limit", Actual: "unfinished", Expected: "a whole document",
	Suggestion: "Write a shorter document, and finish it",
}

// writeWhole is write mode: the reply is the file.
func (a *Agent) writeWhole(ctx context.Context, stage *engine.Stage) error {
	opening := a.messages("", render("write.tmpl", stage))
	var draft string
	var results []rules.Result
	stuck := false
	for stage.Open() {
		reply, err := a.askWhole(ctx, stage, opening, draft, results, stuck)
		if err != nil {
			return err
		}
		previous := draft
		draft = unwrap(reply.Text, facts.Format(stage.Outputs[0])) + "\n"
		stuck = draft == previous || draft == "\n"
		var faults []api.Finding
		if reply.Cut {
			faults = append(faults, cutOff)
		}
		if results, err = a.submit(ctx, stage, draft, faults...); err != nil {
			return err
		}
	}
	return nil
}

// askWhole shows the last draft with its failures, unless that does not fit or the model only sends it back.
func (a *Agent) askWhole(ctx context.Context, stage *engine.Stage, opening []Message, draft string, results []rules.Result, stuck bool) (Reply, error) {
	options := [][]Message{opening}
	if results != nil {
		failures := slices.DeleteFunc(slices.Clone(results), func(r rules.Result) bool { return !r.Blocks() })
		feedback := render("retry.tmpl", failures)
		afresh := slices.Clone(opening)
		afresh[len(afresh)-1].Content += "\n\n" + feedback
		if options = [][]Message{afresh}; !stuck {
			options = [][]Message{slices.Concat(opening, []Message{{"assistant", inert(draft)}, {"user", feedback}}), afresh}
		}
	}
	needed := tokensFor(stage.Demands.MinWords) / 2
	for i, messages := range options {
		room := a.window - estimate(messages)
		if last := i == len(options)-1; room < max(needed, estimateText(draft)) && !last || room < -a.window/4 {
			continue // near the edge, the server's own count decides
		}
		limit := a.window
		if most := stage.Demands.MaxWords; most > 0 {
			limit = tokensFor(most) + 1000 // code and markup are no words
		}
		request := Request{Messages: messages, MaxTokens: min(limit, max(room, a.window/8)), Variation: stage.Attempt() - 1}
		if reply, err := a.ask(ctx, stage, "write "+stage.Outputs[0], request); !errors.Is(err, ErrTooLong) {
			return reply, err
		}
	}
	return Reply{}, fmt.Errorf("%w: the task and references are about %d tokens, and the window is %d; raise model.context, "+
		"or give the stage an outline so that it is written a section at a time", ErrTooLong, estimate(opening), a.window)
}
