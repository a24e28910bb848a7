package drive_test

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// run works a batch of ten items and then one more stage, and returns the names of the stages that were worked on.
func run(t *testing.T, outcome func(*session.Stage) error) (worked string) {
	w, err := workspace.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	book, _ := workflow.NewRulebook(nil, nil, nil, nil)
	planner := workflow.Planner{Rules: book, Tree: rules.NewTree(w.FS(), rules.Links{}), Attempts: 1}
	plan, err := planner.Plan([]workflow.Spec{
		{Name: "each", Task: []string{"Write."}, Outputs: []string{"{ITEM}.md"}, ForEach: &workflow.Items{List: strings.Split("0123456789", "")}},
		{Name: "last", Task: []string{"Write."}, Outputs: []string{"last.md"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	j, err := journal.Open(w, journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	drive.Driver{Work: func(ctx context.Context, stage *session.Stage) error {
		worked += cmp.Or(stage.Item, " "+stage.Name)
		if err := outcome(stage); err != nil {
			return err
		}
		_, err := stage.Submit(ctx, session.Draft{Text: "Tea."})
		return err
	}}.Run(t.Context(), session.Begin(t.Context(), session.Job{Plan: plan, Workspace: w}, j, journal.Limits{}))
	return worked
}

func TestWhatStopsABatch(t *testing.T) {
	outage := &chat.TransientError{Err: errors.New("down")}
	for name, c := range map[string]struct {
		items string
		err   error
		want  string
	}{
		"nothing fails":                      {"", nil, "0123456789 last"},
		"one item stops only the next stage": {"1", errors.New("too long"), "0123456789"},
		"a halt stops all":                   {"1", caller.HaltError{Err: errors.New("no model")}, "01"},
		"so does the driver":                 {"2", drive.ErrAbandoned, "012"},
		"and eight outages in a row":         {"0123456789", outage, "01234567"},
		"but not eight in all":               {"01235678", outage, "0123456789"},
	} {
		got := run(t, func(stage *session.Stage) error {
			if stage.Item != "" && strings.Contains(c.items, stage.Item) {
				return c.err
			}
			return nil
		})
		if got != c.want {
			t.Errorf("%s: it worked on %s", name, got)
		}
	}
}
