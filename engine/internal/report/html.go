package report

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed review.html
	reviewTemplate string
	//go:embed page.css
	pageStyle string
)

// What a page shows in full. It counts the rest, and the JSON report has it all.
const mostStages, mostFindings = 60, 1000

// Material is the text and history that an HTML page shows beside the report itself.
type Material struct {
	// Read returns a file's text as it is now, and ReadSource a source's as a model is given it.
	Read, ReadSource func(name string) (string, error)
	History          map[string]*journal.History
	// Encoding decodes the versions in History.
	Encoding rules.Encodings
}

// isPrivate reports whether Read withholds a file. The page then shows none of its earlier versions either.
func (m Material) isPrivate(name string) bool {
	_, err := m.Read(name)
	return errors.Is(err, rules.ErrPrivate)
}

// Detailed names the stages that an HTML page shows in full. Of a large batch it takes only some items, starting with
// the ones that did not pass.
func (r Report) Detailed() (names []string) {
	rank := func(s Stage) int {
		if s.Item == "" {
			return 0
		} else if s.Status != journal.Passed && s.Status != journal.Pending {
			return 1
		}
		return 2
	}
	stages := slices.Clone(r.Stages)
	slices.SortStableFunc(stages, func(a, b Stage) int { return rank(a) - rank(b) })
	for i, s := range stages {
		if i < mostStages || s.Item == "" {
			names = append(names, s.Name)
		}
	}
	return names
}

type pageView struct {
	Report
	Language            Language
	Style               template.CSS
	Steps               []string
	Shown               []stageView
	Reviews             []reviewView
	MoreReviews         int
	Files               []*group[findingView]
	Unknown             []check
	Tallies             []*group[check]
	Findings, Baselined int
	MoreStages, Unshown int
}

type findingView struct {
	problem
	// The source line, cut at the finding.
	Before, Marked, After string
}

// HTML writes one page, which loads nothing and runs no script. A script would weaken the guarantee that a document's
// text is never run as code.
func (r Report) HTML(out io.Writer, language Language, m Material) error {
	v := pageView{Report: r, Language: language}
	if !r.isCheck() {
		v.Steps, v.Shown = r.Next(language, Printable), r.stageViews(m)
		v.MoreStages = len(r.Stages) - len(v.Shown)
	}
	v.addResults(m)
	v.addReviews(m)
	page, err := template.New("").Funcs(template.FuncMap{
		"say": language.say, "reason": language.reason, "text": Printable, "lines": printableLines,
		"word":     func(word any) string { return language.reason(fmt.Sprint(word)) },
		"span":     func(seconds float64) string { return roughly(time.Duration(seconds * float64(time.Second))) },
		"statuses": func() []rules.Status { return []rules.Status{rules.Pass, rules.Fail, rules.Incomplete, rules.Skipped} },
		"pieces":   func(step string) []string { return strings.Split(step, "`") },
		"having":   having,
		"odd":      func(i int) bool { return i%2 == 1 },
	}).Parse(pageTemplate + reviewTemplate)
	if err != nil {
		return err
	}
	return page.Execute(out, v)
}

func roughly(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func having(status rules.Status, checks []check) (some []check) {
	for _, c := range checks {
		if c.Status == status {
			some = append(some, c)
		}
	}
	return some
}

func (v *pageView) addResults(m Material) {
	checks := v.current()
	unknown := having(rules.Incomplete, checks)
	v.Tallies, v.Unknown = groupBy(checks, func(c check) string { return c.Rule }), unknown[:min(len(unknown), mostFindings)]
	var shown []problem
	for i, c := range checks {
		if len(shown) < mostFindings {
			shown = append(shown, problemsOf(checks[i:i+1])...)
		}
		v.Findings += len(c.Findings)
		v.Baselined += c.Baselined
	}
	v.Unshown = max(v.Findings-mostFindings, 0)
	for _, file := range groupBy(shown[:v.Findings-v.Unshown], func(p problem) string { return p.Path }) {
		var lines []string // A file that has gone or changed since it was judged has none to show.
		if text, _ := m.Read(file.Key); !file.Items[0].stage.Outdated {
			lines = strings.Split(text, "\n")
		}
		slices.SortStableFunc(file.Items, func(a, b problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		view := &group[findingView]{Key: file.Key}
		for _, p := range file.Items {
			view.Items = append(view.Items, p.among(lines))
		}
		v.Files = append(v.Files, view)
	}
}

// among returns a finding with the part of its line around it.
func (p problem) among(lines []string) findingView {
	const before, after = 100, 200 // These count characters.
	f := findingView{problem: p}
	if f.Line <= len(lines) && !f.Unplaced {
		line := []rune(lines[f.Line-1])
		at := min(f.Column-1, len(line))
		rest, marked := line[at:min(at+after, len(line))], max(f.EndColumn-f.Column, 0)
		if f.EndLine > f.Line || marked > len(rest) {
			marked = len(rest)
		}
		f.Before, f.Marked, f.After = string(line[max(at-before, 0):at]), string(rest[:marked]), string(rest[marked:])
		if at > before {
			f.Before = "…" + f.Before
		}
		if at+after < len(line) {
			f.After += "…"
		}
	}
	return f
}
