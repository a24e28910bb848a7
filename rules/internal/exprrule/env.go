package exprrule

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
)

// library is what an expression sees beside its document's facts.
type library struct {
	Vars   map[string]string `expr:"vars" doc:"The [vars] table"`
	Args   map[string]any    `expr:"args" doc:"The rule's args"`
	Shared map[string]any    `expr:"shared" doc:"Data that earlier stages set"`
	Today  any               `expr:"today" doc:"Today's date; add or subtract days, as in today - 90"`

	Backlinks []api.Backlink `expr:"backlinks" doc:"The links to this page from the other pages"`

	Avoid       func(...any) bool       `expr:"avoid" args:"(patterns, within?, options?)" doc:"Whether the prose is free of the patterns; each match is a finding"`
	Prefer      func(...any) bool       `expr:"prefer" args:"({pattern: replacement}, within?, options?)" doc:"As avoid, with replacements that fix applies"`
	Consistent  func(...any) bool       `expr:"consistent" args:"(spellings, within?, options?)" doc:"Whether the page keeps to one of each list of spellings"`
	Capitalized func(...any) bool       `expr:"capitalized" args:"(style, within?, options?)" doc:"Whether headings are in sentence, title, chicago, lower or upper case"`
	Spelled     func(...any) bool       `expr:"spelled" args:"(within?, options?)" doc:"Whether the prose is free of common English misspellings"`
	Found       func(...any) []api.Span `expr:"found" args:"(patterns, within?, options?)" doc:"The matches that avoid would report, to count or to test"`
	Glob        func(string) []string   `expr:"glob" args:"(pattern)" doc:"The paths of the files that match"`

	HasSections  func(...any) bool          `expr:"has_sections" args:"(title...)" doc:"Whether each title has a heading of its own, in any order"`
	Section      func(string) *api.Section  `expr:"section" args:"(title)" doc:"The section with this title"`
	Doc          func(string) *api.Document `expr:"doc" args:"(path)" doc:"The facts of another file"`
	Exists       func(string) bool          `expr:"exists" args:"(path)" doc:"Whether a file or folder is in the workspace"`
	CountWords   func(string) int           `expr:"count_words" args:"(text)" doc:"The words in a piece of text, counted as the words fact is"`
	CountMatches func(string, string) int   `expr:"count_matches" args:"(text, pattern)" doc:"How often a regular expression matches, without overlaps"`
	Date         func(...any) any           `expr:"date" args:"(text, layout?)" doc:"A date from text such as 2026-01-31"`
	Days         func(any) any              `expr:"days" args:"(n)" doc:"A span of n days, or the days in a span"`
	Duration     func(string) any           `expr:"duration" args:"(text)" doc:"A span such as 90d, 2w or 36h"`
}

// An env is one evaluation: a document, the library, and the hooks that the
// rewriter calls. No source text can spell a hook's name.
type env struct {
	*api.Document
	library

	Get     func(...any) any `expr:"·get"`
	Need    func(...any) any `expr:"·need"`
	Truthy  func(...any) any `expr:"·truthy"`
	Operate func(...any) any `expr:"·operate"`
	Within  func(...any) any `expr:"·within"`
	Matches func(...any) any `expr:"·matches"`
	Step    func(...any) any `expr:"·step"`
	Keep    func(...any) any `expr:"·keep"`
	Weigh   func(...any) any `expr:"·weigh"`
	Search  func(...any) any `expr:"·search"`
	Linkers func(...any) any `expr:"·backlinks"`

	// The element, its index and the let variables around the part being run.
	Item  any            `expr:"·item"`
	Index int            `expr:"·index"`
	Lets  map[string]any `expr:"·lets"`

	ctx        context.Context //nolint:containedctx // The functions of expr take no context.
	workspace  api.Workspace
	machine    vm.VM
	patterns   map[string]*regexp.Regexp
	lines      []string // Lines are those of Raw, split on first use.
	kept       int
	sawAbsence bool
	page       *textrule.Page
	found      []api.Finding // Found has the findings of the last search of the text.
}

func newEnv(ctx context.Context, pass *api.Pass, doc *api.Document) *env {
	e := &env{Document: doc, ctx: ctx, workspace: pass.Workspace}
	e.library = library{
		Vars: pass.Vars, Args: pass.Args, Shared: pass.Shared,
		HasSections: e.hasSections, Section: e.section, Doc: e.doc, Exists: e.exists, Glob: e.glob,
		CountWords: api.CountWords, CountMatches: e.countMatches, Date: date, Days: days, Duration: duration,
	}
	if today, ok := asTime(pass.Today); ok {
		e.Today = today
	}
	e.Get, e.Need, e.Truthy, e.Operate, e.Within = e.get, need, truthy, operate, within
	e.Matches, e.Step, e.Keep, e.Weigh = e.matches, e.step, e.keep, e.weigh
	e.Search, e.Linkers = e.searchText, e.backlinks
	// Splitting or mapping a large document is honest work.
	e.machine.MemoryBudget = 1_000_000 + uint(len(doc.Raw))
	return e
}

// run returns the error that a function raised, or expr's own without its drawing of the source.
func (e *env) run(program *vm.Program) (any, error) {
	e.kept = 0
	value, err := e.machine.Run(program, e)
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return value, err
	case located.Prev != nil:
		return nil, located.Prev
	}
	message := strings.ReplaceAll(located.Message, "interface {}", "any")
	if strings.Contains(message, "invalid") || strings.Contains(message, "conversion") {
		message += "; a value is not of the type that the rule expects: correct it, or convert it with string() or int()"
	}
	return nil, errors.New(message)
}

func (e *env) truth(value any, err error) (bool, error) {
	holds, ok := value.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("the expression gives %s, not true or false", show(value))
	}
	return holds, err
}

// An absence is a key, element, section or file that a rule needs and cannot find.
type absence struct {
	what string // What is the expression as the rule wrote it.
	name any    // Name is the title given to section(), or the path given to doc().
}

func (a *absence) Error() string { return a.what + " is not set" }

// get is base[key], or nil when there is none.
func (e *env) get(args ...any) any {
	value := lookup(args[0], args[1])
	e.sawAbsence = e.sawAbsence || value == nil
	return value
}

func lookup(base, key any) any {
	if runtime.IsNil(base) {
		return nil
	}
	name, byName := key.(string)
	switch v := reflect.ValueOf(base); v.Kind() {
	case reflect.Map:
		if !runtime.In(key, base) {
			return nil
		}
	case reflect.Slice:
		if byName {
			return nil
		}
		if i := runtime.ToInt(key); i >= v.Len() || i < -v.Len() {
			return nil
		}
	case reflect.Struct, reflect.Pointer:
	default:
		if name != "" { // This is the case of meta.author.name, where author is only text.
			return nil
		}
	}
	return runtime.Fetch(base, key)
}

// need passes on args[0], unless it is absent.
func need(args ...any) any {
	if runtime.IsNil(args[0]) {
		what, _ := args[1].(string)
		panic(&absence{what: what, name: args[len(args)-1]})
	}
	return args[0]
}

func truthy(args ...any) any {
	if runtime.IsNil(args[0]) {
		return false
	}
	return args[0]
}
