package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// marker opens each Markdown file that is ours to replace.
const marker = "<!-- Written by sluice from its journal. The next run replaces this file. -->\n"

// A page is Markdown being written. Only its own words are markup.
type page struct {
	strings.Builder
	Language
}

func newPage(language Language, title string) *page {
	p := &page{Language: language}
	p.WriteString(marker)
	p.heading(1, title)
	return p
}

func (p *page) heading(level int, title string) {
	p.block(strings.Repeat("#", level) + " " + p.say(title))
}

func (p *page) block(lines ...string) { p.WriteString("\n" + strings.Join(lines, "\n") + "\n") }

// list and table write nothing if they would be empty.
func (p *page) list(title string, items []string) {
	if len(items) > 0 {
		p.heading(2, title)
		p.block("- " + strings.Join(items, "\n- "))
	}
}

func (p *page) table(level int, title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	for i := range header {
		header[i] = p.say(header[i])
	}
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	p.heading(level, title)
	p.block(lines...)
}

// Markdown writes the report for a person.
func (r Report) Markdown(language Language) string {
	p := newPage(language, "Report")
	if r.isCheck() {
		p.Reset() // It is not the saved report.
		p.WriteString("# " + p.say("Report") + "\n")
		p.block(p.say("The documents' verdict is **%s**.", p.say(string(r.Verdict))),
			p.say("Checks made: %d.", len(r.Stages[0].Results)))
		r.writeProblems(p)
		r.writeChecks(p)
		return p.String()
	}
	p.block(p.say("The job is **%s**. The documents' verdict is **%s**.", p.say(string(r.Outcome)), p.say(string(r.Verdict))),
		p.say("A pass vouches for the rules below, and for nothing else."))
	p.list("To continue", r.Next(language, plain))
	r.writeProblems(p)
	r.writeReviews(p)
	r.writeChecks(p)
	r.writeStages(p)
	r.writeTrace(p)
	r.writeInputs(p)
	return p.String()
}

func (r Report) writeProblems(p *page) {
	type problem struct {
		api.Finding
		rule     string
		severity rules.Severity
	}
	var problems []problem
	var errs, missing, others, conflicts []string
	for c := range r.checks() {
		for _, f := range c.Findings {
			problems = append(problems, problem{f, c.Rule, c.Severity})
		}
		for _, e := range c.Evidence {
			if isConflict(e) {
				conflicts = append(conflicts, plain(fmt.Sprintf("%s: %s (%s)", e.Path, e.Message, c.Rule)))
			}
		}
	}
	slices.SortStableFunc(problems, func(a, b problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for _, f := range problems {
		item := fmt.Sprintf("**%s:%d:%d** %s\n  - ", plain(f.Path), f.Line, f.Column, plain(f.Message)) + p.say("Basis: %s.", plain(f.rule))
		if f.Suggestion != "" {
			item += " " + p.say("Suggestion: %s", plain(f.Suggestion))
		}
		switch {
		case f.severity != rules.Error:
			others = append(others, item)
		case f.Kind == "unverifiable", f.Kind == "missing-material":
			missing = append(missing, item)
		default:
			errs = append(errs, item)
		}
	}
	p.list("What the author must change", errs)
	p.list("Missing material", missing)
	p.list("Worth a look", others)
	p.list("Skills overruled", slices.Compact(conflicts))
}

// isConflict reports the evidence that the task has overruled a skill.
func isConflict(e api.Finding) bool { return e.Kind == "conflict" }

func (r Report) writeChecks(p *page) {
	rows := map[rules.Status][][]string{}
	isLong := r.isCheck() && len(r.Stages[0].Results) > mostFindings/10 // It is to be read in a comment or a job's summary.
	for c := range r.checks() {
		status, detail := c.Status, plain(c.Reason)
		switch {
		case isLong && status != rules.Incomplete:
			continue
		case c.stage.Status == journal.Stale:
			status, detail = rules.Incomplete, p.say("stale")+" ("+p.say(string(c.Status))+")"
		case status == rules.Fail:
			detail = strconv.Itoa(len(c.Findings))
		case status == rules.Pass:
			detail = evidenceOf(p, c.Result)
		}
		rows[status] = append(rows[status], []string{plain(c.Rule), plain(c.Path), detail})
	}
	for _, planned := range r.plan.Stages {
		i := slices.IndexFunc(r.Stages, func(s Stage) bool { return s.Name == planned.Name })
		for _, name := range planned.Rules {
			isIts := func(r rules.Result) bool { return r.Rule == name }
			if i >= 0 && r.Stages[i].Status != journal.Skipped && !slices.ContainsFunc(r.Stages[i].Results, isIts) {
				reason := p.say("stage %s did not get to it", plain(planned.Name))
				rows[rules.Incomplete] = append(rows[rules.Incomplete], []string{plain(name), "", reason})
			}
		}
	}
	if len(rows) > 0 {
		p.heading(2, "Checks")
	}
	p.table(3, "Found problems", []string{"Rule", "File", "Findings"}, rows[rules.Fail])
	p.table(3, "Not completed", []string{"Rule", "File", "Reason"}, rows[rules.Incomplete])
	p.table(3, "Skipped", []string{"Rule", "File", "Reason"}, rows[rules.Skipped])
	p.table(3, "Passed", []string{"Rule", "File", "Evidence"}, rows[rules.Pass])
}

// evidenceOf is short: the JSON report has all of it.
func evidenceOf(p *page, result rules.Result) string {
	text := p.say("no findings")
	add := func(count int, format string) {
		if count > 0 {
			text += "; " + p.say(format, count)
		}
	}
	if evidence := slices.DeleteFunc(slices.Clone(result.Evidence), isConflict); len(evidence) > 0 {
		text = plain(fmt.Sprintf("%.200s", evidence[0].Message))
		add(len(evidence)-1, "%d more")
	}
	add(result.Unknown, "%d unknown until the site is built")
	add(result.Waived, "%d switched off by comments")
	add(result.Baselined, "%d hidden by the baseline")
	return text
}

func (r Report) writeStages(p *page) {
	var stages, tests [][]string
	listed := map[string]bool{}
	for _, s := range r.Stages {
		note := plain(s.Reason)
		switch {
		case s.Status == journal.Stale:
			note = p.say("%s; its results describe the older version", note)
		case s.Approved:
			note = p.say("approved by a person")
		case s.Reused:
			note = p.say("reused from an earlier run")
		}
		stages = append(stages, []string{plain(s.Name), p.say(string(s.Status)), strconv.Itoa(s.Attempts), plainList(s.Outputs), note})
		for _, rule := range s.Rules {
			if s.Item != "" { // The JSON report has each item's.
				rule.SHA256, s.Name = "", s.Parent
				if listed[s.Name+"\x00"+rule.Name] {
					continue
				}
				listed[s.Name+"\x00"+rule.Name] = true
			}
			role, test := "gate", plain(rule.Test)
			if rule.Observe {
				role = "observe"
			}
			if rule.Test == rule.Name {
				test = ""
			}
			tests = append(tests, []string{plain(s.Name), plain(rule.Name), p.say(role), test, fmt.Sprintf("%.12s", plain(rule.SHA256))})
		}
	}
	p.table(2, "Stages", []string{"Stage", "Status", "Attempts", "Wrote", "Note"}, stages)
	if !r.Began.IsZero() {
		lines := []string{p.say("Run at %s. Model calls: %d, with %d prompt and %d output tokens.",
			r.Began.Format(time.RFC3339), r.Usage.ModelCalls, r.Usage.PromptTokens, r.Usage.OutputTokens)}
		if len(r.Models) > 0 {
			lines = append(lines, p.say("Models: %s.", plainList(r.Models)))
		}
		p.block(lines...)
	}
	p.table(2, "Rules", []string{"Stage", "Rule", "Role", "Test", "SHA-256"}, tests)
}

func (r Report) writeTrace(p *page) {
	var told, untold [][]string
	for _, s := range r.Stages {
		for _, o := range s.Trace {
			if source := plain(o.Place()); o.Line == 0 {
				if o.Withheld {
					o.Reason += " (" + p.say("on purpose") + ")"
				}
				untold = append(untold, []string{plain(s.Name), source, plain(o.Reason)})
			} else {
				told = append(told, []string{plain(fmt.Sprint(strings.Join(s.files, ", "), ":", o.Line)), source, plain(o.Reason)})
			}
		}
	}
	p.table(2, "Left out", []string{"Stage", "Source", "Reason"}, untold)
	p.table(2, "Where each paragraph came from", []string{"Paragraph", "Source", "Note"}, told)
}

func (r Report) writeInputs(p *page) {
	header := []string{"File", "Role", "SHA-256", "Read at"}
	if r.Revision != "" {
		header = append(header, "Uncommitted")
	}
	var rows [][]string
	for _, in := range r.Inputs {
		uncommitted := p.say(map[bool]string{true: "yes", false: "no"}[in.Uncommitted])
		row := []string{plain(in.Path), p.say(plain(string(in.Role))), plain(in.SHA256), in.Read.Format(time.RFC3339), uncommitted}
		rows = append(rows, row[:len(header)])
	}
	p.table(2, "Inputs", header, rows)
	if r.Revision != "" {
		p.block(p.say("Git revision: %s.", plain(r.Revision)))
	} else if len(rows) > 0 {
		p.block(p.say("The workspace has no git revision."))
	}
}

func (r Report) writeReviews(p *page) {
	var doubts, notes []string
	var repairs, withheld [][]string
	for _, s := range r.Stages {
		for _, w := range s.Withheld {
			row := []string{plain(s.Name), plain(w.Subject), plain(w.Place()), plain(w.Text)}
			if w.Subject == "" {
				row[2], row[3] = "", p.say("The model could not say what the task leaves out")
			} else if w.Text == "" {
				row[2], row[3] = "", p.say("Nothing was found on it")
			}
			withheld = append(withheld, row)
		}
		if s.Status == journal.Stale {
			continue
		}
		for _, review := range s.Reviews() {
			for _, d := range review.Doubts() {
				text := plain(fmt.Sprintf("%.300s", d.Text))
				item := fmt.Sprintf("**%s:%d** %s\n  - %s", plain(review.Path), d.Line, text, plain(p.reason(d.Reason)))
				if len(d.Sources) > 0 {
					item += strings.TrimSuffix("\n  - "+plain(d.Sources[0].Place())+": "+plain(d.Nearest), ": ")
				}
				doubts = append(doubts, item)
			}
			for _, clause := range review.Unmet {
				notes = append(notes, plain(review.Path)+": "+p.say("The task asks for this, and the document lacks it: %s", plain(clause)))
			}
			for _, note := range review.Notes {
				if s.Item == "" {
					notes = append(notes, plain(review.Path+": "+p.reason(note)))
				}
			}
			for _, c := range review.Repairs {
				repairs = append(repairs, []string{plain(review.Path), plain(p.reason(c.Kind)), plain(c.Rule), plain(c.Before), plain(c.After)})
			}
		}
	}
	p.list("Sentences to check", doubts)
	p.list("Notes", notes)
	p.table(2, "Repairs", []string{"File", "Repair", "Rule", "Before", "After"}, repairs)
	p.table(2, "Withheld from the writer", []string{"Stage", "Subject", "Source", "Text"}, withheld)
}
