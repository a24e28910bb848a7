// Package workflow turns the stages of a configuration into a plan, and finds every mistake that can be found before a model is called.
//
// In a plan, variables have been replaced, rules have been compiled and every path lies inside the workspace.
// Only globs, shared values and the items of a batch wait until their stage starts.
package workflow

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Spec is a stage as its author wrote it.
type Spec struct {
	Name        string   `toml:"name"`
	Description string   `toml:"description"`
	Task        []string `toml:"task"`
	References  []string `toml:"references"`
	Template    string   `toml:"template"`
	Skills      []string `toml:"skills"`
	Outputs     []string `toml:"outputs"`
	Writes      []string `toml:"writes"`
	Tools       []string `toml:"tools"`
	Mode        Mode     `toml:"mode"`
	Grounding   string   `toml:"grounding" oneof:"close loose off"`
	Withhold    []string `toml:"withhold"`
	Models      []string `toml:"model"`
	Attempts    int      `toml:"attempts" min:"1"`
	Skip        bool     `toml:"skip"`
	Human       bool     `toml:"human"`
	ForEach     *Items   `toml:"for_each"`
	Gather      string   `toml:"gather"`
	// An entry that was written as a string has that string as its Name.
	Checks  []rules.Spec `toml:"checks"`
	Observe []rules.Spec `toml:"observe"`
	Stages  []Spec       `toml:"stages"`
}

// A ToolSpec is a custom tool as its author wrote it. It sets exactly one of Wasm and Command.
type ToolSpec struct {
	Wasm        string   `toml:"wasm"`
	Command     []string `toml:"command"`
	Description string   `toml:"description"`
	// Params describes a command's parameters, by name.
	Params  map[string]string `toml:"params"`
	Timeout time.Duration     `toml:"timeout"`
}

// A Mode is how a model's replies become a stage's output.
type Mode string

// These are the modes. A stage with no writer has the empty mode.
const (
	// Write makes one reply the whole file.
	Write Mode = "write"
	// Sections lays out the outline and asks the model to write under its headings.
	Sections Mode = "sections"
	// Tools lets the model read and write with tools.
	Tools Mode = "tools"
)

// These are the kinds of grounding.
const (
	// FlagOnly, the default, flags departures from the references and changes nothing.
	FlagOnly = ""
	// Loose also mends the figures, code and names that appear in no reference.
	Loose = "loose"
	// Close is like Loose, and also asks the judge about each claim.
	Close = "close"
	// Off compares nothing.
	Off = "off"
)

// DraftPack is the built-in pack whose rules check a model's drafts by default. WithheldRule is its rule against withheld text in a draft.
// While that rule is on, the judge is also asked which source sentences the task says to leave out.
const (
	DraftPack    = "draft"
	WithheldRule = DraftPack + "/withheld"
)

// The built-in tools.
const (
	ReadFile      = "read_file"
	ListFiles     = "list_files"
	SearchText    = "search_text"
	WriteFile     = "write_file"
	EditFile      = "edit_file"
	SetShared     = "set_shared"
	CheckStage    = "check_stage"
	CompleteStage = "complete_stage"
)

// BuiltInTools lists the names of the built-in tools, in the order in which a model is shown them.
func BuiltInTools() []string {
	return []string{ReadFile, ListFiles, SearchText, WriteFile, EditFile, SetShared, CheckStage, CompleteStage}
}

// A Stage is ready to run: its variables are replaced and its rules compiled.
type Stage struct {
	// Key is the stage's place in the configuration.
	Key          Key
	Name, Parent string
	Description  string
	// Task may contain {shared.key}, which is replaced when the stage starts. Within holds the tasks of the parent stages.
	Task, Within string
	// These may be globs, which are expanded when the stage starts.
	References, Outputs, Writes []string
	Template                    string
	// Skills are the paths of SKILL.md files.
	Skills []string
	Tools  []string
	Mode   Mode
	// Grounding is [FlagOnly], [Loose], [Close] or [Off].
	Grounding string
	// Withhold matches the source sentences that no model is shown.
	Withhold Patterns
	// Models is empty if the stage uses the project's models. Each later model takes over only when the previous one stalls.
	Models          []string
	Attempts, Turns int
	Skip, Human     bool
	// Delegated says that the stage's children write its outputs, so its model is called only to mend them.
	Delegated bool

	// Batch is set on a stage with for_each, whose paths are then globs that cover all its items. Item is set on an item's stage.
	Batch *Batch
	Item  string
	// Fault is why an item could not be planned. Its stage then has nothing but its names.
	Fault error
	// IsRow says that the item is a row.
	IsRow bool
	Vars  Vars
	// Gather is the file in which a batch's results are put together, if there is one.
	Gather string
	// QuotedRow names the reference that is an item's row, if the task quotes it. The model is then not given it a second time.
	QuotedRow string

	Checks, Observe []*rules.Rule
	// DraftRules are the rules of the [DraftPack] that are on, if a model works on the stage.
	DraftRules []*rules.Rule
	// ClaimRule asks the judge about each claim. It is nil unless the grounding is [Close]. Its findings are flags, and fail nothing.
	ClaimRule *rules.Rule
	// Demands are what the gate is known to require of the output.
	Demands rules.Demands
	// Schema is the gate's rule that checks the one output against a JSON Schema, or nil.
	Schema *rules.Rule
}

// A Plan is the stages in the order in which they run: children before their parent.
type Plan struct {
	Vars   Vars
	Stages []*Stage
	// Tools are the custom tools, by name.
	Tools  map[string]api.Tool
	Policy workspace.Policy

	// rows holds the text of each row that has been planned, by its name as a reference.
	rows sync.Map
}

// taskText numbers the steps, if there are several.
func taskText(steps []string) string {
	if len(steps) == 1 {
		return strings.TrimSpace(steps[0])
	}
	var out strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&out, "%d. %s\n", i+1, strings.TrimSpace(step))
	}
	return strings.TrimSpace(out.String())
}

// IsGlob reports whether a path has wildcards.
func IsGlob(path string) bool { return strings.ContainsAny(path, "*?{") }

// HasWriter reports whether a model writes in this stage. A stage with no writer only checks.
func (s *Stage) HasWriter() bool { return s.Mode != "" }

// Writable lists the paths and globs that the stage's model may write.
func (s *Stage) Writable() []string {
	if !s.HasWriter() {
		return nil
	}
	return slices.Concat(s.Outputs, s.Writes)
}

// MayWrite reports whether a file matches the stage's outputs or writes.
// A plain path in writes also covers the files below it, and a glob does not.
func (s *Stage) MayWrite(name string) bool {
	return slices.ContainsFunc(s.Writable(), func(glob string) bool {
		return glob == name || doublestar.MatchUnvalidated(glob, name) ||
			slices.Contains(s.Writes, glob) && (glob == "." || strings.HasPrefix(name, glob+"/"))
	})
}

// SchemaRule checks data against a JSON Schema.
const SchemaRule = "std/json-schema"

// supportedRule asks the judge about each claim.
const supportedRule = "supported"

// Flagging names the rules whose findings are the flags of the stage's documents.
func (s *Stage) Flagging() []string {
	switch {
	case !s.HasWriter() || s.Grounding == Off || len(s.References) == 0 && s.Template == "" && (s.Batch == nil || !s.Batch.items.areRows()):
		return nil
	case s.Grounding == Close:
		return []string{grounding.Rule, supportedRule}
	}
	return []string{grounding.Rule}
}

// DraftRule returns one of the stage's DraftRules, or nil.
func (s *Stage) DraftRule(name string) *rules.Rule {
	if i := slices.IndexFunc(s.DraftRules, func(r *rules.Rule) bool { return r.Name == name }); i >= 0 {
		return s.DraftRules[i]
	}
	return nil
}

// Rules lists the rules that the stage's author has named.
func (s *Stage) Rules() []*rules.Rule { return rules.WithNeeds(slices.Concat(s.Checks, s.Observe)) }

// Written lists the paths and globs that a model may write, in any of the stages.
func Written(specs []Spec, vars Vars) (globs []string) {
	for _, spec := range specs {
		if vars := vars; len(spec.Task) > 0 {
			if spec.ForEach != nil {
				vars = spec.ForEach.anyItem(vars)
			}
			for _, glob := range slices.Concat(spec.Outputs, spec.Writes) {
				globs = append(globs, vars.Fill(glob))
			}
			if spec.Gather != "" {
				globs = append(globs, vars.Fill(spec.Gather), vars.Fill(itemFolder(spec.Gather)))
			}
		}
		globs = append(globs, Written(spec.Stages, vars)...)
	}
	return globs
}

// ModelsOf lists the models that may write a stage, in order: the stage's, or else the project's. The stage may be nil.
// If neither names a model, the list holds one empty name.
func ModelsOf(stage *Stage, project []string) []string {
	if stage != nil && len(stage.Models) > 0 {
		return stage.Models
	} else if len(project) > 0 {
		return project
	}
	return []string{""}
}
