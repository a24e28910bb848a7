package terminal

import (
	"strings"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/rules"
)

var stageStyles = map[journal.Status]style{
	journal.Passed: green, journal.Failed: red, journal.Incomplete: yellow, journal.Stale: yellow,
	journal.Waiting: cyan, journal.Pending: faint, journal.Skipped: faint,
}

// Report writes what is still wrong, how each stage ended, and the files written.
func (p *Printer) Report(r report.Report) {
	for _, stage := range r.Stages {
		if stage.Status != journal.Stale {
			p.Results(stage.Results)
		}
	}
	p.stages(r)
	for _, stage := range r.Stages {
		verb, note := "Wrote", ""
		switch {
		case stage.Reused:
			verb = "Kept"
		case stage.Status == journal.Stale:
			continue
		case stage.Status == journal.Failed, stage.Status == journal.Incomplete:
			note = " (it has not passed its gate)"
		case rules.Verdict(stage.Results) != rules.Pass:
			note = " (see the findings above)"
		}
		for _, output := range stage.Outputs {
			p.printf("%s %s%s\n", verb, Line(output), note)
		}
	}
}

// Status writes where each stage stands, and what is left to do.
func (p *Printer) Status(r report.Report, language report.Language) {
	p.stages(r)
	p.printf("%s\n", strings.Join(r.Next(language, Line), "\n"))
}

func (p *Printer) stages(r report.Report) {
	for _, stage := range r.Stages {
		p.printf("%s: %s", Line(stage.Name), p.paint(stageStyles[stage.Status], string(stage.Status)))
		if stage.Reason != "" {
			p.printf(": %s", Line(stage.Reason))
		} else if stage.Attempts > 0 {
			p.printf(" after %s", Count(stage.Attempts, "attempt"))
		}
		p.printf("\n")
	}
	p.printf("Outcome %s, verdict %s: %s, %d prompt and %d output tokens\n", r.Outcome,
		p.paint(statusStyles[r.Verdict], string(r.Verdict)), Count(r.Usage.ModelCalls, "model call"), r.Usage.PromptTokens, r.Usage.OutputTokens)
}
