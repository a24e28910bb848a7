package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Reader returns the text of a file that a finding points at. It is safe for concurrent use.
type Reader func(path string) (string, error)

var severityStyles = map[rules.Severity]style{rules.Error: red, rules.Warning: yellow, rules.Info: cyan}

// Results writes every finding, every check that could not be made, and once that a judge gave only plain answers.
func (p *Printer) Results(results []rules.Result, read Reader) {
	p, flush := p.buffered()
	defer flush()
	var last rules.Result
	said := map[string]bool{}
	excerpts := excerptsOf(results, read)
	for i, r := range results {
		isRepeat := r.Unreadable && r.Path == last.Path && r.Reason == last.Reason
		if r.Status == rules.Incomplete && !isRepeat {
			p.printf("%s%s %s %s\n\n", p.place(r.Path), p.paint(yellow, "incomplete:"), Lines(r.Reason), p.rule(r))
		}
		if r.Unread && r.Status == rules.Skipped && !said[r.Rule+r.Reason] {
			p.printf("%s%s %s %s\n\n", p.place(r.Path), p.paint(faint, "skipped:"), Line(r.Reason), p.rule(r))
			said[r.Rule+r.Reason] = true
		}
		for j, f := range r.Findings {
			p.finding(r, f, excerpts[i][j])
		}
		for _, e := range r.Evidence {
			if e.Kind == api.PlainAnswers && !said[e.Message] {
				p.printf("%s %s %s\n\n", p.paint(cyan, "note:"), Line(e.Message), p.rule(r))
				said[e.Message] = true
			}
		}
		last = r
	}
}

func (p *Printer) place(place string) string {
	if place == "" {
		return ""
	}
	return p.paint(bold, Path(place)+":") + " "
}

func (p *Printer) rule(r rules.Result) string { return p.paint(faint, "["+Line(r.Rule)+"]") }

func (p *Printer) finding(r rules.Result, f api.Finding, source excerpt) {
	place := ""
	if f.Path != "" {
		place = fmt.Sprintf("%s:%d:%d", f.Path, f.Line, f.Column)
	}
	p.printf("%s%s %s %s\n", p.place(place), p.paint(severityStyles[r.Severity], string(r.Severity)+":"), Line(f.Message), p.rule(r))
	if source.text != "" {
		number := fmt.Sprintf("%4d", f.Line)
		p.printf("%s %s\n", p.paint(faint, number+" |"), source.text)
		caret := strings.Repeat(" ", source.indent) + p.paint(severityStyles[r.Severity], "^")
		p.printf("%s %s\n", p.paint(faint, strings.Repeat(" ", len(number))+" |"), caret)
	}
	if f.Unsafe {
		f.Suggestion = cmp.Or(f.Suggestion, fmt.Sprintf("Replace it with %q", *cmp.Or(f.Replacement, new("")))) + " (unsafe)"
	}
	if f.Suggestion != "" {
		p.printf("     %s %s\n", p.paint(green, "="), Line(f.Suggestion))
	}
	if r.URL != "" {
		p.printf("     %s %s\n", p.paint(green, "="), p.paint(faint, Line(r.URL)))
	}
	p.printf("\n")
}

// Summary writes the verdict and what it rests on.
func (p *Printer) Summary(verdict rules.Status, results []rules.Result) {
	files, names := map[string]bool{}, map[string]bool{}
	findings, statuses := map[rules.Severity]int{}, map[rules.Status]int{}
	foreign, unknown := map[string]bool{}, map[string]int{}
	unsafe, waived, links := 0, 0, 0
	for _, r := range results {
		files[r.Path], names[r.Rule] = true, true
		if r.Language != "" {
			foreign[r.Path] = true
			continue
		}
		for _, f := range r.Findings {
			if f.Unsafe && facts.IsProse(r.Path) { // Fix edits no other file.
				unsafe++
			}
		}
		findings[r.Severity] += len(r.Findings)
		statuses[r.Status]++
		waived += r.Waived
		if more := r.Unknown - unknown[r.Path]; more > 0 { // Several rules may count the same links.
			unknown[r.Path], links = r.Unknown, links+more
		}
	}
	delete(files, "")
	delete(names, rules.WaiverRule)
	var parts []string
	add := func(n int, noun, suffix string) {
		if n > 0 {
			parts = append(parts, Count(n, noun)+suffix)
		}
	}
	add(findings[rules.Error], "error", "")
	add(findings[rules.Warning], "warning", "")
	add(findings[rules.Info], "note", "")
	if len(parts) == 0 {
		parts = append(parts, "no findings")
	}
	add(statuses[rules.Incomplete], "check", " incomplete")
	add(statuses[rules.Skipped], "check", " skipped")
	add(len(foreign), "page", " skipped by the rules of another language")
	add(unsafe, "replacement", " for `fix --unsafe`")
	add(waived, "finding", " switched off by comments")
	add(links, "link", " unknown until the site is built")
	p.printf("%s %s (%s, %s)\n",
		p.paint(statusStyles[verdict], string(verdict)+":"), strings.Join(parts, ", "), Count(len(files), "file"), Count(len(names), "rule"))
}

var statusStyles = map[rules.Status]style{rules.Pass: green, rules.Fail: red, rules.Incomplete: yellow, rules.Skipped: faint}
