package journal

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// State is the result of replaying a workspace's journals. Its methods are safe for concurrent use, but each [Record] belongs to one stage.
type State struct {
	// Run is the latest run, or nil if there has been none. Began is when it started.
	Run   *Run
	Began time.Time
	// Usage covers the whole journal, and RunUsage the latest run.
	Usage, RunUsage Usage
	Models          []string

	// Writes are in the order in which they were made.
	Writes []Written

	mu      sync.Mutex
	answers map[string]json.RawMessage
	stages  map[string]*Record
	// writesTo has the entries of Writes by path.
	writesTo map[string][]Written
	// writtenInRun holds the paths that the latest run has written.
	writtenInRun map[string]bool
}

// Usage counts the calls, tokens and seconds that models have spent.
type Usage struct {
	ModelCalls   int     `json:"model_calls"`
	PromptTokens int     `json:"prompt_tokens"`
	OutputTokens int     `json:"output_tokens"`
	ModelSeconds float64 `json:"model_seconds"`
}

func (u Usage) plus(v Usage) Usage {
	return Usage{
		u.ModelCalls + v.ModelCalls, u.PromptTokens + v.PromptTokens, u.OutputTokens + v.OutputTokens, u.ModelSeconds + v.ModelSeconds,
	}
}

func (c *Call) usage() Usage { return Usage{1, c.PromptTokens, c.OutputTokens, c.Took.Seconds()} }

// Written is a [Write] with the stage that made it and its time.
type Written struct {
	Write
	Stage string
	Time  time.Time
}

// A Record is what is known of one stage, since its latest start.
type Record struct {
	Start    *Start
	Started  time.Time
	Attempts int
	Opened   []Input
	Wrote    []string
	Shared   map[string]any
	// End is nil while the stage is being worked on. Touched says that the latest run set it.
	End     *End
	Touched bool
	// Concluded says that the model's work is over: the stage has ended with a status other than incomplete.
	Concluded bool

	// Replies and Tools hold the model's replies and the tool results by key, for resuming, until the stage is concluded.
	Replies map[string]json.RawMessage
	Tools   map[string]*Tool

	// These outlive a start: a person's last decision, the keys of the flagged sentences that they have accepted, and how
	// often the attempts have run out.
	Decision   *Decision
	Accepted   map[string]bool
	FailedRuns int
	// Revised says that the model has written since that decision. requests holds the message of each rejection since the last approval.
	Revised  bool
	requests []string
	// Writer is the last model, other than the judge, that replied in this stage.
	Writer string
	item   string
}

// NewState returns the state of an empty journal.
func NewState() *State {
	return &State{
		answers: map[string]json.RawMessage{}, stages: map[string]*Record{}, writesTo: map[string][]Written{},
		writtenInRun: map[string]bool{},
	}
}

// Stage returns a stage's record, which is empty if it has never started. Only events change it.
func (s *State) Stage(name string) *Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.record(name)
}

// Answer returns a checker's verified answer, from any run.
func (s *State) Answer(key string) (json.RawMessage, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, ok := s.answers[key]
	return value, ok
}

func (s *State) record(name string) *Record {
	if s.stages[name] == nil {
		s.stages[name] = &Record{}
	}
	return s.stages[name]
}

// IsWrittenInRun reports whether the latest run has written a file.
func (s *State) IsWrittenInRun(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writtenInRun[path]
}

// LastWrite returns the latest write to a file.
func (s *State) LastWrite(path string) (Written, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writesTo[path]
	if len(writes) == 0 {
		return Written{}, false
	}
	return writes[len(writes)-1], true
}

// WrittenBy lists, in no order, the files that any of the chosen stages has written.
func (s *State) WrittenBy(chosen func(stage string) bool) (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, writes := range s.writesTo {
		if slices.ContainsFunc(writes, func(w Written) bool { return chosen(w.Stage) }) {
			names = append(names, name)
		}
	}
	return names
}

func (s *State) apply(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.record(e.Stage)
	r.item = cmp.Or(e.Item, r.item)
	switch {
	case e.Run != nil:
		s.Run, s.Began, s.RunUsage = e.Run, e.Time, Usage{}
		clear(s.writtenInRun)
		for name, other := range s.stages {
			if other.item != "" && !e.Run.Shard.Has(other.item) {
				continue
			}
			other.Touched = false
			if e.Run.Fresh && other.item != "" {
				delete(s.stages, name)
			}
		}
	case e.Start != nil:
		*r = Record{
			Start: e.Start, Started: e.Time, Opened: slices.Clone(e.Start.Opened),
			Wrote: slices.Clone(e.Start.Wrote), Shared: maps.Clone(e.Start.Shared),
			Decision: r.Decision, Accepted: r.Accepted, FailedRuns: r.FailedRuns, Revised: r.Revised,
			requests: r.requests, Touched: true, item: r.item,
		}
	case e.Call != nil:
		s.applyCall(r, e.Call)
	case e.Tool != nil:
		r.applyTool(e.Tool)
	case e.Write != nil:
		w := Written{*e.Write, e.Stage, e.Time}
		s.Writes, s.writesTo[w.Path] = append(s.Writes, w), append(s.writesTo[w.Path], w)
		r.Revised, s.writtenInRun[w.Path] = true, true
		if !slices.Contains(r.Wrote, w.Path) {
			r.Wrote = append(r.Wrote, w.Path)
		}
	case e.Answer != nil:
		s.answers[e.Answer.Key] = e.Answer.Value
	case e.Gate != nil:
		r.Attempts = max(r.Attempts, e.Gate.Attempt)
	case e.End != nil:
		r.applyEnd(e.End)
	case e.Decision != nil:
		r.applyDecision(e.Decision)
	}
}

func (s *State) applyCall(r *Record, call *Call) {
	s.Usage, s.RunUsage = s.Usage.plus(call.usage()), s.RunUsage.plus(call.usage())
	if !slices.Contains(s.Models, call.Model) {
		s.Models = append(s.Models, call.Model)
	}
	if call.Key != "" && call.Reply != nil {
		put(&r.Replies, call.Key, call.Reply)
		r.Writer = call.Model
	}
}

func (r *Record) applyTool(tool *Tool) {
	r.Opened = append(r.Opened, tool.Inputs...)
	if tool.Key != "" {
		put(&r.Tools, tool.Key, tool)
	}
	for key, value := range tool.Shared {
		put(&r.Shared, key, value)
	}
}

func (r *Record) applyEnd(end *End) {
	if end.Status == Failed && !r.Concluded {
		r.FailedRuns++
	}
	if d := r.Decision; d != nil && !d.Approved && end.PassedGate() && maps.Equal(d.Files, end.Gate.Files) {
		// The rejected files are back and have passed, so the rejection is dropped.
		r.Decision, r.requests = nil, r.requests[:len(r.requests)-1]
	}
	r.End, r.Touched = end, true
	if end.Status != Incomplete {
		r.Concluded, r.Replies, r.Tools = true, nil, nil
	}
}

func (r *Record) applyDecision(d *Decision) {
	r.Decision, r.Revised = d, false
	for _, key := range d.Accepted {
		put(&r.Accepted, key, true)
	}
	if r.requests = append(r.requests, d.Message); d.Approved {
		r.requests = nil
	}
	switch {
	case r.End == nil:
	case !d.Approved:
		r.End.Status, r.End.Reason = Failed, "a person rejected it: "+d.Message
	case r.End.Status == Waiting && maps.Equal(r.End.Gate.Files, d.Files):
		r.End.Status, r.End.Reason = Passed, ""
	}
}

// Status returns the status that the stage last ended with, which is [Pending] if it has not ended since it started.
func (r *Record) Status() Status {
	if r.End == nil {
		return Pending
	}
	return r.End.Status
}

// Flagged returns the key of each flagged sentence of the stage's documents that no person has accepted.
func (r *Record) Flagged() (keys []string) {
	for _, review := range r.End.Reviews() {
		for _, s := range review.Accepting(r.Accepted).Doubts() {
			keys = append(keys, s.Key())
		}
	}
	return keys
}

// Rejection returns the messages of a person's rejections that no approval has followed, one to a line.
func (r *Record) Rejection() string {
	return strings.Join(slices.Compact(slices.Clone(r.requests)), "\n")
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
