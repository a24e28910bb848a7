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
	// packed parses each file of a pack that its context names, and packedNames has their order.
	packed      map[string]func() (*api.Document, error)
	packedNames []string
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
	if err != nil && c.looksLikeName(line) {
		return c.Rule(line)
	}
	if wrong, ok := errors.AsType[*SpecError](err); ok {
		wrong.Rule = "" // The cause quotes the expression already.
	}
	return rule, err
}

// looksLikeName reports whether a line is a word that is no fact, or starts as the names of some pack's rules do.
func (c *Compiler) looksLikeName(line string) bool {
	pack, _, _ := strings.Cut(line, "/")
	isOfPack := func(s Spec) bool { return strings.HasPrefix(s.Name, pack+"/") }
	return isSlashedName(line) && !IsScript(line) && slices.ContainsFunc(c.Named, isOfPack) ||
		ruleName().MatchString(line) && !slices.Contains(api.FactNames(), line)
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
		var known []string
		for _, s := range c.Named {
			known = append(known, s.Name)
		}
		return nil, fmt.Errorf("no rule is named %q; %s", name, wording.DidYouMean(name, append(known, builtInNames()...)))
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

// Compile compiles one rule. Its error is a [*SpecError].
func (c *Compiler) Compile(spec Spec) (*Rule, error) {
	if c.patterns == nil {
		c.patterns = new(exprrule.Patterns)
	}
	r := &Rule{Spec: spec, vars: c.Vars, patterns: c.patterns}
	// Each step returns the key that its error is about.
	steps := []func(*Rule) (string, error){inherit, settle, c.compileChecker, c.compileNeeds, takePacked, checkFiles, compileExpressions}
	for _, step := range steps {
		key, err := step(r)
		if located, ok := errors.AsType[*SpecError](err); ok {
			return nil, located
		} else if err != nil {
			return nil, &SpecError{Rule: spec.Name, Key: key, Err: err}
		}
	}
	return r, nil
}

// inherit tells what kind of test a rule's line is, and fills the rule in from the built-in one that it names.
func inherit(r *Rule) (key string, err error) {
	switch {
	case IsScript(r.Expr) && r.Script == "":
		r.Script, r.Expr = r.Expr, ""
	case isSlashedName(r.Expr) && r.Wasm == "":
		r.Wasm, r.Expr = r.Expr, ""
	case slices.Contains(builtInNames(), r.Expr) && r.Use == "":
		r.Use, r.Expr = r.Expr, ""
	case slices.Contains(builtInNames(), r.Name) && r.Test() == "":
		r.Use = r.Name
	}
	if r.Use == "" {
		return "", nil
	}
	base, ok := packSpec(r.Use)
	if !ok {
		return "use", fmt.Errorf("no built-in rule is named %q; %s", r.Use, wording.DidYouMean(r.Use, builtInNames()))
	}
	if len(r.kinds()) > 0 {
		return "use", errOneKind
	}
	args := map[string]any{}
	maps.Copy(args, base.Args)
	for name, value := range r.Args {
		if _, ok := base.Args[name]; !ok {
			return "use", fmt.Errorf("%s has no argument %q; %s", r.Use, name, wording.DidYouMean(name, slices.Collect(maps.Keys(base.Args))))
		}
		args[name] = value
	}
	if r.Expr, r.Ask, r.Args = base.Expr, base.Ask, args; r.Language == nil {
		r.Language = base.Language
	}
	r.Description = cmp.Or(r.Description, base.Description)
	r.Message, r.Suggestion = cmp.Or(r.Message, base.Message), cmp.Or(r.Suggestion, base.Suggestion)
	return "", nil
}

// settle fills in and checks a rule's plain keys. It comes after inherit, since a built-in rule may be a question.
func settle(r *Rule) (key string, err error) {
	if len(r.Command) > 0 {
		r.Timeout = cmp.Or(r.Timeout, DefaultCommandTimeout)
	} else if r.Ask == "" {
		r.Timeout = cmp.Or(r.Timeout, DefaultTimeout)
	}
	r.Severity = Severity(strings.ToLower(string(cmp.Or(r.Severity, Error))))
	severities := []string{string(Error), string(Warning), string(Info), string(Off)}
	address, err := url.Parse(r.URL)
	switch {
	case !slices.Contains(severities, string(r.Severity)):
		return "severity", fmt.Errorf("unknown severity %q; %s", r.Severity, wording.DidYouMean(string(r.Severity), severities))
	case r.Scope == ProjectScope && !r.IsSandboxed():
		return "scope", errors.New(`only a script or a wasm rule can have scope = "project"; ` +
			`an expression reads other files with doc(), glob() and backlinks`)
	case r.URL != "" && (err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http"):
		return "url", fmt.Errorf("%q is not a web address; write one that starts with https://", r.URL)
	}
	return "language", checkLanguages(r.Language)
}

var errOneKind = errors.New("a rule needs exactly one of the keys expr, script, wasm, command, ask and use")

func (c *Compiler) compileChecker(r *Rule) (key string, err error) {
	kinds := r.kinds()
	switch {
	case len(kinds) != 1:
		return "", errOneKind
	case r.IsOff(): // Its module need not be here, nor its program allowed.
		r.Command, r.Ask, r.Human = nil, "", false
	case r.Expr != "":
		x, err := exprrule.Compile(r.Expr, r.constants())
		if err != nil {
			if near, ok := wording.Nearest(r.Expr, builtInNames()); ok && ruleName().MatchString(r.Expr) {
				err = fmt.Errorf("no built-in rule is named %q; did you mean %q?", r.Expr, near)
			}
			return "expr", err
		}
		r.checker = x.Checker()
		if r.When == "" {
			r.Demands = x.Demands()
		}
	case c.Other == nil:
		err = fmt.Errorf("this program cannot run %s rules", kinds[0])
	default:
		r.checker, err = c.Other(r.Spec)
	}
	r.facts = slices.Clone(r.checker.Facts)
	return kinds[0], err
}

// Purpose returns the rule's own description, or else its checker's.
func (r *Rule) Purpose() string { return cmp.Or(r.Description, r.checker.Description) }

func (r *Rule) constants() exprrule.Constants {
	return exprrule.Constants{Vars: r.vars, Args: r.Args, Patterns: r.patterns, Timeout: r.Timeout}
}

func (c *Compiler) compileNeeds(r *Rule) (key string, err error) {
	for _, name := range r.Needs {
		needed, err := c.Rule(name)
		if err != nil {
			return "needs", err
		}
		if !needed.IsOff() {
			r.needs = append(r.needs, needed)
		}
	}
	return "", nil
}

func checkFiles(r *Rule) (key string, err error) {
	keys := []string{"files", "exclude", "context"}
	for i, globs := range [][]string{r.Files, r.Exclude, r.Context} {
		for _, glob := range globs {
			if !doublestar.ValidatePattern(glob) {
				return keys[i], fmt.Errorf("%q is not a valid glob; check its brackets and braces", glob)
			}
			if outside(cleanGlob(glob)) {
				return keys[i], fmt.Errorf("%q is outside the workspace; write a path relative to it", glob)
			}
		}
	}
	return "", nil
}

// compileExpressions compiles what a rule has beside its test. The findings of its ignore are the text to ignore.
func compileExpressions(r *Rule) (key string, err error) {
	if r.When != "" {
		x, err := exprrule.CompileCondition(r.When, r.constants())
		if err != nil {
			return "when", err
		}
		r.when = new(x.Checker())
		r.facts = append(r.facts, r.when.Facts...)
	}
	if len(r.Ignore) > 0 {
		constants := r.constants()
		constants.Args = map[string]any{"patterns": r.Ignore}
		x, err := exprrule.Compile("avoid(args.patterns, raw, {match_case: true, whole_words: false})", constants)
		if err != nil {
			return "ignore", err
		}
		r.ignore = new(x.Checker())
		r.facts = append(r.facts, r.ignore.Facts...)
	}
	if r.message, err = r.compileTemplate(r.Message); err != nil {
		return "message", err
	}
	r.suggestion, err = r.compileTemplate(r.Suggestion)
	return "suggestion", err
}

// compileTemplate returns nil for an empty text.
func (r *Rule) compileTemplate(text string) (*exprrule.Template, error) {
	if text == "" {
		return nil, nil
	}
	template, err := exprrule.CompileTemplate(text, r.constants())
	if err == nil {
		r.facts = append(r.facts, template.Facts()...)
	}
	return template, err
}
