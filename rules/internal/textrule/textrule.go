// Package textrule has the rule functions that search a document's text, such as avoid and prefer.
//
// To add one, write a method like [Rule.avoid], declare a [Function] for it below,
// and give it an entry in the table of exprrule/functions.go.
package textrule

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

// A Function is one way to search a text.
type Function struct {
	// prepare reads a call's first argument, and sets the rule's patterns and findFaults.
	prepare func(r *Rule, first any) error
	// options names the options that the function takes.
	options string
}

// The functions.
var (
	Avoid       = &Function{(*Rule).avoid, "except match_case whole_words defined_by"}
	Found       = &Function{(*Rule).avoid, "except match_case whole_words"}
	Prefer      = &Function{(*Rule).prefer, "except match_case whole_words exact unsafe"}
	Consistent  = &Function{(*Rule).consistent, "except match_case whole_words"}
	Capitalized = &Function{(*Rule).capitalized, "except after share"}
	Spelled     = &Function{(*Rule).spelled, "except"}
)

// A Rule is one call of a function, with its patterns and options. It is safe for concurrent use.
type Rule struct {
	options
	index   *pattern.Index
	timeout time.Duration

	// findFaults returns the faults in an area, given the matches of the patterns there.
	findFaults func(a area, matches []pattern.Match) []fault
	// The exceptions and the definitions come from the options except and defined_by. Any of the three may be nil.
	patterns, exceptions, definitions *pattern.Set
}

// A fault is a range of a text, and what to say of it.
type fault struct {
	prose.Range
	message, suggestion string
	// expected is what should stand there, and fixable says that it can be put there with no further thought.
	expected string
	fixable  bool
	// escaped is expected with the escapes that the source had, if that differs.
	escaped string
	// unsafe says that the replacement may change the meaning.
	unsafe bool
}

// Compile compiles a call with its first argument and its table of options, which may be nil.
// The rules of one index share one pass over a text. The timeout bounds a pattern that backtracks.
func (f *Function) Compile(first, table any, index *pattern.Index, timeout time.Duration) (*Rule, error) {
	r := &Rule{index: index, timeout: timeout}
	err := r.read(table, strings.Fields(f.options))
	if err == nil {
		err = f.prepare(r, first)
	}
	if err == nil {
		r.definitions, err = r.compile(r.definedBy, r.matchCase, false)
	}
	if err == nil {
		r.exceptions, err = r.compile(r.except, r.matchCase, true)
	}
	return r, err
}

var (
	// pastedSpace matches a no-break space between two words of a pattern, which its writer cannot see.
	pastedSpace = wording.Pattern(`(\pL\pL)\x{a0}(\pL)`)
	// price matches a dollar sign before a digit, which could never match as the end of a text.
	price = wording.Pattern(`(^|[^\\])\$(\d|\\d)`)
)

// compile returns nil if there are no patterns.
func (r *Rule) compile(patterns []string, matchCase, wholeWords bool) (*pattern.Set, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	patterns = slices.Clone(patterns)
	for i, source := range patterns {
		source = cmp.Or(strings.TrimSuffix(source, "\r"), source) // It may be a line of a word list with Windows line ends.
		source = price().ReplaceAllString(source, `$1\$$$2`)
		patterns[i] = pastedSpace().ReplaceAllString(norm.NFC.String(source), `$1[ \x{a0}]$2`)
	}
	return r.index.Compile(patterns, pattern.Options{MatchCase: matchCase, InWords: !wholeWords, Timeout: r.timeout})
}

// Run returns the findings within a scope, in the order of the page. A nil scope is all the prose.
// It searches the text as it stands, in which a pattern can find an odd space, and then as a reader sees it.
func (r *Rule) Run(ctx context.Context, page *Page, scope any) ([]api.Finding, error) {
	findings, err := r.search(ctx, page, scope)
	normalized := page.normalized()
	if err != nil || normalized == nil {
		return findings, err
	}
	more, err := r.search(ctx, normalized, scope)
	more = slices.DeleteFunc(more, func(f api.Finding) bool {
		isRight := f.Replacement != nil && *f.Replacement == f.Actual // The rule asks for that very space.
		return isRight || isReported(findings, f)
	})
	findings = append(findings, more...)
	slices.SortStableFunc(findings, byStart)
	return findings, err
}

func byStart(a, b api.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// isReported reports whether a finding overlaps one of some sorted findings.
func isReported(findings []api.Finding, f api.Finding) bool {
	endOf := func(f api.Finding) api.Finding { return api.Finding{Line: f.EndLine, Column: f.EndColumn} }
	i := sort.Search(len(findings), func(i int) bool { return byStart(findings[i], endOf(f)) > 0 })
	return slices.ContainsFunc(findings[max(0, i-2):i], func(other api.Finding) bool {
		return byStart(f, other) == 0 || byStart(f, endOf(other)) < 0 && other.Column != f.EndColumn
	})
}

func (r *Rule) search(ctx context.Context, page *Page, scope any) (findings []api.Finding, _ error) {
	areas, err := page.areas(scope)
	if err != nil {
		return nil, err
	}
	for _, a := range areas {
		faults, err := r.faultsIn(ctx, a)
		if err != nil {
			return nil, err
		}
		for _, f := range faults {
			findings = append(findings, f.finding(page, a))
		}
	}
	slices.SortStableFunc(findings, byStart)
	return findings, nil
}

func (r *Rule) faultsIn(ctx context.Context, a area) ([]fault, error) {
	matches, err := r.patterns.Find(ctx, a.Text, a.ranges)
	if len(matches) > 0 && r.definitions != nil {
		matches, err = r.undefined(ctx, a, matches)
	}
	faults := r.findFaults(a, matches)
	if err != nil || len(faults) == 0 {
		return nil, err
	}
	excepted, err := r.exceptions.Find(ctx, a.Text, a.ranges)
	return slices.DeleteFunc(faults, func(f fault) bool { return overlaps(excepted, f.Range) }), err
}

func overlaps(matches []pattern.Match, r prose.Range) bool {
	i := sort.Search(len(matches), func(i int) bool { return matches[i].End > r.Start })
	return i < len(matches) && matches[i].Start < r.End
}

func (f fault) finding(page *Page, a area) api.Finding {
	finding, plain := page.finding(a.Text, f.Range)
	finding.Message, finding.Suggestion, finding.Expected = f.message, f.suggestion, f.expected
	if f.fixable && plain {
		page.replace(&finding, cmp.Or(f.escaped, f.expected))
		finding.InProse, finding.Unsafe = a.isProse, f.unsafe || isMention(a.String(), f.Range)
	}
	return finding
}

// isMention reports whether a range is in quotation marks, where a word may be named and not used.
func isMention(all string, r prose.Range) bool {
	before, after := wording.LastRune(all[:r.Start]), wording.FirstRune(strings.TrimLeft(all[r.End:], ",."))
	return strings.ContainsRune(`"'“‘「`, before) && strings.ContainsRune(`"'”’」`, after)
}

// Quote puts a text in quotation marks for a message, shortened by [Shorten].
func Quote(text string) string { return `"` + Shorten(text) + `"` }

// Shorten returns the first 80 characters of a text, on one line.
func Shorten(text string) string {
	short := fmt.Sprintf("%.80s", text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.ReplaceAll(short, "\n", " ")
}
