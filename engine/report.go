package engine

import (
	"slices"

	"sluice.example/sluice/rules"
)

// A Status is where a stage stands.
type Status string

// The statuses of a stage.
const (
	Pending Status = "pending"
	Passed  Status = "passed"
	Failed  Status = "failed"
	// Incomplete means that the model or a checker could not do its job.
	Incomplete Status = "incomplete"
)

// An Outcome says whether the job got done.
type Outcome string

// The outcomes of a run.
const (
	Finished Outcome = "finished"
	// Stopped is the outcome when a gate still failed as its attempts ran out.
	Stopped Outcome = "failed"
	// Unfinished is the outcome when the model or a checker could not do its job.
	Unfinished Outcome = "incomplete"
)

// A Report gives two answers: whether the job got done, and whether the documents are good.
type Report struct {
	Outcome Outcome       `json:"outcome"`
	Verdict rules.Status  `json:"verdict"`
	Stages  []StageReport `json:"stages"`
	Usage   Usage         `json:"usage"`
}

// A StageReport holds the results for the draft that is on disk: the gate's, then the observe rules'.
type StageReport struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Attempts int    `json:"attempts"`
	// Reason says why the stage is incomplete.
	Reason string `json:"reason,omitempty"`
	// Outputs are the files that this run wrote.
	Outputs []string       `json:"outputs"`
	Results []rules.Result `json:"results"`
}

// Usage is what a run asked of its model.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	PromptTokens int `json:"prompt_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Report says where the run stands. The driver knows its usage.
func (s *Session) Report(usage Usage) Report {
	report := Report{Outcome: Finished, Stages: slices.Clone(s.stages), Usage: usage}
	var all []rules.Result
	for _, stage := range s.stages {
		all = append(all, stage.Results...)
		if report.Outcome == Finished && stage.Status == Failed {
			report.Outcome = Stopped
		} else if report.Outcome == Finished && stage.Status != Passed {
			report.Outcome = Unfinished
		}
	}
	if report.Verdict = rules.Verdict(all); report.Verdict == rules.Incomplete || report.Outcome == Unfinished {
		report.Outcome, report.Verdict = Unfinished, rules.Incomplete
	}
	return report
}
