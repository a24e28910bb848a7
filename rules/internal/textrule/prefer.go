package textrule

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

// A preference is what to write in place of one pattern.
type preference struct {
	choices []string
	// advice says that the choices were given as a list, so a person picks one.
	advice bool
	// ownCapital says that the pattern is written with an opening capital, which is then the term's and not the sentence's.
	ownCapital bool
}

var (
	groupReference = wording.Pattern(`\$(?:\$|\d|\{\d\})`)
	openingCapital = wording.Pattern(`^(?:\(\?-?i\)|\(\?:|\(|\\b)*\p{Lu}`)
)

func (r *Rule) prefer(first any) (err error) {
	table, ok := first.(map[string]any)
	if !ok {
		return errors.New(`it needs a table of patterns and their replacements, such as {"utilize": "use"}`)
	}
	patterns := slices.Sorted(maps.Keys(table))
	if r.patterns, err = r.compile(patterns, r.matchCase, r.wholeWords); err != nil {
		return err
	}
	preferences := make([]preference, len(patterns))
	for i, source := range patterns {
		if preferences[i], err = newPreference(source, table[source], r.patterns.Groups(i)); err != nil {
			return fmt.Errorf("the replacement for `%s` %w", source, err)
		}
	}
	r.findFaults = func(a area, matches []pattern.Match) (faults []fault) {
		for _, m := range matches {
			if f, wrong := preferences[m.Pattern].faultOf(a.Text, m, r.exact); wrong && (!a.isProse || !isInDottedName(a.String(), m.Range)) {
				f.unsafe = f.unsafe || r.unsafe
				faults = append(faults, f)
			}
		}
		return faults
	}
	return nil
}

// isInDottedName reports whether a dot joins a range to the rest of a name, such as github.com or docs.github.
// A capital after the dot is more likely a sentence that lacks its space.
func isInDottedName(all string, r prose.Range) bool {
	joins := func(before, after string) bool {
		return wording.InWord(wording.LastRune(before)) && strings.HasPrefix(after, ".") && unicode.IsLower(wording.FirstRune(after[1:]))
	}
	return joins(all[:r.End], all[r.End:]) || r.Start > 0 && joins(all[:r.Start-1], all[r.Start-1:])
}

func newPreference(source string, value any, groups int) (p preference, err error) {
	p.choices, err = textsOf(value)
	if err != nil || len(p.choices) == 0 {
		return p, errNoTexts
	}
	_, isOne := value.(string)
	p.advice, p.ownCapital = !isOne, openingCapital().MatchString(source)
	for _, reference := range groupReference().FindAllString(strings.Join(p.choices, " "), -1) {
		if n := groupNumber(reference); n > groups {
			return p, fmt.Errorf("uses %s, and the pattern has no such group; write $$ for a dollar sign", reference)
		}
	}
	return p, nil
}

// groupNumber reads $1 or ${1}. It returns -1 for $$.
func groupNumber(reference string) int {
	return strings.IndexByte("0123456789", strings.TrimLeft(reference[1:], "{")[0])
}

// expand fills in the group references of a replacement. Quote returns the text of a range.
func expand(replacement string, quote func(prose.Range) string, m pattern.Match) string {
	if !strings.Contains(replacement, "$") {
		return replacement
	}
	return groupReference().ReplaceAllStringFunc(replacement, func(reference string) string {
		switch n := groupNumber(reference); n {
		case -1:
			return "$"
		case 0:
			return quote(m.Range)
		default:
			return quote(m.Groups[n-1])
		}
	})
}

// faultOf returns the fault of a match, unless its text already is one of the choices.
func (p preference) faultOf(text *prose.Text, m pattern.Match, exact bool) (f fault, wrong bool) {
	all := text.String()
	actual := all[m.Start:m.End]
	var choices []string
	mayBeName := false
	for _, template := range p.choices {
		choice := expand(template, text.Quote, m)
		cased, isDoubtful := inCaseOf(all, m.Range, choice, p.ownCapital)
		isRecasing := strings.EqualFold(actual, choice)
		mayGainCapitals := !isRecasing || !exact && (!isDoubtful || cased == capitalize(choice))
		switch {
		case standsAround(all, m.Range, choice), mayGainCapitals && standsAround(all, m.Range, cased):
			return f, false
		case !isRecasing: // Where only the case is wrong, the choice keeps its own case.
			choice, mayBeName = cased, isDoubtful
		case startsUpper(actual) && !startsUpper(choice): // Before another capital it may open a name, as in "Internet Society".
			next := strings.TrimSpace(wordAfter(all, m.Range))
			mayBeName = len(next) > 1 && startsUpper(next)
		}
		choices = append(choices, choice)
	}
	quoted, better := Quote(text.Quote(m.Range)), `"`+strings.Join(choices, `" or "`)+`"`
	f = fault{
		Range: m.Range, expected: strings.Join(choices, " or "),
		message: "use " + better + " instead of " + quoted, suggestion: "Replace " + quoted + " with " + better,
	}
	switch {
	case p.advice:
	case choices[0] == "":
		f = removal(all, m.Range)
	default:
		f.fixable = suitsArticle(all[:m.Start], actual, choices[0])
		if escaped := expand(p.choices[0], text.Written, m); escaped != expand(p.choices[0], text.Quote, m) {
			f.escaped, _ = inCaseOf(all, m.Range, escaped, p.ownCapital)
		}
	}
	f.unsafe = mayBeName
	return f, true
}

var nextWord = wording.Pattern(`^ (\pL+)`)

// wordAfter returns the word that follows a range, with the space before it, or else "".
func wordAfter(all string, r prose.Range) string {
	return nextWord().FindString(all[r.End:min(len(all), r.End+64)])
}

// removal returns the fault of a text that should go. At the start of a sentence the next word takes over its capital.
func removal(all string, r prose.Range) fault {
	actual, next := all[r.Start:r.End], wordAfter(all, r)
	f := fault{Range: r, message: "leave out " + Quote(actual), suggestion: "Remove " + Quote(actual)}
	last := wording.LastRune(actual)
	switch isWord := unicode.IsUpper(last) || unicode.IsLower(last); {
	case isWord && next == "": // Removing it would leave a stray space or comma.
	case startsUpper(actual) && startsSentence(all[:r.Start]):
		f.End, f.expected, f.fixable = r.End+len(next), capitalize(strings.TrimSpace(next)), true
	default:
		f.fixable = suitsArticle(all[:r.Start], actual, strings.TrimSpace(next))
	}
	return f
}

// standsAround reports whether the text at a match already is a replacement, which may be longer than the match.
func standsAround(all string, r prose.Range, replacement string) bool {
	for start := max(0, r.End-len(replacement)); start <= r.Start; start++ {
		end := start + len(replacement)
		if strings.HasPrefix(all[start:], replacement) &&
			(end-start == r.End-r.Start || !pattern.InWord(all, start) && !pattern.InWord(all, end)) {
			return true
		}
	}
	return false
}

// suitsArticle reports false where "a" or "an" comes before a word, and may not suit the one that takes its place.
func suitsArticle(before, actual, replacement string) bool {
	words := strings.Fields(strings.ToLower(before[max(0, len(before)-len(" an ")):]))
	if len(words) == 0 || !strings.HasSuffix(before, " ") || replacement == "" || strings.EqualFold(actual[:1], replacement[:1]) {
		return true
	}
	first := strings.ToLower(replacement[:1])
	switch words[len(words)-1] {
	case "a":
		return !strings.ContainsAny(first, "aeiouh")
	case "an":
		return strings.ContainsAny(first, "aeio")
	}
	return true
}

// consistent holds a page to the spelling that it uses first, of each list of them.
func (r *Rule) consistent(first any) (err error) {
	lists, ok := first.([]any)
	if texts, _ := textsOf(first); len(texts) > 0 {
		lists, ok = []any{first}, true
	}
	var patterns []string
	var listOf []int
	for i, list := range lists {
		spellings, _ := textsOf(list)
		ok = ok && len(spellings) > 1
		patterns, listOf = append(patterns, spellings...), append(listOf, slices.Repeat([]int{i}, len(spellings))...)
	}
	if !ok {
		return errors.New(`it needs lists of spellings, such as [["advisor", "adviser"], ["centre", "center"]]`)
	}
	r.findFaults = func(a area, matches []pattern.Match) (faults []fault) {
		firsts := map[int]pattern.Match{}
		for _, m := range matches {
			if first, seen := firsts[listOf[m.Pattern]]; !seen {
				firsts[listOf[m.Pattern]] = m
			} else if first.Pattern != m.Pattern {
				faults = append(faults, inconsistency(a.Text, m.Range, patterns[first.Pattern], a.Quote(first.Range)))
			}
		}
		return faults
	}
	r.patterns, err = r.compile(patterns, r.matchCase, r.wholeWords)
	return err
}

// inconsistency can be fixed only if source, the pattern of the earlier spelling, is plain text.
func inconsistency(text *prose.Text, r prose.Range, source, earlier string) fault {
	f := fault{Range: r, expected: earlier, fixable: regexp.QuoteMeta(source) == source, suggestion: "Keep to one spelling"}
	if f.fixable && strings.EqualFold(text.Quote(r), source) {
		f.expected = source
	} else if f.fixable {
		f.expected, f.unsafe = inCaseOf(text.String(), r, source, false)
	}
	f.message = Quote(text.Quote(r)) + " is spelled " + Quote(f.expected) + " earlier on this page"
	return f
}
