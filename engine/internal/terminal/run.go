package terminal

import (
	"fmt"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

var stageStyles = map[journal.Status]style{
	journal.Passed: green, journal.Failed: red, journal.Incomplete: yellow, journal.Stale: yellow,
	journal.Waiting: cyan, journal.Pending: faint, journal.Skipped: faint,
}

// mostListed is how many stages are each given a line. Past it, a batch lists only the items that need a look.
const mostListed = 50

// Report writes what is still wrong, how each stage ended, and the files written.
func (p *Printer) Report(r report.Report, read Reader) {
	for _, stage := range r.Stages {
		if stage.Status != journal.Stale {
			p.Results(stage.Results, read)
		}
	}
	p.Stages(r)
	untold := 0
	for _, stage := range r.Stages {
		verb, note := "Wrote", ""
		switch {
		case stage.Item != "" && stage.Status == journal.Passed && len(r.Stages) > mostListed:
			if !stage.Reused && (len(stage.Withheld) > 0 || stage.Review != nil && len(stage.Review.Repairs) > 0) {
				untold++
			}
			continue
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
		if !stage.Reused {
			p.withheld(stage.Withheld)
		}
		for _, review := range stage.Reviews() {
			if !stage.Reused {
				p.changes(review.Repairs, mostOfRule)
				p.firstDraft(review)
			}
			p.review(stage, review)
		}
	}
	if untold > 0 {
		p.printf("Text was changed or withheld for %s; see the report\n", Count(untold, "item"))
	}
}

// OneOff writes the results, changes and doubts of a stage that leaves no report.
func (p *Printer) OneOff(stage report.Stage, read Reader) {
	p.Results(stage.Results, read)
	p.withheld(stage.Withheld)
	for _, review := range stage.Reviews() {
		p.changes(review.Repairs, len(review.Repairs))
		p.doubts(review.Path, review.Doubts())
		p.notes(review)
	}
	p.stage(stage)
}

func (p *Printer) doubts(path string, doubts []journal.Sentence) {
	for _, s := range doubts {
		p.printf("  %s %s %s\n    %s\n", p.paint(yellow, "check"), Line(fmt.Sprint(path, ":", s.Line, ":")), shortened(s.Text), Line(s.Reason))
		if len(s.Sources) > 0 {
			p.printf("    %s\n", p.paint(faint, strings.TrimSuffix(Line(s.Sources[0].Place())+": "+shortened(s.Nearest), ": ")))
		}
	}
}

func (p *Printer) notes(review *journal.Review) {
	for _, note := range review.Notes {
		p.printf("  %s\n", p.paint(faint, "Note: "+Line(note)))
	}
}

// review names the sentences of a stage's document that a person should check, and counts the facts that it leaves out.
func (p *Printer) review(stage report.Stage, review *journal.Review) {
	const most = 30
	doubts := review.Doubts()
	p.doubts(review.Path, doubts[:min(len(doubts), most)])
	if len(doubts) > most {
		p.printf("  and %d more to check; see the report\n", len(doubts)-most)
	}
	for _, clause := range review.Unmet {
		p.printf("  It lacks what the task asks: %s\n", Line(clause))
	}
	if untold := len(stage.LeftOut()); untold > 0 && review == stage.Review && facts.IsProse(review.Path) {
		count := Count(untold, "source sentence")
		if untold == journal.MostUnused {
			count = "at least " + count
		}
		p.printf("  It leaves out %s; see the report\n", count)
	}
	if stage.Item == "" {
		p.notes(review)
	}
}

// Next writes what is left to do.
func (p *Printer) Next(r report.Report, language report.Language) {
	p.printf("%s\n", strings.Join(r.Next(language, Line), "\n"))
}

// Stages writes where each stage stands, and the outcome.
func (p *Printer) Stages(r report.Report) {
	p, flush := p.buffered()
	defer flush()
	for _, stage := range r.Stages {
		if stage.Item != "" && len(r.Stages) > mostListed && (stage.Status == journal.Passed || stage.Status == journal.Pending) {
			continue
		}
		p.stage(stage)
	}
	p.printf("Outcome %s, verdict %s: %s, %d prompt and %d output tokens\n", r.Outcome, p.paint(statusStyles[r.Verdict], string(r.Verdict)),
		Count(r.Usage.ModelCalls, "model call"), r.Usage.PromptTokens, r.Usage.OutputTokens)
}

func (p *Printer) stage(stage report.Stage) {
	p.printf("%s: %s", Line(stage.Name), p.paint(stageStyles[stage.Status], string(stage.Status)))
	if stage.Reason != "" {
		p.printf(": %s", Line(stage.Reason))
	} else if stage.Attempts > 0 {
		p.printf(" after %s", Count(stage.Attempts, "attempt"))
	}
	p.printf("\n")
}
