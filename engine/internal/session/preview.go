package session

import (
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
)

// Preview returns a stage, or the first item of a batch, as it would start now, for showing its first prompt.
// The error lists the inputs that are still missing. Callers may read the stage's fields, but must not start it.
func Preview(job Job, state *journal.State, stage *workflow.Stage) (*Stage, error) {
	v := newView(job, state)
	if stage.Batch != nil {
		items, err := v.items(stage)
		if err != nil || len(items) == 0 {
			return &Stage{Stage: stage}, err
		}
		first, err := stage.Batch.Stage(items[0])
		if err != nil {
			return &Stage{Stage: stage}, err
		}
		stage = first
	}
	brief, err := v.readBrief(stage)
	brief.applyWithholding(stage)
	return &Stage{Stage: stage, Brief: brief}, err
}
