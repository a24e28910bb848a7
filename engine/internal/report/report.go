// Package report presents what a journal shows, as Markdown, HTML, JSON, SARIF, JUnit or GitHub annotations.
//
// It runs no rule and asks no model, so it cannot claim more than was done. Text from documents, models
// and checkers is escaped in each format. Saving a report replaces only files that an earlier one wrote.
package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
)

// An Outcome says whether the job got done.
type Outcome string

// The outcomes of a run.
const (
	Finished Outcome = "finished"
	// Failed means that a gate still failed as its attempts ran out.
	Failed Outcome = "failed"
	// Incomplete means that a stage has not run, could not finish, or is stale.
	Incomplete Outcome = "incomplete"
	Waiting    Outcome = "waiting"
)

// A Report gives two answers: whether the job got done, and whether the documents are good.
type Report struct {
	Outcome Outcome       `json:"outcome"`
	Verdict rules.Status  `json:"verdict"`
	Stages  []Stage       `json:"stages"`
	Usage   journal.Usage `json:"usage"`
	Models  []string      `json:"models"`
	// Began is when the latest run began, and Revision is the git commit at that time.
	Began    time.Time `json:"began,omitzero"`
	Revision string    `json:"revision,omitempty"`
	// Inputs has each version of each file that the results rest on, once.
	Inputs []journal.Input `json:"inputs"`

	plan journal.Run
}

// A Stage is one stage in a report. Its results are for the files that it left: first the gate's, and then the observe rules'.
type Stage struct {
	journal.Standing
	Attempts int `json:"attempts"`
	// Reused says that the latest run found nothing to do for it.
	Reused bool `json:"reused,omitempty"`
	// Outputs are the files that its model wrote.
	Outputs []string       `json:"outputs"`
	Results []rules.Result `json:"results"`
	Rules   []journal.Rule `json:"rules"`
	Shared  map[string]any `json:"shared,omitempty"`
	// Trace ties the lines of a document that a model wrote to their sources, and Review says what is known of each sentence.
	Trace  []journal.Origin `json:"trace,omitempty"`
	Review *journal.Review  `json:"review,omitempty"`
	// Others are the reviews of any further documents, in tools mode.
	Others []*journal.Review `json:"other_reviews,omitempty"`
	// Withheld is what the writer was not shown of the sources.
	Withheld []journal.Withheld `json:"withheld,omitempty"`
	// Approved says that a person has approved exactly these files.
	Approved bool `json:"approved,omitempty"`

	files []string // These are the files that were judged.
}

// New returns the report of a journal's state, given where its stages stand now.
func New(state *journal.State, standings []journal.Standing) Report {
	r := Report{Usage: state.Usage, Models: append([]string{}, state.Models...), Began: state.Began}
	r.Stages, r.Inputs = []Stage{}, []journal.Input{} // An empty list is not null in JSON.
	if state.Run != nil {
		r.plan, r.Revision = *state.Run, state.Run.Revision
	}
	for _, standing := range standings {
		stage := Stage{Standing: standing, Outputs: []string{}, Results: []rules.Result{}, Rules: []journal.Rule{}}
		if record := state.Stage(standing.Name); standing.Status != journal.Skipped {
			stage.fill(record)
			if record.Start != nil {
				r.Inputs = append(append(r.Inputs, record.Start.Inputs...), record.Opened...)
			}
			if record.End != nil {
				r.Inputs = append(r.Inputs, record.End.Gate.Inputs...)
			}
		}
		r.Stages = append(r.Stages, stage)
	}
	slices.SortStableFunc(r.Inputs, func(a, b journal.Input) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.SHA256, b.SHA256))
	})
	r.Inputs = slices.CompactFunc(r.Inputs, func(a, b journal.Input) bool { return a.Path == b.Path && a.SHA256 == b.SHA256 })
	r.conclude()
	return r
}

func (s *Stage) fill(record *journal.Record) {
	s.Attempts, s.Outputs, s.Shared = record.Attempts, append(s.Outputs, record.Wrote...), record.Shared
	end, decision := record.End, record.Decision
	if end == nil {
		return
	}
	s.Results, s.Rules = append(s.Results, end.Gate.Results...), append(s.Rules, end.Gate.Rules...)
	s.files, s.Trace, s.Withheld = slices.Sorted(maps.Keys(end.Gate.Files)), end.Trace, end.Withheld
	s.Review = end.Review.Accepting(record.Accepted)
	for _, other := range end.Others {
		s.Others = append(s.Others, other.Accepting(record.Accepted))
	}
	s.Reused = s.Status == journal.Passed && !record.Touched
	s.Approved = s.Status == journal.Passed && decision != nil && decision.Approved && maps.Equal(decision.Files, end.Gate.Files)
}

// Reviews lists the reviews of all the stage's documents.
func (s Stage) Reviews() []*journal.Review {
	return (&journal.End{Review: s.Review, Others: s.Others}).Reviews()
}

// LeftOut lists the source sentences that the writer was shown and did not use.
func (s Stage) LeftOut() []journal.Origin {
	return slices.DeleteFunc(slices.Clone(s.Trace), func(o journal.Origin) bool { return o.Line > 0 || o.Withheld })
}

var outcomes = map[journal.Status]Outcome{
	journal.Passed: Finished, journal.Skipped: Finished, journal.Failed: Failed, journal.Waiting: Waiting,
}

func (s Stage) outcome() Outcome { return cmp.Or(outcomes[s.Status], Incomplete) }

// conclude takes the outcome from the first stage that stopped the run. No verdict is a pass while anything is unknown.
func (r *Report) conclude() {
	var all []rules.Result
	unknown := false
	r.Outcome = Finished
	for _, stage := range r.Stages {
		outcome := stage.outcome()
		if stage.Item == "" && (r.Outcome == Finished || r.Outcome == Waiting && outcome == Failed) { // A batch speaks for its items.
			r.Outcome = outcome
		}
		if stage.Status != journal.Stale {
			all = append(all, stage.Results...)
		}
		unknown = unknown || outcome == Incomplete
	}
	r.Verdict = rules.Verdict(all)
	switch {
	case r.Outcome == Incomplete, r.Verdict == rules.Incomplete && r.Outcome != Waiting:
		r.Outcome, r.Verdict = Incomplete, rules.Incomplete
	case r.Outcome == Failed:
		r.Verdict = rules.Fail
	case unknown && r.Verdict == rules.Pass:
		r.Verdict = rules.Incomplete
	}
}
