package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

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

// plain keeps a document's, a model's or a guest's text from being read as markup, here or on a terminal.
func plain(text string) string {
	var out strings.Builder
	text = printable(strings.Join(strings.Fields(text), " "))
	for i, r := range text {
		switch {
		case r == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1]):
		case strings.ContainsRune("\\`*_[]<>|&~${", r), i == 0 && strings.ContainsRune("#+-=", r), r == ':' && strings.HasPrefix(text[i:], "://"):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		// A word joiner keeps a code host from making a mention, a link or a reference to an issue.
		if rest := text[i+utf8.RuneLen(r):]; rest != "" && (r == '@' && isAlphanumeric(rest[0]) || r == '#' && '0' <= rest[0] && rest[0] <= '9' || rest[0] == '.' && strings.EqualFold(text[max(0, i-2):i+1], "www")) {
			out.WriteString("&#8288;")
		}
	}
	return out.String()
}

// printable puts text on one line, and takes out what could steer a terminal or reorder the text around it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func plainList(items []string) string { return plain(strings.Join(items, ", ")) }

// Markdown writes the report for a person.
func (r Report) Markdown(language Language) string {
	p := newPage(language, "Report")
	if r.isCheck() {
		p.Reset() // It is not the saved report.
		p.WriteString("# " + p.say("Report") + "\n")
		p.block(p.say("The documents' verdict is **%s**.", p.say(string(r.Verdict))), p.say("Checks made: %d.", len(r.Stages[0].Results)))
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

// Next returns sentences that tell a person what is left to do. Each name that comes from the project is passed through quote.
func (r Report) Next(l Language, quote func(string) string) (steps []string) {
	stopped := false
	for _, stage := range r.Stages {
		if stage.Item != "" {
			continue
		}
		name, count := quote(stage.Name), len(steps)
		switch stage.Status {
		case journal.Waiting:
			if stage.files == nil {
				stage.files = []string{l.say("the outputs")}
			}
			steps = append(steps, l.say("Read %s, then run `sluice approve %s`, or `sluice reject %[2]s -m MESSAGE`.", quote(strings.Join(stage.files, ", ")), shellWord(stage.Name)))
		case journal.Failed:
			steps = append(steps, l.say("Stage %s did not pass. Mend its files or its task, then `sluice run` tries again.", name))
		case journal.Stale:
			steps = append(steps, l.say("Stage %s is stale: `sluice run` brings it up to date.", name))
		case journal.Incomplete:
			steps = append(steps, l.say("Stage %s did not finish. Remove the cause, then `sluice run` resumes it.", name))
		case journal.Pending:
			if !stopped {
				steps = append(steps, l.say("Stage %s has not run: `sluice run` starts it.", name))
			}
		}
		stopped = stopped || len(steps) > count
	}
	incomplete, problems, doubts := 0, 0, 0
	for _, stage := range r.Stages {
		if stage.Status == journal.Passed || stage.Status == journal.Waiting {
			for _, review := range stage.Reviews() {
				doubts += len(review.Doubts())
			}
		}
	}
	if doubts > 0 {
		steps = append(steps, l.say("Sentences to check: %d. `sluice report --format html > report.html` shows them beside their sources, and `sluice approve STAGE` accepts them.", doubts))
	}
	for c := range r.checks() {
		if c.Status == rules.Incomplete && c.stage.Status == journal.Passed {
			incomplete++
		} else if c.Blocks() && c.stage.Status == journal.Passed {
			problems += len(c.Findings)
		}
	}
	if problems > 0 {
		steps = append(steps, l.say("Problems for the author to mend: %d. Then `sluice run` checks again.", problems))
	}
	if incomplete > 0 {
		steps = append(steps, l.say("Checks not completed: %d. Remove the cause, then `sluice run` makes them again.", incomplete))
	}
	if steps == nil {
		return []string{l.say("Nothing is left to do.")}
	}
	return steps
}

// shellWord is safe in a shell, and between backquotes.
func shellWord(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}) {
		return name
	}
	return "'" + strings.Map(func(r rune) rune {
		if r == '`' || !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, strings.ReplaceAll(name, "'", `'\''`)) + "'"
}

type check struct {
	rules.Result
	stage *Stage
}

// checks yields each result once, though a parent's gate may repeat a child's.
func (r Report) checks() iter.Seq[check] {
	type key struct {
		rule, path, reason string
		status             rules.Status
		stale              bool
	}
	isSame := func(a, b api.Finding) bool { return a.Line == b.Line && a.Message == b.Message }
	return func(yield func(check) bool) {
		seen := map[key][][]api.Finding{}
		for i := range r.Stages {
			stage := &r.Stages[i]
			for _, result := range stage.Results {
				k := key{result.Rule, result.Path, result.Reason, result.Status, stage.Status == journal.Stale}
				if slices.ContainsFunc(seen[k], func(findings []api.Finding) bool { return slices.EqualFunc(findings, result.Findings, isSame) }) {
					continue
				} else if !r.isCheck() { // A check repeats none, and may have millions.
					seen[k] = append(seen[k], result.Findings)
				}
				if !yield(check{result, stage}) {
					return
				}
			}
		}
	}
}

func (r Report) writeProblems(p *page) {
	type problem struct {
		api.Finding
		heading, rule string
	}
	var problems []problem
	var conflicts []string
	for c := range r.checks() {
		for _, f := range c.Findings {
			heading := "What the author must change"
			if c.Severity != rules.Error {
				heading = "Worth a look"
			} else if f.Kind == "unverifiable" || f.Kind == "missing-material" {
				heading = "Missing material"
			}
			problems = append(problems, problem{f, heading, c.Rule})
		}
		for _, e := range c.Evidence {
			if e.Kind == "conflict" {
				conflicts = append(conflicts, plain(fmt.Sprintf("%s: %s (%s)", e.Path, e.Message, c.Rule)))
			}
		}
	}
	slices.SortStableFunc(problems, func(a, b problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for _, heading := range []string{"What the author must change", "Missing material", "Worth a look"} {
		var items []string
		for _, f := range problems {
			if f.heading != heading {
				continue
			}
			item := fmt.Sprintf("**%s:%d:%d** %s\n  - ", plain(f.Path), f.Line, f.Column, plain(f.Message)) + p.say("Basis: %s.", plain(f.rule))
			if f.Suggestion != "" {
				item += " " + p.say("Suggestion: %s", plain(f.Suggestion))
			}
			items = append(items, item)
		}
		p.list(heading, items)
	}
	p.list("Skills overruled", slices.Compact(conflicts))
}

func (r Report) writeChecks(p *page) {
	rows := map[rules.Status][][]string{}
	for c := range r.checks() {
		status, detail := c.Status, plain(c.Reason)
		switch {
		case c.stage.Status == journal.Stale:
			status, detail = rules.Incomplete, p.say("stale")+" ("+p.say(string(c.Status))+")"
		case status == rules.Fail:
			detail = strconv.Itoa(len(c.Findings))
		case status == rules.Pass:
			detail = evidenceOf(p, c.Result)
		}
		if r.isCheck() && status != rules.Incomplete && len(r.Stages[0].Results) > mostFindings/10 {
			continue // It is to be read in a comment or a job's summary.
		}
		rows[status] = append(rows[status], []string{plain(c.Rule), plain(c.Path), detail})
	}
	for _, planned := range r.plan.Stages {
		i := slices.IndexFunc(r.Stages, func(s Stage) bool { return s.Name == planned.Name })
		for _, name := range planned.Rules {
			if i >= 0 && r.Stages[i].Status != journal.Skipped && !slices.ContainsFunc(r.Stages[i].Results, func(r rules.Result) bool { return r.Rule == name }) {
				rows[rules.Incomplete] = append(rows[rules.Incomplete], []string{plain(name), "", p.say("stage %s did not get to it", plain(planned.Name))})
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
	parts := []string{p.say("no findings")}
	if evidence := slices.DeleteFunc(slices.Clone(result.Evidence), func(e api.Finding) bool { return e.Kind == "conflict" }); len(evidence) > 0 {
		parts[0] = plain(fmt.Sprintf("%.200s", evidence[0].Message))
		if len(evidence) > 1 {
			parts = append(parts, p.say("%d more", len(evidence)-1))
		}
	}
	if result.Unknown > 0 {
		parts = append(parts, p.say("%d unknown until the site is built", result.Unknown))
	}
	if result.Waived > 0 {
		parts = append(parts, p.say("%d switched off by comments", result.Waived))
	}
	if result.Baselined > 0 {
		parts = append(parts, p.say("%d hidden by the baseline", result.Baselined))
	}
	return strings.Join(parts, "; ")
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
		lines := []string{p.say("Run at %s. Model calls: %d, with %d prompt and %d output tokens.", r.Began.Format(time.RFC3339), r.Usage.ModelCalls, r.Usage.PromptTokens, r.Usage.OutputTokens)}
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
		row := []string{plain(in.Path), p.say(plain(string(in.Role))), plain(in.SHA256), in.Read.Format(time.RFC3339), p.say(map[bool]string{true: "yes", false: "no"}[in.Uncommitted])}
		rows = append(rows, row[:len(header)])
	}
	p.table(2, "Inputs", header, rows)
	if r.Revision != "" {
		p.block(p.say("Git revision: %s.", plain(r.Revision)))
	} else if len(rows) > 0 {
		p.block(p.say("The workspace has no git revision."))
	}
}
