package terminal

import (
	"sluice.example/sluice/engine"
	"sluice.example/sluice/rules"
)

var stageStyles = map[engine.Status]style{engine.Passed: green, engine.Failed: red, engine.Incomplete: yellow, engine.Pending: faint}

// Report writes what is still wrong, how each stage ended, and the files written.
func (p *Printer) Report(report engine.Report) {
	for _, stage := range report.Stages {
		p.Results(stage.Results)
	}
	for _, stage := range report.Stages {
		p.printf("%s: %s", Line(stage.Name), p.paint(stageStyles[stage.Status], string(stage.Status)))
		if stage.Attempts > 0 {
			p.printf(" after %s", Count(stage.Attempts, "attempt"))
		}
		p.printf("\n")
	}
	usage := report.Usage
	p.printf("Outcome %s, verdict %s: %s, %d prompt and %d output tokens\n", report.Outcome,
		p.paint(statusStyles[report.Verdict], string(report.Verdict)), Count(usage.ModelCalls, "model call"), usage.PromptTokens, usage.OutputTokens)
	for _, stage := range report.Stages {
		note := ""
		if stage.Status != engine.Passed {
			note = " (the best draft; it has not passed its gate)"
		} else if rules.Verdict(stage.Results) != rules.Pass {
			note = " (see the findings above)"
		}
		for _, output := range stage.Outputs {
			p.printf("Wrote %s%s\n", Line(output), note)
		}
	}
}
