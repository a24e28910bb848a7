// Package textrule has the functions of an expression that search a document's text, such as avoid and prefer.
package textrule

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
)

// A Rule is one call of a function, with its patterns and options. It is safe for concurrent use.
type Rule struct {
	judge judge
	// except has the patterns of the text that is left alone, and is nil if there are none.
	except *pattern.Set
}

// A judge reports each fault in an area.
type judge func(ctx context.Context, a area, report func(fault)) error

// A fault is a range of a text, and what to say of it. Advise is called with the text as it is to be quoted.
type fault struct {
	prose.Range
	advise func(quoted string) (message, suggestion string)
	// expected is what should stand there, and mends says that it can be put there with no further thought.
	expected string
	mends    bool
	// written is expected with the escapes that the source had, if that differs. Unsafe says that it may change the meaning.
	written string
	unsafe  bool
}

// A Compiler compiles the rules whose patterns share one pass over a text.
type Compiler struct {
	Index   *pattern.Index
	Timeout time.Duration
}

type function struct {
	compile func(Compiler, any, options) (judge, error)
	options string
}

var functions = map[string]function{
	"avoid":       {Compiler.avoid, "except match_case whole_words defined_by"},
	"found":       {Compiler.avoid, "except match_case whole_words"},
	"prefer":      {Compiler.prefer, "except match_case whole_words exact unsafe"},
	"consistent":  {Compiler.consistent, "except match_case whole_words"},
	"capitalized": {Compiler.capitalized, "except after share"},
	"spelled":     {Compiler.spelled, "except"},
}

// IsFunction reports whether a name is that of one of the functions.
func IsFunction(name string) bool { return functions[name].compile != nil }

// Compile compiles a call of a function with its first argument and its table of options, which may be nil.
func (c Compiler) Compile(name string, first, table any) (*Rule, error) {
	f, r := functions[name], &Rule{}
	o, err := readOptions(table, strings.Fields(f.options))
	if err == nil {
		r.judge, err = f.compile(c, first, o)
	}
	if err == nil && len(o.except) > 0 && name != "capitalized" {
		r.except, err = c.set(o.except, options{matchCase: o.matchCase})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

// pastedSpace matches a no-break space between two words of a pattern, which its writer cannot see.
var pastedSpace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\pL\pL)\x{a0}(\pL)`) })

func (c Compiler) set(patterns []string, o options) (*pattern.Set, error) {
	patterns = slices.Clone(patterns)
	for i, source := range patterns {
		patterns[i] = pastedSpace().ReplaceAllString(norm.NFC.String(source), `$1[ \x{a0}]$2`)
	}
	return c.Index.Compile(patterns, pattern.Options{MatchCase: o.matchCase, InWords: o.inWords, Timeout: c.Timeout})
}

// Run returns the findings within a scope, in the order of the page. A nil scope is all the prose.
// It searches the text as it stands, in which a pattern can find an odd space, and then as a reader sees it.
func (r *Rule) Run(ctx context.Context, page *Page, scope any) ([]api.Finding, error) {
	findings, err := r.search(ctx, page, scope)
	seen := page.seen()
	if err != nil || seen == nil {
		return findings, err
	}
	more, err := r.search(ctx, seen, scope)
	findings = append(findings, slices.DeleteFunc(more, func(f api.Finding) bool {
		i := sort.Search(len(findings), func(i int) bool { return byStart(findings[i], api.Finding{Line: f.EndLine, Column: f.EndColumn}) > 0 })
		isRight := f.Replacement != nil && *f.Replacement == f.Actual // The rule asks for that very space.
		return isRight || slices.ContainsFunc(findings[max(0, i-2):i], func(other api.Finding) bool {
			return byStart(f, other) == 0 || byStart(f, api.Finding{Line: other.EndLine, Column: other.EndColumn}) < 0 && other.Column != f.EndColumn
		})
	})...)
	slices.SortStableFunc(findings, byStart)
	return findings, err
}

func byStart(a, b api.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

func (r *Rule) search(ctx context.Context, page *Page, scope any) ([]api.Finding, error) {
	areas, err := page.areas(scope)
	if err != nil {
		return nil, err
	}
	var findings []api.Finding
	for _, a := range areas {
		var faults []fault
		if err := r.judge(ctx, a, func(f fault) { faults = append(faults, f) }); err != nil {
			return nil, err
		}
		var excepted []pattern.Match
		if r.except != nil && len(faults) > 0 {
			excepted, err = r.except.Find(ctx, a.Text, a.ranges)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range faults {
			if !overlaps(excepted, f.Range) {
				findings = append(findings, f.finding(page, a.Text))
			}
		}
	}
	slices.SortStableFunc(findings, byStart)
	return findings, nil
}

func (f fault) finding(page *Page, text *prose.Text) api.Finding {
	finding, plain := page.finding(text, f.Range)
	finding.Expected = f.expected
	finding.Message, finding.Suggestion = f.advise(quote(finding.Actual))
	if f.mends && plain {
		page.replace(&finding, cmp.Or(f.written, f.expected))
		finding.InProse, finding.Unsafe = text == page.text, f.unsafe || isMention(text.String(), f.Range)
	}
	return finding
}

// isMention reports a range in quotation marks, which may be named and not used.
func isMention(all string, r prose.Range) bool {
	before, _ := utf8.DecodeLastRuneInString(all[:r.Start])
	after, _ := utf8.DecodeRuneInString(strings.TrimLeft(all[r.End:], ",."))
	return strings.ContainsRune(`"'“‘「`, before) && strings.ContainsRune(`"'”’」`, after)
}

func overlaps(matches []pattern.Match, r prose.Range) bool {
	i := sort.Search(len(matches), func(i int) bool { return matches[i].End > r.Start })
	return i < len(matches) && matches[i].Start < r.End
}

func quote(text string) string {
	const longest = 80
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return `"` + text + `"`
}

func (c Compiler) avoid(first any, o options) (judge, error) {
	patterns, err := textsOf(first)
	if err != nil {
		return nil, fmt.Errorf("its patterns %w", err)
	}
	set, err := c.set(patterns, o)
	if err != nil {
		return nil, err
	}
	if len(o.definedBy) > 0 {
		return c.unlessDefined(set, o)
	}
	advise := func(quoted string) (string, string) { return "avoid " + quoted, "Remove or reword " + quoted }
	return func(ctx context.Context, a area, report func(fault)) error {
		matches, err := set.Find(ctx, a.Text, a.ranges)
		for _, m := range matches {
			report(fault{Range: m.Range, advise: advise})
		}
		return err
	}, nil
}

// unlessDefined leaves out a match whose text is a group of a definition in its own block or an earlier one.
func (c Compiler) unlessDefined(set *pattern.Set, o options) (judge, error) {
	definitions, err := c.set(o.definedBy, options{matchCase: o.matchCase, inWords: true})
	if err != nil {
		return nil, err
	}
	advise := func(quoted string) (string, string) {
		return quoted + " has not been defined", "Define " + quoted + " where it is first used"
	}
	return func(ctx context.Context, a area, report func(fault)) error {
		matches, err := set.Find(ctx, a.Text, a.ranges)
		if len(matches) == 0 {
			return err
		}
		found, err := definitions.Find(ctx, a.Text, a.Blocks())
		text, definedAt := a.String(), map[string]int{}
		for _, m := range slices.Backward(found) {
			for _, group := range m.Groups {
				definedAt[text[group.Start:group.End]] = m.Start
			}
		}
		for _, m := range matches {
			if at, ok := definedAt[text[m.Start:m.End]]; !ok || at > m.Start && strings.Contains(text[m.Start:at], "\n") {
				report(fault{Range: m.Range, advise: advise})
			}
		}
		return err
	}, nil
}
