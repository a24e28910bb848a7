package api

import (
	"context"
	"encoding/json"
	"time"
)

// A Checker is one rule's test, of whatever kind.
type Checker struct {
	// Facts names the facts that Check reads. No others need be computed.
	Facts []string
	// Description says what must hold, for a rule that does not say so itself.
	Description string
	// Version changes when the code behind Check does, if that lies outside the rule.
	Version string
	// Check returns findings to fail, none to pass, and an error when it
	// could not tell; findings beside an error are those that it is sure of.
	// It may be called from several goroutines at once,
	// and must return soon after ctx ends or the pass's Timeout is up.
	Check func(ctx context.Context, pass *Pass) ([]Finding, error)
}

// A Tool is something that a model can call.
type Tool struct {
	Name, Description string
	// Params is a JSON Schema for the arguments, which arrive as the pass's Args.
	Params json.RawMessage
	Run    func(ctx context.Context, pass *Pass) (string, error)
}

// A Pass is all that a checker may read in one call.
type Pass struct {
	// Documents are to be judged; Context is there to be consulted.
	Documents []*Document `json:"documents"`
	Context   []*Document `json:"context"`

	Args   map[string]any    `json:"args"`
	Vars   map[string]string `json:"vars"`
	Shared map[string]any    `json:"shared"`
	// Today is the date of the run, as 2006-01-02.
	Today string `json:"today"`

	// Task is what the stage is for, and Skills are its instructions. Only a model is told them.
	Task   string  `json:"-"`
	Skills []Skill `json:"-"`

	// Unabridged asks for every finding, where a checker would list only so many.
	Unabridged bool `json:"-"`
	// Timeout limits the check itself, not the checker's start-up. Zero is no limit.
	Timeout time.Duration `json:"-"`
	// Workspace opens further files. It is nil inside a guest.
	Workspace Workspace `json:"-"`

	// Evidence is for the checker to note what it verified.
	Evidence []Finding `json:"-"`
	// Sharing holds what the checker gave to [Pass.Share].
	Sharing map[string]any `json:"-"`
}

// Share sets a value that later stages read as shared data.
func (p *Pass) Share(key string, value any) {
	if p.Sharing == nil {
		p.Sharing = map[string]any{}
	}
	p.Sharing[key] = value
}

// A Skill is the instructions of a SKILL.md file.
type Skill struct{ Name, Path, Text string }

// A Workspace gives a checker other files, by workspace path.
type Workspace interface {
	// Document returns every fact of a file. The error for a file that is
	// not there matches fs.ErrNotExist.
	Document(path string) (*Document, error)
	// Exists reports whether a file or folder is there.
	Exists(path string) bool
	// Glob lists the files that match, sorted.
	Glob(globs ...string) ([]string, error)
	// Backlinks lists the links to a file from other pages, by path and line.
	Backlinks(path string) ([]Backlink, error)
}

// A Finding is one thing to fix. Only Message is required.
type Finding struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// EndLine and EndColumn are the place just after the finding. A checker may leave them for the host to work out.
	EndLine   int `json:"end_line,omitempty"`
	EndColumn int `json:"end_column,omitempty"`

	Message    string `json:"message"`
	Actual     string `json:"actual,omitempty"`
	Expected   string `json:"expected,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
	// Kind tells one checker's findings apart, as "contradicted" from "unverifiable".
	Kind string `json:"kind,omitempty"`
	// Score says how well the sources support a claim, from 0 to 1. Only the claim checker sets it.
	Score *float64 `json:"score,omitempty"`
	// Sources are the lines that a claim was checked against, one place such as notes.md:3-5 to a line.
	Sources string `json:"sources,omitempty"`
	// Replacement mends the finding when it is put in place of Actual,
	// which then stands in the source at Line and Column, or is the target of the link there.
	Replacement *string `json:"replacement,omitempty"`
	// Unsafe says that the replacement may change the meaning, so it is applied only on request.
	Unsafe bool `json:"unsafe,omitempty"`
	// Shortfall and Excess say by how many a count is under or over its limit. Unit says what is counted, if that is "words" or "characters".
	Shortfall int    `json:"shortfall,omitempty"`
	Excess    int    `json:"excess,omitempty"`
	Unit      string `json:"unit,omitempty"`
	// Wanted is text that must be written, or the start of it. Where says where to add or to cut.
	Wanted string `json:"wanted,omitempty"`
	Where  Where  `json:"where,omitempty"`

	// Target is where Actual stands in the source, or zero if it stands nowhere. The host sets it.
	Target Position `json:"-"`
	// Unplaced says that the checker gave no line, so the finding is against the whole document.
	Unplaced bool `json:"-"`
	// InProse says that the finding came of a search of the prose, so its replacement is words and no markup.
	InProse bool `json:"-"`
	// Subject is the offending element, for a rule's message to quote.
	Subject any `json:"-"`
	// Parts, if there are any, are reported in the finding's stead, and take from it all that they do not set.
	// A comment or a baseline accepts the finding as a whole.
	Parts []Finding `json:"-"`
}

// Weight says how much there is to mend: by how many a count misses its limit, or else 1.
func (f Finding) Weight() int { return max(1, f.Shortfall, f.Excess) }

// PlainAnswers is the kind of the evidence that a model's scores were made with no log-probabilities.
const PlainAnswers = "plain answers"

// Where is a place relative to a finding. Empty is anywhere within the finding, which is the whole document if it has no line.
type Where string

// The places.
const (
	AtStart Where = "start"
	AtEnd   Where = "end"
	// Before and After are places for a new paragraph, beside the one that has the finding.
	Before Where = "before"
	After  Where = "after"
	// Anywhere is in the whole document, wherever the finding is.
	Anywhere Where = "anywhere"
)
