// Package journal keeps a run's only state, which is a file of events that is only ever appended to.
// The status, the resumption of a run and the report are all computed by replaying those events.
//
// An event is on disk before its effect is, so a killed run loses nothing that it was told. One process holds
// a journal at a time. The old bytes of a file are kept before it is replaced, and are never removed.
package journal

import (
	"encoding/json"
	"time"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// An Event is one line of the journal. Exactly one of its pointers is set.
type Event struct {
	Time  time.Time `json:"time"`
	Stage string    `json:"stage,omitempty"`
	// Item is set if the stage belongs to one item of a batch.
	Item string `json:"item,omitempty"`

	Run      *Run      `json:"run,omitempty"`
	Start    *Start    `json:"start,omitempty"`
	Call     *Call     `json:"call,omitempty"`
	Tool     *Tool     `json:"tool,omitempty"`
	Write    *Write    `json:"write,omitempty"`
	Answer   *Answer   `json:"answer,omitempty"`
	Gate     *Gate     `json:"gate,omitempty"`
	End      *End      `json:"end,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
}

// A Run is the event that begins each `sluice run`. It records the plan and the limits.
type Run struct {
	// Revision is the workspace's git revision, if any.
	Revision string    `json:"revision,omitempty"`
	Limits   Limits    `json:"limits"`
	Stages   []Planned `json:"stages"`
	Shard    Shard     `json:"shard,omitzero"`
	// Fresh makes a shard forget what other journals say of its items.
	Fresh bool `json:"fresh,omitempty"`
}

// Limits bound a run. A zero is no limit.
type Limits struct {
	Time   time.Duration `json:"time_ns,omitempty"`
	Tokens int           `json:"tokens,omitempty"`
}

// Planned describes one stage of a run: what it is for, and what it may read, write and run.
type Planned struct {
	Name     string   `json:"name"`
	Goal     string   `json:"goal,omitempty"`
	Mode     string   `json:"mode,omitempty"`
	Reads    []string `json:"reads,omitempty"`
	Writes   []string `json:"writes,omitempty"`
	Tools    []string `json:"tools,omitempty"`
	Rules    []string `json:"rules,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Attempts int      `json:"attempts,omitempty"`
	Turns    int      `json:"turns,omitempty"`
	Human    bool     `json:"human,omitempty"`
	Skip     bool     `json:"skip,omitempty"`
}

// A Start is the event that begins work on a stage. An interrupted stage resumes from the same Start.
type Start struct {
	// Task is a digest of the model's instructions and permissions.
	Task   string  `json:"task"`
	Inputs []Input `json:"inputs,omitempty"`
	// Draft is the digest of a kept file to begin from, and Failures are what is wrong with it.
	Draft    string         `json:"draft,omitempty"`
	Failures []rules.Result `json:"failures,omitempty"`
	// Edits are the sentences of that file which a person wrote, and Removed those that they took out.
	Edits   []string `json:"edits,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Grounding is close, loose, off or none. It is empty if no model works on the stage, or the journal is from before it was recorded.
	Grounding string `json:"grounding,omitempty"`
	// Stale holds the digests, at this start, of the outputs that the stage wrote for an older task or older references.
	Stale map[string]string `json:"stale,omitempty"`
	// These carry over the files read, the files written and the shared data of the earlier work that this start mends.
	Opened []Input        `json:"opened,omitempty"`
	Wrote  []string       `json:"wrote,omitempty"`
	Shared map[string]any `json:"shared,omitempty"`
}

// An Input records a file that was read, with its digest at the time.
type Input struct {
	Path   string    `json:"path"`
	Role   Role      `json:"role"`
	SHA256 string    `json:"sha256"`
	Read   time.Time `json:"read_at"`
	// Uncommitted says that the file differed from the run's revision, or was not in it.
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// A Role is why a file was read.
type Role string

// The roles.
const (
	Reference Role = "reference"
	Template  Role = "template"
	Skill     Role = "skill"
	// Opened is a file that the model read with a tool.
	Opened Role = "opened"
	// Checked is a file that a rule read.
	Checked Role = "checked"
)

// A Call records one request to a model, with its reply or its error.
type Call struct {
	Model        string        `json:"model"`
	Purpose      string        `json:"purpose"`
	PromptTokens int           `json:"prompt_tokens,omitempty"`
	OutputTokens int           `json:"output_tokens,omitempty"`
	Took         time.Duration `json:"took_ns"`
	Error        string        `json:"error,omitempty"`
	// Key is a digest of the request. A resumed stage that repeats the request gets this Reply.
	Key   string          `json:"key,omitempty"`
	Reply json.RawMessage `json:"reply,omitempty"`
}

// A Tool records one tool call that a model made, with its result.
type Tool struct {
	// Key identifies the call's place in the conversation. A resumed stage that reaches that place gets this Result.
	Key    string         `json:"key,omitempty"`
	Name   string         `json:"name"`
	Args   map[string]any `json:"args,omitempty"`
	Result string         `json:"result"`
	Failed bool           `json:"failed,omitempty"`
	// Paged says that the result is one of several pages of a file.
	Paged bool `json:"paged,omitempty"`
	// Closed says that the stage took no more calls after this one.
	Closed bool `json:"closed,omitempty"`
	// Note says how a malformed call was recovered.
	Note   string         `json:"note,omitempty"`
	Inputs []Input        `json:"inputs,omitempty"`
	Shared map[string]any `json:"shared,omitempty"`
}

// A Write is recorded just before a file is replaced. Before and After are digests.
// Before is empty for a new file; otherwise the old bytes are kept.
type Write struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after"`
	// Call is the key of the tool call that made the write, if any.
	Call string `json:"call,omitempty"`
}

// An Answer is a model's verified answer on one part of a document, kept so that it is not asked again.
type Answer struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

// A Gate records one run of a stage's rules: the results, and the files and settings that they depend on.
type Gate struct {
	// Attempt counts from 1. It is 0 for a check that did not count as an attempt.
	Attempt int            `json:"attempt,omitempty"`
	Results []rules.Result `json:"results"`
	// Gating is how many of the leading results belong to the gate. The rest come from the observe rules.
	Gating int    `json:"gating"`
	Rules  []Rule `json:"rules,omitempty"`
	// Basis is a digest of the shared data and settings that the rules see.
	Basis string `json:"basis"`
	// Files are the digests of the documents that were checked. An approval holds only for these.
	Files  map[string]string `json:"files,omitempty"`
	Seen   rules.Seen        `json:"seen,omitempty"`
	Inputs []Input           `json:"inputs,omitempty"`
}

// A Rule identifies a rule as it was when a gate ran, so that a later change to it can be seen.
type Rule struct {
	Name    string `json:"name"`
	Test    string `json:"test"`
	SHA256  string `json:"sha256"`
	Observe bool   `json:"observe,omitempty"`
}

// An End is the event that gives a stage its status. Its gate, which includes the observe rules, describes the files left on disk.
type End struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Gate   Gate   `json:"gate"`
	// Withheld is the source text that the writer was not shown.
	Withheld []Withheld `json:"withheld,omitempty"`
	// Trace and Review are for the first document that the stage's model wrote, and Others for the rest.
	Trace  []Origin  `json:"trace,omitempty"`
	Review *Review   `json:"review,omitempty"`
	Others []*Review `json:"other_reviews,omitempty"`
}

// PassedGate reports whether the stage has passed, or waits only for a person. It is false for nil.
func (e *End) PassedGate() bool { return e != nil && (e.Status == Passed || e.Status == Waiting) }

// Reviews returns the review of each of the stage's documents.
func (e *End) Reviews() []*Review {
	if e == nil || e.Review == nil {
		return nil
	}
	return append([]*Review{e.Review}, e.Others...)
}

// MostUnused is how many of the source sentences that a document leaves out are in its trace.
const MostUnused = 100

// An Origin ties a line of the output to the source lines that it was written from.
type Origin struct {
	// Line is the line in the output, or 0 for a source sentence that was left out. Reason then quotes that sentence.
	Line   int    `json:"line"`
	Source string `json:"source"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	// Where is the page, time or heading in a source that was converted, since its line numbers count in the converted text.
	Where  string `json:"where,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Withheld says that the sentence was left out on purpose: the task forbids it, or it marks itself as private.
	Withheld bool `json:"withheld,omitempty"`
}

// Place says where a person can find the lines.
func (o Origin) Place() string { return facts.Place(o.Source, o.From, o.To, o.Where) }

// A Decision is a person's approval or rejection. It holds only for the files with exactly these digests.
type Decision struct {
	Approved bool              `json:"approved"`
	Message  string            `json:"message,omitempty"`
	Files    map[string]string `json:"files"`
	// Accepted has the key of each flagged sentence that an approval accepts.
	Accepted []string `json:"accepted,omitempty"`
}

// A Status is where a stage stands.
type Status string

// The statuses of a stage.
const (
	Pending Status = "pending"
	Passed  Status = "passed"
	Failed  Status = "failed"
	// Incomplete means that the model or a checker could not do its job, or that a limit ended it.
	Incomplete Status = "incomplete"
	Waiting    Status = "waiting"
	Skipped    Status = "skipped"
	// Stale means that the stage passed, but its inputs, files or rules have changed since.
	Stale Status = "stale"
)

// A Standing is a stage's status as the workspace is now.
type Standing struct {
	Name   string `json:"name"`
	Parent string `json:"parent,omitempty"`
	Item   string `json:"item,omitempty"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Outdated says that the stage did not pass, and that a file which its results describe has since changed.
	Outdated bool `json:"-"`
}

// Key returns a digest that identifies some values in the journal. It panics if a value cannot be encoded as JSON.
func Key(values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	return rules.Digest(data)
}
