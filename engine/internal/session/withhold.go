package session

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A withholding keeps some sentences of a stage's sources from every model, and from the rules that could quote them to one.
type withholding struct {
	patterns []*regexp.Regexp
	// matched has the sentences of the references that a pattern matches, and judged those that a model has picked.
	matched, judged []journal.Withheld
	// secrets are patterns for the figures, names and code that only withheld text has. Hidden matches any of them, or any withheld text.
	secrets []string
	hidden  *regexp.Regexp
}

func (w *withholding) all() []journal.Withheld { return slices.Concat(w.matched, w.judged) }

// redact returns a source less what is withheld, with its lines where they were. It also returns what the patterns matched.
// A text that is past the parser's limits is withheld whole.
func (w *withholding) redact(name, text string) (_ string, matched []journal.Withheld) {
	if len(w.patterns) == 0 && !slices.ContainsFunc(w.judged, func(j journal.Withheld) bool { return j.Source == name }) {
		return text, nil
	}
	text = facts.UnixLines(text)
	passages, err := facts.Passages(name, text)
	if err != nil {
		return "", nil
	}
	var out strings.Builder
	done, under := 0, w.underLabels(name, text, passages)
	for n, p := range passages {
		source := text[p.Start:p.End]
		kept := source
		note := func(re *regexp.Regexp, text string) {
			matched = append(matched, journal.Withheld{Source: name, Line: p.Line, Where: p.Where, Text: text, Subject: workflow.PatternOf(re), Pattern: true})
		}
		if label := under[n]; label.columns != nil {
			kept = withoutColumns(source, label.separator, label.columns, func(cell string) { note(label.pattern, cell) })
			p.Text = kept
		}
		if re := cmp.Or(under[n].whole(), w.matching(p.Text), w.matching(kept)); re != nil {
			note(re, kept)
			kept = ""
		}
		for _, j := range w.judged {
			if j.Source == name && j.Line == p.Line && j.Text != "" {
				kept = strings.Replace(kept, j.Text, "", 1)
				if j.Text == source {
					kept = ""
				}
			}
		}
		if kept != source {
			out.WriteString(text[done:max(done, p.Start)] + kept + strings.Repeat("\n", strings.Count(source, "\n")-strings.Count(kept, "\n")))
			done = p.End
		}
	}
	return out.String() + text[done:], matched
}

// redactLines takes the lines that a pattern matches out of a program's output.
func (w *withholding) redactLines(output string) string {
	output, _ = w.redact("", output)
	return output
}

// applyWithholding sets the brief's references to its sources less what is withheld, and notes the secrets that go with it.
func (b *Brief) applyWithholding(stage *workflow.Stage) {
	w := &b.withholding
	known := []string{b.Within, b.Task, b.Rejection}
	b.References, w.matched, w.hidden = slices.Clone(b.sources), nil, nil
	for i, file := range b.sources {
		text, matched := w.redact(file.Path, file.Text)
		b.References[i].Text, w.matched, known = text, append(w.matched, matched...), append(known, text)
	}
	for _, rule := range stage.Checks {
		known = append(known, rule.Expr, rule.Description)
	}
	var hidden []string
	w.secrets = []string{}
	rest := strings.Join(known, "\n")
	for _, withheld := range w.all() {
		if text := strings.TrimSpace(withheld.Text); text != "" {
			w.secrets = append(w.secrets, secretsOf(text, rest)...)
			if !strings.Contains(rest, text) {
				hidden = append(hidden, regexp.QuoteMeta(text))
			}
		}
	}
	if hidden = append(hidden, w.secrets...); len(hidden) > 0 {
		w.hidden = regexp.MustCompile(strings.ToValidUTF8(strings.Join(hidden, "|"), ""))
	}
}

var quoted = wording.Pattern("\"[^\"]*\"|`[^`]*`|'[^']*'")

var digits = wording.Pattern(`\d(?:[\d,.]*\d)?`)

// secretsOf returns a pattern for each figure, name and piece of code that a text has and the rest lacks.
func secretsOf(text, rest string) (patterns []string) {
	add := func(literals ...string) {
		for _, literal := range literals {
			pattern := strings.NewReplacer(",", ",?", " ", " ?").Replace(regexp.QuoteMeta(literal))
			if isWordByte(literal[0]) {
				pattern = `\b` + pattern
			}
			if isWordByte(literal[len(literal)-1]) {
				pattern += `\b`
			}
			if re, err := regexp.Compile("(?i)" + pattern); err == nil && len(literal) > 1 && !re.MatchString(rest) {
				patterns = append(patterns, pattern)
				return
			}
		}
	}
	for f := range wording.Figures(text) {
		if number := digits().FindString(text[f.Start:f.End]); number != "" {
			add(groupDigits(number), text[f.Start:f.End])
		}
	}
	for _, code := range wording.Code(text) {
		if code != "" {
			add(code)
		}
	}
	for at, word := range api.Words(text) {
		first, _ := utf8.DecodeRuneInString(word)
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[at+len(word):], " "))
		// The first word has a capital in any case, so it is a name only before another.
		if unicode.IsUpper(first) && (api.CountWords(text[:at]) > 0 || unicode.IsUpper(next)) && len(wording.Terms(word)) > 0 {
			add(strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"))
		}
	}
	return patterns
}

func isWordByte(c byte) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
}

// groupDigits puts commas into a whole number that has none, so that its pattern finds it either way.
func groupDigits(number string) string {
	if len(number) <= 3 || strings.ContainsAny(number, ",.") {
		return number
	}
	return fmt.Sprint(groupDigits(number[:len(number)-3]), ",", number[len(number)-3:])
}

// redactSource returns the text of a file that the model or a rule is to consult, less what is withheld. What the stage writes is no source.
func (s scope) redactSource(name, text string) string {
	if !s.MayWrite(name) || s.isReference(name) {
		text, _ = s.brief.withholding.redact(name, text)
	}
	return text
}

// redactContext leaves alone data that is no reference, such as a schema, which a missing line would break.
func (s scope) redactContext(name, text string) string {
	if !s.isReference(name) && !facts.IsMarkdown(name) && facts.Format(name) != "text" {
		return text
	}
	return s.redactSource(name, text)
}

func (s scope) isReference(name string) bool {
	return slices.ContainsFunc(s.brief.References, func(f workflow.File) bool { return f.Path == name })
}

// FindsWithheld reports whether a model is to say what the task leaves out. That takes references, and the rule that stands for it.
func (s *Stage) FindsWithheld() bool {
	return len(s.Brief.Notes()) > 0 && s.DraftRule(workflow.WithheldRule) != nil
}

// Withhold takes what a model has picked out of the brief, the tools' results and the rules' context, as the stage's own patterns are.
func (s *Stage) Withhold(judged []journal.Withheld) {
	s.Brief.withholding.judged = judged
	s.Brief.applyWithholding(s.Stage)
}

// Conceal returns a text with an ellipsis in place of anything that is withheld. A driver passes each prompt through it.
func (s *Stage) Conceal(text string) string {
	if hidden := s.Brief.withholding.hidden; hidden != nil {
		return hidden.ReplaceAllLiteralString(text, "…")
	}
	return text
}
