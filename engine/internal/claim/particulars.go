package claim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/figure"
	"sluice.example/sluice/rules/wording"
)

// An amount is a figure with the words that say what it measures.
type amount struct {
	figure.Figure
	text string
	// counts is the first term after it, and beside holds that and the term before it.
	counts string
	beside []string
}

var (
	// numbering matches the end of a label such as "step 3", whose number is the writer's own.
	numbering = wording.Pattern(`(?i)(?:\b(?:step|figure|table|section|chapter|part|example|option|phase|item|passage)s?|第|步骤|图) ?$`)
	clauseEnd = wording.Pattern(`[,;:.!?()，；：。！？（）、]`)
)

// read returns a text's terms without its figures, and its figures.
func read(text string) (words map[string]bool, amounts []amount) {
	const reach = 24 // This counts bytes.
	var rest strings.Builder
	at := 0
	for f := range figure.All(text) {
		before := text[max(0, f.Start-reach):f.Start]
		if f.Casual() && f.Value == "1" || f.Unit == "" && numbering().MatchString(before) {
			continue
		}
		clauses := clauseEnd().Split(before, -1)
		a := amount{Figure: f, text: text[f.Start:f.End], counts: firstTerm(wordsOf(clauseEnd().Split(text[f.End:min(f.End+reach, len(text))], 2)[0]))}
		previous := wordsOf(clauses[len(clauses)-1])
		slices.Reverse(previous)
		a.beside = slices.DeleteFunc([]string{a.counts, firstTerm(previous)}, func(term string) bool { return term == "" })
		amounts = append(amounts, a)
		rest.WriteString(text[min(at, f.Start):f.Start] + " " + unitWord(f) + " ")
		at = f.End
	}
	return wording.Terms(rest.String() + text[at:]), amounts
}

// unitWord is one term for a unit however it is written, so that "£40" and "40 pounds" have it in common.
func unitWord(f figure.Figure) string {
	if f.Unit == "" {
		return ""
	}
	return fmt.Sprintf("u%x", f.Unit)
}

func wordsOf(text string) (words []string) {
	for _, word := range api.Words(text) {
		words = append(words, word)
	}
	return words
}

func firstTerm(words []string) string {
	for _, word := range words {
		if first, _ := utf8.DecodeRuneInString(word); api.Unspaced(first) {
			return word
		} else if terms := slices.Collect(maps.Keys(wording.Terms(word))); len(terms) > 0 && len(word) > 2 && !unicode.IsDigit(first) {
			return terms[0]
		}
	}
	return ""
}

func (p *Passage) has(a amount) bool {
	return slices.ContainsFunc(p.amounts, func(own amount) bool { return own.Supports(a.Figure) })
}

// Figures lists those that the passage states, as it writes them.
func (p *Passage) Figures() (texts []string) {
	for _, a := range p.amounts {
		if !a.Casual() {
			texts = append(texts, a.text)
		}
	}
	return texts
}

func (a amount) isTime() bool {
	return a.Unit == "" && (strings.ContainsAny(a.text, ":：点") || strings.HasSuffix(strings.TrimSuffix(strings.ToLower(a.text), "."), "m"))
}

// OnlyTimes reports a passage whose figures are all times of day, as in a log.
func (p *Passage) OnlyTimes() bool {
	return len(p.amounts) > 0 && !slices.ContainsFunc(p.amounts, func(a amount) bool { return !a.isTime() })
}

// rivals reports whether two figures measure the same sort of thing.
func (a amount) rivals(b amount) bool {
	if a.Unit != "" || b.Unit != "" {
		return a.Unit == b.Unit
	}
	return a.isTime() && b.isTime() || !b.Casual() && slices.ContainsFunc(a.beside, func(term string) bool { return slices.Contains(b.beside, term) })
}

// A fault is a figure, piece of code or name that the sources do not bear out.
type fault struct {
	reason string
	// text is the particular as the statement has it.
	text string
	// absent says that no source has it at all, and rival is the passage that has another in its place.
	absent bool
	rival  *Passage
	isName bool
}

// figureFault looks for each figure in the passages that the statement best matches.
func (c *Checker) figureFault(amounts []amount, evidence []*Passage) (worst *fault) {
	for _, a := range amounts {
		if a.Casual() || c.given().has(a) || isRegrouped(a, evidence) {
			continue
		}
		holders := slices.DeleteFunc(slices.Clone(c.Sources.byValue[a.Value]), func(p *Passage) bool { return !p.has(a) })
		placed := slices.ContainsFunc(holders, func(p *Passage) bool { return p.Kind == facts.Heading || slices.Contains(evidence, p) })
		rival, theirs := rivalOf(a, amounts, evidence, holders, placed)
		switch {
		case len(holders) == 0 && !c.isMonth(a):
			return &fault{reason: fmt.Sprintf("the figure %q is not in the sources", a.text), text: a.text, absent: true, rival: rival}
		case rival != nil && worst == nil:
			worst = &fault{reason: fmt.Sprintf("it has %q where its source has %q", a.text, theirs), text: a.text, rival: rival}
		}
	}
	return worst
}

// isRegrouped reports a long number, such as a telephone's, that the evidence has in groups of digits.
func isRegrouped(a amount, evidence []*Passage) bool {
	const shortest = 7
	return len(a.Value) >= shortest && slices.ContainsFunc(evidence, func(p *Passage) bool {
		return !strings.Contains(p.Text, a.text) && strings.Contains(strings.NewReplacer(" ", "", "-", "").Replace(p.Text), a.text)
	})
}

// rivalOf finds a figure that the statement lacks, and that stands in its evidence where a stands in the statement.
// If the evidence has a too, that takes a rival which counts the same thing, when a does not.
func rivalOf(a amount, amounts []amount, evidence, holders []*Passage, placed bool) (*Passage, string) {
	countsAlike := func(b amount) bool { return a.Unit == "" && b.Unit == "" && a.counts != "" && b.counts == a.counts }
	if placed && slices.ContainsFunc(holders, func(p *Passage) bool {
		return slices.ContainsFunc(p.amounts, func(b amount) bool { return b.Supports(a.Figure) && slices.Contains(b.beside, a.counts) })
	}) {
		return nil, ""
	}
	// A passage that has all of several figures is their source, even if it leaves out what they count.
	hasAll := func(p *Passage) bool {
		return !slices.ContainsFunc(amounts, func(own amount) bool { return !p.has(own) })
	}
	if len(amounts) > 1 && slices.ContainsFunc(evidence[min(len(evidence), 1):], hasAll) {
		return nil, ""
	}
	for _, p := range evidence[:min(len(evidence), 2)] {
		for _, b := range p.amounts {
			stated := slices.ContainsFunc(amounts, func(own amount) bool { return b.Supports(own.Figure) })
			if !stated && (placed && countsAlike(b) || !placed && a.rivals(b)) {
				return p, b.text
			}
		}
	}
	return nil, ""
}

var months = strings.Fields("january february march april may june july august september october november december")

// isMonth reports the 3 of 2026-03-01 or of 3 月, when the sources name March.
func (c *Checker) isMonth(a amount) bool {
	return a.Unit == "" && (a.counts == "月" || strings.HasPrefix(a.text, "0")) && slices.ContainsFunc(months, func(month string) bool {
		return fmt.Sprint(1+slices.Index(months, month)) == a.Value && len(c.Sources.byWord[firstTerm([]string{month})]) > 0
	})
}

// codeFault passes code whose every word the sources have, since an example may join what they give apart.
func (c *Checker) codeFault(markdown string) *fault {
	for _, code := range wording.Code(markdown) {
		for word := range strings.FieldsSeq(code) {
			word = strings.Trim(word, `"'(),;`)
			if strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(c.Sources.text, word) && !strings.Contains(c.Given, word) {
				return &fault{reason: fmt.Sprintf("the code %q is not in the sources", word), text: word, absent: true}
			}
		}
	}
	return nil
}

// nameFault looks up each word that has a capital within a clause. A text in title case has no names to tell apart.
func (c *Checker) nameFault(text string) *fault {
	if _, rest, labelled := strings.Cut(text, ": "); labelled && api.CountWords(text[:len(text)-len(rest)]) <= 5 {
		text = rest
	}
	var names []string
	count := 0
	for at, word := range api.Words(text) {
		first, _ := utf8.DecodeRuneInString(word)
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:at], " "))
		count++
		if unicode.IsUpper(first) && at > 0 && !strings.ContainsRune(`.:!?"“(-–—`, before) {
			names = append(names, word)
		}
	}
	for _, name := range names {
		bare, _, _ := strings.Cut(strings.NewReplacer("’", "-", "'", "-").Replace(name), "-")
		term := firstTerm([]string{bare})
		known := term == "" || c.Sources.byWord[term] != nil || c.given().Words[term] || strings.Contains(c.Sources.text, bare[:min(len(bare), 4)]) || c.isDated(bare)
		if !known && bare != strings.ToUpper(bare) && 3*len(names) < 2*count {
			return &fault{reason: fmt.Sprintf("the name %q is not in the sources", name), text: name, isName: true}
		}
	}
	return nil
}

// isDated reports a month's name that the sources shorten, or have as a number.
func (c *Checker) isDated(name string) bool {
	month := 1 + slices.Index(months, strings.ToLower(name))
	return month > 0 && slices.ContainsFunc([]string{name[:3], fmt.Sprintf("-%02d-", month), fmt.Sprint(month, "月"), fmt.Sprint(month, " 月")}, func(form string) bool {
		return strings.Contains(c.Sources.text, form)
	})
}
