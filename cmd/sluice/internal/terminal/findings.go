package terminal

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Printer writes results with the source lines that they point at.
type Printer struct {
	screen
	buffer *bufio.Writer
	read   func(path string) (string, error)

	path  string // Path is the file whose lines are held.
	lines []string
	line  []rune // Line is the last one that was shown.
	shown int
}

// NewPrinter takes a function that returns a file's text. Call Flush at the end.
func NewPrinter(out io.Writer, read func(path string) (string, error)) *Printer {
	p := &Printer{screen: newScreen(out), buffer: bufio.NewWriterSize(out, 32<<10), read: read}
	p.Writer = p.buffer
	return p
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.buffer.Flush() }

var severityStyles = map[rules.Severity]style{rules.Error: red, rules.Warning: yellow, rules.Info: cyan}

// Results writes every finding, every check that could not be made, and once that a judge gave only plain answers.
func (p *Printer) Results(results []rules.Result) {
	var last rules.Result
	said := map[string]bool{}
	for _, r := range results {
		if r.Status == rules.Incomplete && (r.Path != last.Path || r.Reason != last.Reason || !strings.HasPrefix(r.Reason, "cannot read the file")) {
			p.printf("%s%s %s %s\n\n", p.place(r.Path), p.paint(yellow, "incomplete:"), Lines(r.Reason), p.rule(r))
		}
		for _, f := range r.Findings {
			p.finding(r, f)
		}
		for _, e := range r.Evidence {
			if e.Kind == "plain answers" && !said[e.Message] {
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
	return p.paint(bold, Line(place)+":") + " "
}

func (p *Printer) rule(r rules.Result) string { return p.paint(faint, "["+Line(r.Rule)+"]") }

func (p *Printer) finding(r rules.Result, f api.Finding) {
	place := ""
	if f.Path != "" {
		place = fmt.Sprintf("%s:%d:%d", f.Path, f.Line, f.Column)
	}
	p.printf("%s%s %s %s\n", p.place(place), p.paint(severityStyles[r.Severity], string(r.Severity)+":"), Line(f.Message), p.rule(r))
	if text, indent, ok := p.excerpt(f); ok {
		number := fmt.Sprintf("%4d", f.Line)
		p.printf("%s %s\n", p.paint(faint, number+" |"), text)
		p.printf("%s %s%s\n", p.paint(faint, strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", indent), p.paint(severityStyles[r.Severity], "^"))
	}
	if f.Suggestion != "" {
		p.printf("     %s %s\n", p.paint(green, "="), Line(f.Suggestion))
	}
	p.printf("\n")
}

// excerpt returns the part of a finding's line around its column, and the cells before that column.
func (p *Printer) excerpt(f api.Finding) (text string, indent int, ok bool) {
	const before, after = 30, 45 // These count characters.
	if f.Path != p.path {
		source, _ := p.read(f.Path)
		p.path, p.lines, p.shown = f.Path, strings.Split(source, "\n"), 0
	}
	if f.Line < 1 || f.Line > len(p.lines) || strings.TrimSpace(p.lines[f.Line-1]) == "" {
		return "", 0, false
	}
	if f.Line != p.shown {
		p.line, p.shown = []rune(p.lines[f.Line-1]), f.Line
	}
	at := min(max(f.Column-1, 0), len(p.line))
	from, to := 0, len(p.line)
	if to > before+after {
		from = max(0, at-before)
		to = min(to, from+before+after)
	}
	left, right := Line(string(p.line[from:at])), Line(string(p.line[at:to]))
	if from > 0 {
		left = "..." + left
	}
	if to < len(p.line) {
		right += "..."
	}
	return left + right, uniseg.StringWidth(left), true
}

// Summary writes the verdict and what it rests on.
func (p *Printer) Summary(results []rules.Result) {
	files, names := map[string]bool{}, map[string]bool{}
	findings, statuses, unknown, waived := map[rules.Severity]int{}, map[rules.Status]int{}, map[string]int{}, 0
	for _, r := range results {
		files[r.Path], names[r.Rule] = true, true
		findings[r.Severity] += len(r.Findings)
		statuses[r.Status]++
		waived += r.Waived
		if r.Unknown > 0 {
			unknown[r.Path] = max(unknown[r.Path], r.Unknown)
		}
	}
	delete(files, "")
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
	add(waived, "finding", " switched off by comments")
	links := 0
	for _, n := range unknown {
		links += n
	}
	add(links, "link", " unknown until the site is built")
	verdict := rules.Verdict(results)
	p.printf("%s %s (%s, %s)\n", p.paint(statusStyles[verdict], string(verdict)+":"), strings.Join(parts, ", "), Count(len(files), "file"), Count(len(names), "rule"))
}

var statusStyles = map[rules.Status]style{rules.Pass: green, rules.Fail: red, rules.Incomplete: yellow, rules.Skipped: faint}
