package agent

import (
	"context"
	"errors"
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

func (a *Agent) opening(stage *engine.Stage) []Message {
	return messages(render("write.tmpl", stage), render("system.tmpl", nil), a.System, render("skills.tmpl", stage))
}

// writeWhole is write mode: the reply is the file.
func (a *Agent) writeWhole(ctx context.Context, stage *engine.Stage, window int) error {
	draft, results, stuck := stage.Draft, stage.Failures, false
	if draft == "" {
		results = nil
	}
	for stage.Open() {
		reply, err := a.askWhole(ctx, window, draft, results, stuck)
		if err != nil {
			return err
		}
		previous := draft
		draft = Unwrap(reply.Text, facts.Format(stage.Outputs[0])) + "\n"
		stuck = draft == previous || draft == "\n"
		var faults []api.Finding
		if reply.Cut {
			faults = append(faults, cutOff)
		}
		if results, err = stage.Submit(ctx, draft, faults...); err != nil {
			return err
		}
	}
	return nil
}

// askWhole shows the last draft with its failures, unless that does not fit or the model only sends it back.
func (a *Agent) askWhole(ctx context.Context, window int, draft string, results []rules.Result, stuck bool) (Reply, error) {
	stage, opening := a.stage, a.opening(a.stage)
	options := [][]Message{opening}
	if results != nil {
		feedback := render("retry.tmpl", results)
		afresh := slices.Clone(opening)
		afresh[len(afresh)-1].Content += "\n\n" + feedback
		if options = [][]Message{afresh}; !stuck {
			options = [][]Message{slices.Concat(opening, []Message{{Role: "assistant", Content: Inert(draft)}, {Role: "user", Content: feedback}}), afresh}
		}
	}
	needed := tokensFor(stage.Demands.MinWords) / 2
	for i, messages := range options {
		room := window - Estimate(Request{Messages: messages})
		if last := i == len(options)-1; room < max(needed, estimateText(draft)) && !last || room < -window/4 {
			continue // near the edge, the server's own count decides
		}
		limit := window
		if most := stage.Demands.MaxWords; most > 0 {
			limit = tokensFor(most) + 1000 // code and markup are no words
		}
		request := Request{Messages: messages, MaxTokens: min(limit, max(room, window/8)), Variation: stage.Attempt() - 1}
		if reply, err := a.write(ctx, "write "+stage.Outputs[0], request); !errors.Is(err, ErrTooLong) {
			return reply, err
		}
	}
	return Reply{}, tooLong(stage, Estimate(Request{Messages: opening}), window)
}
