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
const marker = "<!-- Written by sluice from its journal. The next run replaces this file. -->"

// A page is Markdown being written. Only its own words are markup.
type page struct {
	Language
	blocks []string
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") + "\n" }

func (p *page) block(lines ...string) {
	p.blocks = append(p.blocks, strings.Join(nonEmpty(lines...), "\n"))
}

// list and table write nothing if they would be empty.
func (p *page) list(title string, items []string) {
	if len(items) > 0 {
		p.block("## " + p.say(title))
		p.block("- " + strings.Join(items, "\n- "))
	}
}

func (p *page) table(level, title string, header []string, rows [][]string) {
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
	p.block(level + " " + p.say(title))
	p.block(lines...)
}

// Markdown writes the report for a person.
func (r Report) Markdown(language Language) string {
	p, title := &page{Language: language}, "# "+language.say("Report")
	if r.isCheck() {
		p.block(title)
		p.block(p.say("The documents' verdict is **%s**.", p.say(string(r.Verdict))), p.say("Checks made: %d.", len(r.Stages[0].Results)))
		r.writeProblems(p)
		r.writeChecks(p)
		return p.String()
	}
	p.blocks = []string{marker, title}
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
	var errs, missing, others, conflicts []string
	checks := r.checks()
	for _, c := range checks {
		for _, e := range c.Evidence {
			if isConflict(e) {
				conflicts = append(conflicts, plain(fmt.Sprintf("%s: %s (%s)", e.Path, e.Message, c.Rule)))
			}
		}
	}
	problems := problemsOf(checks)
	slices.SortStableFunc(problems, func(a, b problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for _, f := range problems {
		item := fmt.Sprintf("**%s:%d:%d** %s\n  - ", plain(f.Path), f.Line, f.Column, plain(f.Message)) + p.say("Basis: %s.", plain(f.Rule))
		if f.Suggestion != "" {
			item += " " + p.say("Suggestion: %s", plain(f.Suggestion))
		}
		switch {
		case f.Severity != rules.Error:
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
	for _, c := range r.checks() {
		status, detail := c.Status, plain(c.Reason)
		switch {
		case isLong && status != rules.Incomplete:
			continue
		case c.stage.Status == journal.Stale:
			status, detail = rules.Incomplete, p.say("stale")+" ("+p.say(string(c.Status))+")"
		case status == rules.Fail:
			detail = strconv.Itoa(len(c.Findings))
		case status == rules.Pass:
			detail = evidenceOf(p, c)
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
		p.block("## " + p.say("Checks"))
	}
	p.table("###", "Found problems", []string{"Rule", "File", "Findings"}, rows[rules.Fail])
	p.table("###", "Not completed", []string{"Rule", "File", "Reason"}, rows[rules.Incomplete])
	p.table("###", "Skipped", []string{"Rule", "File", "Reason"}, rows[rules.Skipped])
	p.table("###", "Passed", []string{"Rule", "File", "Evidence"}, rows[rules.Pass])
}

// evidenceOf is short: the JSON report has all of it.
func evidenceOf(p *page, c check) string {
	first, evidence := p.say("no findings"), slices.DeleteFunc(slices.Clone(c.Evidence), isConflict)
	if len(evidence) > 0 {
		first = plain(fmt.Sprintf("%.200s", evidence[0].Message))
	}
	return strings.Join(nonEmpty(first,
		p.sayIf(len(evidence) > 1, "%d more", len(evidence)-1),
		p.sayIf(c.Unknown > 0, "%d unknown until the site is built", c.Unknown),
		p.sayIf(c.Waived > 0, "%d switched off by comments", c.Waived),
		p.sayIf(c.Baselined > 0, "%d hidden by the baseline", c.Baselined),
	), "; ")
}

func (r Report) writeStages(p *page) {
	var stages, tests [][]string
	listed := map[string]bool{}
	for _, s := range r.Stages {
		note := cmp.Or(
			p.sayIf(s.Status == journal.Stale, "%s; its results describe the older version", plain(s.Reason)),
			p.sayIf(s.Approved, "approved by a person"),
			p.sayIf(s.Reused, "reused from an earlier run"),
			plain(s.Reason))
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
	p.table("##", "Stages", []string{"Stage", "Status", "Attempts", "Wrote", "Note"}, stages)
	if !r.Began.IsZero() {
		p.block(p.say("Run at %s. Model calls: %d, with %d prompt and %d output tokens.",
			r.Began.Format(time.RFC3339), r.Usage.ModelCalls, r.Usage.PromptTokens, r.Usage.OutputTokens),
			p.sayIf(len(r.Models) > 0, "Models: %s.", plainList(r.Models)))
	}
	p.table("##", "Rules", []string{"Stage", "Rule", "Role", "Test", "SHA-256"}, tests)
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
	p.table("##", "Left out", []string{"Stage", "Source", "Reason"}, untold)
	p.table("##", "Where each paragraph came from", []string{"Paragraph", "Source", "Note"}, told)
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
	p.table("##", "Inputs", header, rows)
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
	p.table("##", "Repairs", []string{"File", "Repair", "Rule", "Before", "After"}, repairs)
	p.table("##", "Withheld from the writer", []string{"Stage", "Subject", "Source", "Text"}, withheld)
}
