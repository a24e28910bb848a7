// Package rules compiles rules and runs them over a tree of documents.
//
// A checker that could not run gives an incomplete result, and never a pass. Every file is read through a [Tree], which
// can withhold private ones. The package links no wasm runtime and no model client: a [Compiler] is handed those.
package rules

import (
	"cmp"
	"strings"
	"time"
)

// These limit one rule on one document, unless the rule sets its own timeout.
// A question for a model has only the limits of that model.
const (
	DefaultTimeout        = 10 * time.Second
	DefaultCommandTimeout = time.Minute
)

// A Severity says whether a failed rule fails the check: only [Error] does.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
	// Off keeps a rule from running.
	Off Severity = "off"
)

// IsBelow reports whether a severity is less than another. Nothing is below the empty one.
func (s Severity) IsBelow(least Severity) bool {
	return s == Info && least == Warning || (s == Info || s == Warning) && least == Error
}

// ProjectScope is the scope of a rule whose checker gets all its files in one pass.
const ProjectScope = "project"

// The values of a rule's Fix.
const (
	FixSafe   = "safe"
	FixUnsafe = "unsafe"
	FixOff    = "off"
)

// A Spec is a rule as its author wrote it. It has one of Expr, Script, Wasm, Command, Ask and Use.
type Spec struct {
	Name string `toml:"-" json:"name"`

	Expr string `toml:"expr" json:"expr,omitempty"`
	// Script is the path of a JavaScript checker.
	Script string `toml:"script" json:"script,omitempty"`
	// Wasm is MODULE/CHECKER.
	Wasm string `toml:"wasm" json:"wasm,omitempty"`
	// Command is a program and its arguments.
	Command []string `toml:"command" json:"command,omitempty"`
	// Ask is a question for a model.
	Ask string `toml:"ask" json:"ask,omitempty"`
	// Use names a rule of the [Pack], whose keys this rule then overrides.
	Use  string         `toml:"use" json:"use,omitempty"`
	Args map[string]any `toml:"args" json:"args,omitempty"`

	// Files, Exclude and Context are globs of workspace paths.
	Files   []string `toml:"files" json:"files,omitempty"`
	Exclude []string `toml:"exclude" json:"exclude,omitempty"`
	Context []string `toml:"context" json:"context,omitempty"`
	// Packed has the files that Script and Context name with [PackPrefix], by those names.
	Packed map[string][]byte `toml:"-" json:"-"`
	// Scope is "file", the default, or [ProjectScope].
	Scope string `toml:"scope" json:"scope,omitempty" oneof:"file project"`
	// When is an expression; where it is false the rule is skipped.
	When string `toml:"when" json:"when,omitempty"`
	// Language has the codes, such as "en", of the languages of the pages that it applies to. With none it applies to all.
	Language []string `toml:"language" json:"language,omitempty"`
	// Ignore has patterns of source text in which nothing is reported.
	Ignore []string `toml:"ignore" json:"ignore,omitempty"`
	// Fix is [FixSafe] or [FixUnsafe] to class all its replacements, or [FixOff]. By default each finding says which it has.
	Fix string `toml:"fix" json:"fix,omitempty" oneof:"safe unsafe off"`
	// Vale is the rule's name in that linter, whose comments it then obeys.
	Vale string `toml:"vale" json:"vale,omitempty"`
	// Needs names the rules that must have passed first.
	Needs   []string      `toml:"needs" json:"needs,omitempty"`
	Timeout time.Duration `toml:"timeout" json:"-"`

	// Human makes a stage that has this rule wait for a person.
	Human bool `toml:"human" json:"human,omitempty"`

	Description string   `toml:"description" json:"description,omitempty"`
	Severity    Severity `toml:"severity" json:"severity,omitempty"`
	Message     string   `toml:"message" json:"message,omitempty"`
	Suggestion  string   `toml:"suggestion" json:"suggestion,omitempty"`
	// URL is the address of a page about the rule, which is shown with its findings.
	URL      string   `toml:"url" json:"url,omitempty"`
	Examples Examples `toml:"examples" json:"examples,omitzero"`
}

// Test returns the rule's expression, script, checker, command, question or built-in rule.
func (s Spec) Test() string {
	return cmp.Or(s.Use, s.Expr, s.Script, s.Wasm, strings.Join(s.Command, " "), s.Ask)
}

// IsOff reports whether the rule's severity is [Off].
func (s Spec) IsOff() bool { return strings.EqualFold(string(s.Severity), string(Off)) }

// IsSandboxed reports whether the rule is a script or a module's checker.
func (s Spec) IsSandboxed() bool { return s.Script != "" || s.Wasm != "" }

// kinds lists the keys that say what the rule's test is.
func (s Spec) kinds() (keys []string) {
	tests := map[string]string{"expr": s.Expr, "script": s.Script, "wasm": s.Wasm, "command": strings.Join(s.Command, " "), "ask": s.Ask}
	for key, test := range tests {
		if test != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// A SpecError says which key of which rule is wrong.
type SpecError struct {
	Rule string
	Key  string // Key is one such as "expr", and is empty for the rule as a whole.
	Err  error
}

func (e *SpecError) Error() string {
	if e.Rule == "" {
		return e.Err.Error()
	}
	return "rule " + e.Rule + ": " + e.Err.Error()
}

func (e *SpecError) Unwrap() error { return e.Err }
