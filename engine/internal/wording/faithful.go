package wording

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// Invention returns the first figure or piece of code in a text that its source lacks, or "".
func Invention(text, source string) string {
	known := tokensOf(source)
	for _, t := range tokensOf(text) {
		if (t.kind == figure || t.kind == literal) && !has(known, t) && (t.kind == figure || !strings.Contains(source, strings.Trim(t.key, "`"))) {
			return t.text
		}
	}
	return ""
}

// Gain says what the start of a rewording has already added to its source, or returns "".
func Gain(text, source string) string { return gain(tokensOf(text), tokensOf(source)) }

func gain(own, theirs []token) string {
	novel := 0
	for _, t := range own {
		if has(theirs, t) || t.kind == weak {
			continue
		} else if t.kind != content {
			return fmt.Sprintf("it adds %q", t.text)
		}
		if novel++; novel > 1+len(theirs)/2 {
			return "too many of its words are not the source's"
		}
	}
	return ""
}

// Drift says how a rewording of one sentence may differ from it in meaning, or returns "".
// It goes by words alone, so it passes only small changes: a synonym in its word's place, or one clause moved.
func Drift(text, source string) string {
	own, theirs := tokensOf(text), tokensOf(source)
	if why := gain(own, theirs); why != "" {
		return why
	}
	for _, t := range theirs {
		if t.kind > weak && !has(own, t) {
			return fmt.Sprintf("it loses %q", t.text)
		}
	}
	for _, t := range own {
		if t.kind == content && has(theirs, t) && count(own, t) > count(theirs, t) {
			return fmt.Sprintf("it adds %q", t.text)
		}
	}
	if isOrderLost(text, source) {
		return "it turns an instruction into a statement"
	}
	if !slices.Equal(figuresOf(own), figuresOf(theirs)) {
		return "its figures are in another order"
	}
	if why := unpaired(runsOf(own, theirs), runsOf(theirs, own), strings.ContainsFunc(source, api.Unspaced)); why != "" {
		return why
	}
	return rearranged(own, theirs, slices.Contains(wordsOf(text), "by") != slices.Contains(wordsOf(source), "by"))
}

func count(tokens []token, t token) int {
	return len(slices.DeleteFunc(slices.Clone(tokens), func(other token) bool { return other.key != t.key }))
}

var (
	clauseOpener = pattern(`(?i)(?:^|[,;:.?] |\bthen )(?:(?:do not|don't|never|then|also|first|and) )*([a-z]+)`)
	past         = pattern(`\b([a-z]+ed)\b`)
)

// isOrderLost finds "drop the table" made "the table is dropped" or "dropped the table". In a list of changes, "add" and "fix" are no orders.
func isOrderLost(text, source string) bool {
	for _, done := range past().FindAllStringSubmatch(strings.ToLower(text), -1) {
		for _, order := range clauseOpener().FindAllStringSubmatch(strings.ToLower(source), -1) {
			if verb := order[1]; !slices.Contains(wordsOf(source), done[1]) && stem(verb) == stem(done[1]) && !slices.Contains([]string{"add", "fix", "remove", "change"}, verb) {
				return true
			}
		}
	}
	return false
}

// InOrder reports whether a text has its source's words in the source's order.
func InOrder(text, source string) bool {
	own, theirs := tokensOf(text), tokensOf(source)
	for _, t := range own {
		if at := slices.IndexFunc(theirs, func(other token) bool { return other.key == t.key }); t.kind == weak {
			continue
		} else if at >= 0 {
			theirs = theirs[at+1:]
		} else if has(tokensOf(source), t) {
			return false
		}
	}
	return true
}

func figuresOf(tokens []token) (keys []string) {
	for _, t := range tokens {
		if t.kind == figure {
			keys = append(keys, t.key)
		}
	}
	return keys
}

// A run is words in a row that the other sentence lacks, between two that it has.
type run struct {
	words         []string
	before, after string
	weak          int // further words, of little weight
}

func runsOf(tokens, other []token) (runs []run) {
	var current run
	for _, t := range append(slices.Clip(tokens), token{}) {
		if t.kind == weak {
			if !has(other, t) {
				current.weak++
			}
			continue
		} else if t.key != "" && !has(other, t) {
			current.words = append(current.words, t.text)
			continue
		}
		if current.after = t.key; current.words != nil || current.weak > 0 {
			runs = append(runs, current)
		}
		current = run{before: t.key}
	}
	return runs
}

// unpaired wants each new run to stand where one at least as long stood. Chinese counts in characters.
func unpaired(added, lost []run, unspaced bool) string {
	longest, slack, droppable := 3, 0, 1
	if unspaced {
		longest, slack, droppable = 6, 1, 2
	}
	for _, a := range added {
		if a.words == nil && !slices.ContainsFunc(lost, func(l run) bool { return l.before == a.before && l.before != "" && len(l.words) == 1 }) {
			continue
		}
		i := slices.IndexFunc(lost, func(l run) bool {
			return (l.before == a.before || l.after == a.after) && len(a.words) <= len(l.words)+l.weak+slack && len(l.words) <= min(longest+1, len(a.words)+droppable)
		})
		if i >= 0 && len(a.words) <= longest {
			lost = slices.Delete(lost, i, i+1)
		} else if len(a.words) > slack {
			return fmt.Sprintf("it adds %q", strings.Join(a.words, " "))
		}
	}
	for _, l := range lost {
		if droppable -= len(l.words); droppable < 0 || l.before == "" && l.words != nil && !unspaced { // the first is the subject
			return fmt.Sprintf("it loses %q", strings.Join(l.words, " "))
		}
	}
	return ""
}

// rearranged looks at the words that each sentence has once. A change of voice must move its subject.
func rearranged(own, theirs []token, voice bool) string {
	only := func(tokens []token, t token) int {
		at := slices.IndexFunc(tokens, func(other token) bool { return other.key == t.key })
		if at < 0 || has(tokens[at+1:], t) {
			return -1
		}
		return at
	}
	moves, previous, swapped := 0, -1, false
	for _, t := range own {
		at := only(theirs, t)
		if at < 0 || only(own, t) < 0 || t.kind == qualifier || t.kind == weak {
			continue
		} else if t.negated != theirs[at].negated {
			return fmt.Sprintf("it changes whether %q is denied", t.text)
		}
		if at < previous && swapped { // two steps back in a row reverse it
			moves += 2
		} else if at < previous-1 {
			moves++
		}
		previous, swapped = at, at < previous
	}
	if moves > 1 || voice && moves == 0 {
		return "it changes what does what"
	}
	return ""
}
