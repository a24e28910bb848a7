package draft

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
)

// Whatever the sources and the model are like, the jobs end, no figure is invented, and no source line is told twice.
func TestADraftEndsAndKeepsToItsSources(t *testing.T) {
	blocks := []string{
		"The pump moves 40 litres an hour.", "## Care", "# Title", "- rinse the filter weekly, never with soap", "1. Open the lid of the tank.\n   - Mind the hot steam inside.",
		"```sh\npump --drain\n```", "> Keep it dry at all times.", "| a | b |\n|---|---|\n| c | d |", "It has these parts:", "<!-- note -->", "<div>Made by hand in a shed.</div>",
		"水泵每小时抽水 40 升。", "first, fill the tank with water", "second, plug the pump in", "one\ntwo\nthree", "-", "![x](y.png)", "```\nopen",
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 0, 12).Draw(t, "source"), "\n\n")
		least := rapid.IntRange(0, 60).Draw(t, "least")
		d := New(Plan{
			Outline: workflow.Outline{}.With([]string{"Overview", "Care", "Steps"}), Sources: []workflow.File{{Path: "notes.md", Text: source}},
			Demands: exprrule.Demands{MinWords: least, MaxWords: least + rapid.IntRange(1, 60).Draw(t, "range")},
			Loose:   rapid.Bool().Draw(t, "loose"), Models: rapid.IntRange(1, 2).Draw(t, "models"),
		})
		for range 2 {
			for calls := 0; ; calls++ {
				job, ok := d.Next()
				if !ok {
					break
				} else if calls > 500 {
					t.Fatalf("still asking to %s", job.Kind)
				}
				reply := rapid.SampledFrom([]string{job.Source, job.Source + " It weighs 777 kilos.", "", `"Care"`, "<!-- 777", "# 777"}).Draw(t, "reply")
				job.Spoiled(reply)
				d.Accept(job, Reply{Text: reply})
			}
			d.Retry([]api.Finding{{Line: rapid.IntRange(1, 12).Draw(t, "line"), Message: "reword it"}})
		}
		if text := d.Markdown(); strings.Contains(text, "777") || strings.Count(text, "40 litres") > strings.Count(source, "40 litres") {
			t.Fatalf("from\n%s\ncame\n%s", source, text)
		}
		told := map[int]bool{}
		for _, o := range d.Trace() {
			if o.Line > 0 && told[o.From] || o.From < 1 || o.To > 1+strings.Count(source, "\n") {
				t.Fatalf("%+v in\n%s", o, source)
			}
			told[o.From] = told[o.From] || o.Line > 0
		}
	})
}
