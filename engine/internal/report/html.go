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
	"sluice.example/sluice/rules/api"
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
	// Encoding is that of the versions in History.
	Encoding rules.Encodings
}

// isPrivate reports whether Read withholds a file. The page then shows none of its earlier versions either.
func (m Material) isPrivate(name string) bool {
	if m.Read == nil {
		return false
	}
	_, err := m.Read(name)
	return errors.Is(err, rules.ErrPrivate)
}

// Detailed names the stages that an HTML page shows in full. Of a large batch it takes only some items, starting with those that did not pass.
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
	IsCheck             bool
	Steps               []string
	Shown               []stageView
	Reviews             []reviewView
	MoreReviews         int
	Files               []*fileView
	Unknown             []check
	Tallies             []*tally
	Findings, Baselined int
	MoreStages, Unshown int
}

// A tally counts one rule's results.
type tally struct {
	Rule   string
	Counts map[rules.Status]int
}

type fileView struct {
	Path     string
	Findings []findingView
}

type findingView struct {
	api.Finding
	Rule, URL string
	Severity  rules.Severity
	// The source line, cut at the finding.
	Before, Marked, After string
}

// HTML writes one page, which loads nothing and runs no script.
func (r Report) HTML(out io.Writer, language Language, m Material) error {
	v := pageView{Report: r, Language: language, Style: template.CSS(pageStyle), IsCheck: r.isCheck()} //nolint:gosec // The style is ours.
	for c := range r.checks() {
		v.Baselined += c.Baselined
	}
	if !v.IsCheck {
		v.Steps, v.Shown = r.Next(language, printable), r.stageViews(m)
		v.MoreStages = len(r.Stages) - len(v.Shown)
	}
	v.addResults(m)
	var lighting template.CSS
	v.Reviews, v.MoreReviews, lighting = r.reviewViews(m)
	v.Style += lighting
	page, err := template.New("").Funcs(template.FuncMap{
		"say": language.say, "text": printable, "word": func(word any) string { return language.reason(fmt.Sprint(word)) },
		"reason": language.reason, "lines": printableLines,
		"span":     func(seconds float64) string { return roughly(time.Duration(seconds * float64(time.Second))) },
		"statuses": func() []rules.Status { return []rules.Status{rules.Pass, rules.Fail, rules.Incomplete, rules.Skipped} },
		"pieces":   func(step string) []string { return strings.Split(step, "`") }, "odd": func(i int) bool { return i%2 == 1 },
	}).Parse(pageTemplate + reviewTemplate)
	if err != nil {
		return err
	}
	return page.Execute(out, v)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = printable(lines[i])
	}
	return strings.Join(lines, "\n")
}

func roughly(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func (v *pageView) addResults(m Material) {
	tallies, files, lines := map[string]*tally{}, map[string]*fileView{}, map[string][]string{}
	for c := range v.current() {
		if c.Status == rules.Incomplete && len(v.Unknown) < mostFindings {
			v.Unknown = append(v.Unknown, c)
		}
		if tallies[c.Rule] == nil {
			tallies[c.Rule] = &tally{c.Rule, map[rules.Status]int{}}
			v.Tallies = append(v.Tallies, tallies[c.Rule])
		}
		tallies[c.Rule].Counts[c.Status]++
		for _, f := range c.Findings {
			v.Findings++
			if v.Findings > mostFindings {
				v.Unshown++
				continue
			} else if files[f.Path] == nil {
				files[f.Path] = &fileView{Path: f.Path}
				v.Files, lines[f.Path] = append(v.Files, files[f.Path]), strings.Split(judgedText(m, *c.stage, f.Path), "\n")
			}
			files[f.Path].Findings = append(files[f.Path].Findings, inSource(findingView{Finding: f, Rule: c.Rule, URL: c.URL, Severity: c.Severity}, lines[f.Path]))
		}
	}
	for _, file := range v.Files {
		slices.SortStableFunc(file.Findings, func(a, b findingView) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	}
}

// judgedText is empty if the file is no longer as the stage's rules saw it, when its lines would mislead.
func judgedText(m Material, stage Stage, name string) string {
	if stage.Outdated {
		return ""
	}
	text, _ := m.Read(name) // A file that has gone has no lines to show.
	return text
}

func inSource(f findingView, lines []string) findingView {
	const before, after = 100, 200 // These count characters.
	if f.Line > len(lines) || f.Unplaced {
		return f
	}
	line := []rune(lines[f.Line-1])
	at := min(f.Column-1, len(line))
	rest := line[at:min(at+after, len(line))]
	f.Before = string(line[max(at-before, 0):at])
	if at > before {
		f.Before = "…" + f.Before
	}
	marked := max(f.EndColumn-f.Column, 0)
	if f.EndLine > f.Line {
		marked = after
	}
	marked = min(marked, len(rest))
	f.Marked, f.After = string(rest[:marked]), string(rest[marked:])
	if at+after < len(line) {
		f.After += "…"
	}
	return f
}
