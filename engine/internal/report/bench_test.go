package report_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// BenchmarkReport saves and renders the report of one file's findings. Ten times the findings should cost ten times as much.
func BenchmarkReport(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			findings := make([]api.Finding, count)
			for i := range findings {
				findings[i] = api.Finding{Path: "a.md", Line: i + 1, Column: 1, Message: fmt.Sprint("placeholder ", i), Actual: "TODO"}
			}
			text, state := strings.Repeat("TODO here.\n", count), journal.NewState()
			state.Stage("s").End = &journal.End{Status: journal.Failed,
				Gate: journal.Gate{Gating: 1, Results: []rules.Result{rules.NewResult("todo", "a.md", findings...)}}}
			w, err := workspace.Open(b.TempDir())
			if err != nil {
				b.Fatal(err)
			}
			defer w.Close()
			material := report.Material{Read: func(string) (string, error) { return text, nil }}
			for b.Loop() {
				r := report.New(state, []journal.Standing{{Name: "s", Status: journal.Failed}})
				err := errors.Join(r.Save(w, "report", "en"), r.HTML(io.Discard, "en", material), r.JUnit(io.Discard),
					r.GitHub(io.Discard, "."), r.WriteSARIF(io.Discard, report.SARIFOptions{}))
				if err != nil || len(r.Stages[0].Results[0].Findings) != count {
					b.Fatal(err)
				}
			}
		})
	}
}
