package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/exprrule"
	"sluice.example/sluice/rules/wording"
)

// A Rule is a compiled [Spec]. It is safe for concurrent use.
type Rule struct {
	Spec
	// Demands are what the rule is known to require of every document that it reads.
	Demands Demands

	checker             api.Checker
	when, ignore        *api.Checker
	message, suggestion *exprrule.Template
	needs               []*Rule
	facts               []string
	vars                map[string]string
	patterns            *exprrule.Patterns
	// packed is nil unless its context has files of a pack.
	packed func() ([]*api.Document, error)
}

// A Compiler compiles rules. The zero value compiles expressions.
type Compiler struct {
	Vars map[string]string
	// Named are the rules that others may name, beside the [Pack].
	Named []Spec
	// Other makes the checker of a rule that is no expression. For a question to a model, [Options.Ask] stands in for its Check.
	Other func(Spec) (api.Checker, error)

	patterns *exprrule.Patterns
	compiled map[string]*Rule // A rule's entry is nil while its needs are being compiled.
}

var (
	ruleName = wording.Pattern(`^[\pL_][\pL\pN_-]*$`)
	// No expression of this form is true or false, so it names a pack's rule or a module's checker.
	slashedName = wording.Pattern(`^[\pL_][\pL\pN_-]*/[\pL_][\pL\pN_.-]*$`)
)

func isSlashedName(line string) bool {
	return strings.Contains(line, "/") && slashedName().MatchString(line)
}

// Line compiles a rule's name, a script's path or MODULE/CHECKER, or else an expression, which is its own name.
func (c *Compiler) Line(line string) (*Rule, error) {
	line = strings.TrimSpace(line)
	if _, ok := c.spec(line); ok {
		return c.Rule(line)
	}
	rule, err := c.Compile(Spec{Name: line, Expr: line})
	pack, _, _ := strings.Cut(line, "/")
	isOfPack := func(s Spec) bool { return strings.HasPrefix(s.Name, pack+"/") }
	if err != nil && isSlashedName(line) && !IsScript(line) && slices.ContainsFunc(c.Named, isOfPack) {
		return c.Rule(line)
	}
	if err != nil && ruleName().MatchString(line) && !slices.Contains(api.FactNames(), line) {
		return c.Rule(line)
	}
	if wrong, ok := errors.AsType[*SpecError](err); ok {
		wrong.Rule = "" // The cause quotes the expression already.
	}
	return rule, err
}

// Rule compiles the rule of a name, once.
func (c *Compiler) Rule(name string) (*Rule, error) {
	if rule, ok := c.compiled[name]; ok && rule == nil {
		return nil, fmt.Errorf("the needs of %q lead back to it; remove one of them", name)
	} else if ok {
		return rule, nil
	}
	spec, ok := c.spec(name)
	if !ok {
		return nil, fmt.Errorf("no rule is named %q; %s", name, wording.DidYouMean(name, append(namesOf(c.Named), builtInNames()...)))
	}
	if c.compiled == nil {
		c.compiled = map[string]*Rule{}
	}
	c.compiled[name] = nil
	rule, err := c.Compile(spec)
	c.compiled[name] = rule
	if err != nil {
		delete(c.compiled, name)
	}
	return rule, err
}

func (c *Compiler) spec(name string) (Spec, bool) {
	if i := slices.IndexFunc(c.Named, func(s Spec) bool { return s.Name == name }); i >= 0 {
		return c.Named[i], true
	}
	return packSpec(name)
}

func namesOf(specs []Spec) (names []string) {
	for _, spec := range specs {
		names = append(names, spec.Name)
	}
	return names
}

// Compile compiles one rule. Its error is a [*SpecError].
func (c *Compiler) Compile(spec Spec) (*Rule, error) {
	if c.patterns == nil {
		c.patterns = new(exprrule.Patterns)
	}
	r := &Rule{Spec: spec, vars: c.Vars, patterns: c.patterns}
	steps := []struct {
		key string
		do  func(*Rule) error
	}{
		{"use", inherit}, {"timeout", settleTimeout}, {"severity", settleSeverity}, {"scope", checkScope}, {"url", checkURL},
		{"", c.compileChecker}, {"needs", c.compileNeeds}, {"context", takePacked},
		{"files", func(r *Rule) error { return validGlobs(r.Files) }},
		{"exclude", func(r *Rule) error { return validGlobs(r.Exclude) }},
		{"context", func(r *Rule) error { return validGlobs(r.Context) }},
		{"when", compileWhen}, {"ignore", compileIgnore}, {"language", checkLanguages},
		{"message", func(r *Rule) error { return r.compileTemplate(r.Message, &r.message) }},
		{"suggestion", func(r *Rule) error { return r.compileTemplate(r.Suggestion, &r.suggestion) }},
	}
	for _, step := range steps {
		err := step.do(r)
		if located, ok := errors.AsType[*SpecError](err); ok {
			return nil, located
		} else if err != nil {
			return nil, &SpecError{Rule: spec.Name, Key: step.key, Err: err}
		}
	}
	return r, nil
}

// inherit fills a rule in from the built-in one that it names.
func inherit(r *Rule) error {
	if IsScript(r.Expr) && r.Script == "" {
		r.Script, r.Expr = r.Expr, ""
	} else if isSlashedName(r.Expr) && r.Wasm == "" {
		r.Wasm, r.Expr = r.Expr, ""
	}
	if _, ok := packSpec(r.Expr); ok && r.Use == "" {
		r.Use, r.Expr = r.Expr, ""
	} else if r.Test() == "" {
		if _, ok := packSpec(r.Name); ok {
			r.Use = r.Name
		}
	}
	if r.Use == "" {
		return nil
	}
	base, ok := packSpec(r.Use)
	if !ok {
		return fmt.Errorf("no built-in rule is named %q; %s", r.Use, wording.DidYouMean(r.Use, builtInNames()))
	}
	if len(r.kinds()) > 0 {
		return errOneKind
	}
	args := map[string]any{}
	maps.Copy(args, base.Args)
	for key, value := range r.Args {
		if _, ok := base.Args[key]; !ok {
			return fmt.Errorf("%s has no argument %q; %s", r.Use, key, wording.DidYouMean(key, slices.Collect(maps.Keys(base.Args))))
		}
		args[key] = value
	}
	if r.Expr, r.Ask, r.Args = base.Expr, base.Ask, args; r.Language == nil {
		r.Language = base.Language
	}
	r.Description = cmp.Or(r.Description, base.Description)
	r.Message, r.Suggestion = cmp.Or(r.Message, base.Message), cmp.Or(r.Suggestion, base.Suggestion)
	return nil
}

// settleTimeout comes after inherit, since a built-in rule may be a question.
func settleTimeout(r *Rule) error {
	if len(r.Command) > 0 {
		r.Timeout = cmp.Or(r.Timeout, DefaultCommandTimeout)
	} else if r.Ask == "" {
		r.Timeout = cmp.Or(r.Timeout, DefaultTimeout)
	}
	return nil
}

func settleSeverity(r *Rule) error {
	r.Severity = Severity(strings.ToLower(string(cmp.Or(r.Severity, Error))))
	if known := []string{string(Error), string(Warning), string(Info), string(Off)}; !slices.Contains(known, string(r.Severity)) {
		return fmt.Errorf("unknown severity %q; %s", r.Severity, wording.DidYouMean(string(r.Severity), known))
	}
	return nil
}

func checkScope(r *Rule) error {
	if r.Scope == ProjectScope && !r.IsSandboxed() {
		return errors.New(`only a script or a wasm rule can have scope = "project"; ` +
			`an expression reads other files with doc(), glob() and backlinks`)
	}
	return nil
}

func checkURL(r *Rule) error {
	address, err := url.Parse(r.URL)
	if r.URL != "" && (err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http") {
		return fmt.Errorf("%q is not a web address; write one that starts with https://", r.URL)
	}
	return nil
}

var errOneKind = errors.New("a rule needs exactly one of the keys expr, script, wasm, command, ask and use")

func (c *Compiler) compileChecker(r *Rule) error {
	switch kinds := r.kinds(); {
	case len(kinds) != 1:
		return errOneKind
	case r.IsOff(): // Its module need not be here, nor its program allowed.
		r.Command, r.Ask, r.Human = nil, "", false
	case r.Expr != "":
		x, err := exprrule.Compile(r.Expr, r.constants())
		if err != nil {
			if near, ok := wording.Nearest(r.Expr, builtInNames()); ok && ruleName().MatchString(r.Expr) {
				err = fmt.Errorf("no built-in rule is named %q; did you mean %q?", r.Expr, near)
			}
			return &SpecError{r.Name, "expr", err}
		}
		r.checker = x.Checker()
		if r.When == "" {
			r.Demands = x.Demands()
		}
	case c.Other == nil:
		return &SpecError{r.Name, kinds[0], fmt.Errorf("this program cannot run %s rules", kinds[0])}
	default:
		var err error
		r.checker, err = c.Other(r.Spec)
		if err != nil {
			return &SpecError{r.Name, kinds[0], err}
		}
	}
	r.facts = slices.Clone(r.checker.Facts)
	return nil
}

// Purpose returns the rule's own description, or else its checker's.
func (r *Rule) Purpose() string { return cmp.Or(r.Description, r.checker.Description) }

func (r *Rule) constants() exprrule.Constants {
	return exprrule.Constants{Vars: r.vars, Args: r.Args, Patterns: r.patterns, Timeout: r.Timeout}
}

func (c *Compiler) compileNeeds(r *Rule) error {
	for _, name := range r.Needs {
		needed, err := c.Rule(name)
		if err != nil {
			return err
		}
		if !needed.IsOff() {
			r.needs = append(r.needs, needed)
		}
	}
	return nil
}

func compileWhen(r *Rule) error {
	if r.When == "" {
		return nil
	}
	x, err := exprrule.CompileCondition(r.When, r.constants())
	if err == nil {
		r.when = new(x.Checker())
		r.facts = append(r.facts, r.when.Facts...)
	}
	return err
}

// compileIgnore makes a checker whose findings are the text to ignore.
func compileIgnore(r *Rule) error {
	if len(r.Ignore) == 0 {
		return nil
	}
	constants := r.constants()
	constants.Args = map[string]any{"patterns": r.Ignore}
	x, err := exprrule.Compile("avoid(args.patterns, raw, {match_case: true, whole_words: false})", constants)
	if err == nil {
		r.ignore = new(x.Checker())
		r.facts = append(r.facts, r.ignore.Facts...)
	}
	return err
}

func (r *Rule) compileTemplate(text string, into **exprrule.Template) (err error) {
	if text == "" {
		return nil
	}
	*into, err = exprrule.CompileTemplate(text, r.constants())
	if err == nil {
		r.facts = append(r.facts, (*into).Facts()...)
	}
	return err
}

func validGlobs(globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob; check its brackets and braces", glob)
		}
		if outside(cleanGlob(glob)) {
			return fmt.Errorf("%q is outside the workspace; write a path relative to it", glob)
		}
	}
	return nil
}
