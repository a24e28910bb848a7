package report

import (
	"cmp"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
)

// Next returns sentences that tell a person what is left to do. Each name from the project is passed through quote.
func (r Report) Next(l Language, quote func(string) string) (steps []string) {
	doubts, problems, incomplete := 0, 0, 0
	for _, stage := range r.Stages {
		for _, review := range stage.Reviews() {
			if stage.Status == journal.Passed || stage.Status == journal.Waiting {
				doubts += len(review.Doubts())
			}
		}
		switch step := stageSteps[stage.Status]; {
		case stage.Item != "", stage.Status == journal.Pending && steps != nil:
		case stage.Status == journal.Waiting:
			files := cmp.Or(strings.Join(stage.files, ", "), l.say("the outputs"))
			steps = append(steps, l.say(step, quote(files), shellWord(stage.Name)))
		case step != "":
			steps = append(steps, l.say(step, quote(stage.Name)))
		}
	}
	for _, c := range r.checks() {
		if c.Status == rules.Incomplete && c.stage.Status == journal.Passed {
			incomplete++
		} else if c.Blocks() && c.stage.Status == journal.Passed {
			problems += len(c.Findings)
		}
	}
	steps = append(steps, nonEmpty(
		l.sayIf(doubts > 0, checkSentences, doubts),
		l.sayIf(problems > 0, "Problems for the author to mend: %d. Then `sluice run` checks again.", problems),
		l.sayIf(incomplete > 0, "Checks not completed: %d. Remove the cause, then `sluice run` makes them again.", incomplete),
	)...)
	if steps == nil {
		return []string{l.say("Nothing is left to do.")}
	}
	return steps
}

const checkSentences = "Sentences to check: %d. `sluice report --format html > report.html` shows them beside their sources, " +
	"and `sluice approve STAGE` accepts them."

var stageSteps = map[journal.Status]string{
	journal.Waiting:    "Read %s, then run `sluice approve %s`, or `sluice reject %[2]s -m MESSAGE`.",
	journal.Failed:     "Stage %s did not pass. Mend its files or its task, then `sluice run` tries again.",
	journal.Stale:      "Stage %s is stale: `sluice run` brings it up to date.",
	journal.Incomplete: "Stage %s did not finish. Remove the cause, then `sluice run` resumes it.",
	journal.Pending:    "Stage %s has not run: `sluice run` starts it.",
}
