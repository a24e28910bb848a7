package grounding

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/rules/wording"
)

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	ordinals = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
		thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`)

	chineseWeekday = wording.Pattern(`^(?:周|星期|礼拜)[一二三四五六日天]`)
	isDaySuffix    = set("日 号")
	joinsDays      = set("to and or through until 至 到 和 日 号")
)

// isChineseDate reports a number in words that is a month, or a day after one.
func isChineseDate(plain string, f wording.Figure) bool {
	before, after := plain[:f.Start], plain[f.End:]
	return strings.HasPrefix(after, "月") || strings.HasSuffix(before, "月") && isDaySuffix(string(wording.FirstRune(after)))
}

// readDates finds the weekdays and months, and tells each day its month.
func (t *text) readDates() {
	var tokens []token
	for i := 0; i < len(t.tokens); i++ {
		tok := t.tokens[i]
		number, _ := strconv.Atoi(tok.figure.Value)
		isISO := t.is(i-1, figureToken) && len(t.word(i-1)) == len("2026") && t.isAfterDateMark(i) && t.isAfterDateMark(i+1)
		if name := chineseWeekday().FindString(t.plain[tok.start:]); name != "" {
			last, _ := utf8.DecodeLastRuneInString(name)
			day := min(6, strings.IndexRune("一二三四五六日天", last)/len("一"))
			tok.kind, tok.end, tok.key = weekdayToken, tok.start+len(name), weekdays[day]
			for i+1 < len(t.tokens) && t.tokens[i+1].start < tok.end {
				i++
			}
		} else if day := t.nameIn(weekdays, i); day >= 0 {
			tok.kind, tok.key = weekdayToken, weekdays[day]
		} else if month := t.nameIn(months, i); month >= 0 {
			tok.kind, tok.key, tok.month = monthToken, months[month], month+1
		} else if number >= 1 && number <= len(months) && tok.figure.Unit == "" && (isISO || t.word(i+1) == "月") {
			if tok.kind, tok.key, tok.month = monthToken, months[number-1], number; !isISO {
				i++
				tok.end = t.tokens[i].end
			}
		}
		tokens = append(tokens, tok)
	}
	t.tokens = tokens
	for i, tok := range t.tokens {
		if tok.kind == monthToken && (tok.figure.Value != "" || !t.markDays(i, -1)) {
			t.markDays(i, 1)
		}
	}
}

// isAfterDateMark reports a token that follows what parts the numbers of a date.
func (t *text) isAfterDateMark(i int) bool {
	return i > 0 && i < len(t.tokens) && set("- / .")(t.gap(i))
}

// nameIn returns the index of the month or weekday that a word names, or -1.
// A short form or a verb, such as "may", needs a capital, and at the start of the text a figure after it.
func (t *text) nameIn(names []string, i int) int {
	tok := t.tokens[i]
	word := strings.TrimSuffix(tok.word, "'s")
	isShort := len(word) == 3 || set("sept tues thur thurs")(word)
	n := slices.IndexFunc(names, func(name string) bool {
		return word == name || word == name+"s" && strings.HasSuffix(name, "day") || isShort && strings.HasPrefix(name, word)
	})
	isMarked := isCapital(t.of(tok)) && (i > 0 || t.is(1, figureToken))
	if tok.kind != wordToken || (isShort || word == "march") && !isMarked {
		return -1
	}
	return n
}

// markDays gives a month's number to the days on one side of it, and reports whether there were any.
func (t *text) markDays(month, step int) (found bool) {
	for i, isJoined := month+step, true; i >= 0 && i < len(t.tokens); i += step {
		tok, gap := &t.tokens[i], strings.TrimSpace(t.gap(max(i, i-step)))
		if step < 0 {
			t.readOrdinal(i)
		}
		switch {
		case gap != "" && !set("- – / 、")(gap) && (gap != "." || step < 0):
			return found
		case (isJoined || gap != "") && tok.mayBeDay() && (step < 0 || !t.precedesMonth(i)):
			tok.month, found, isJoined = t.tokens[month].month, true, false
		case found && joinsDays(tok.word), !found && set("of the")(tok.word):
			isJoined = !isDaySuffix(tok.word)
		default:
			return found
		}
	}
	return found
}

// readOrdinal makes a figure of the word in "the third of May".
func (t *text) readOrdinal(i int) {
	tok := &t.tokens[i]
	if n := slices.Index(ordinals, tok.word); n >= 0 && t.word(i+1) == "of" && t.gap(i) != "-" {
		for tok.figure = range wording.Figures(strconv.Itoa(n+1) + "th") {
			tok.kind, tok.key = figureToken, "#"+tok.figure.Value
		}
	}
}

func (t token) mayBeDay() bool {
	day, _ := strconv.Atoi(t.figure.Value)
	return t.isQuantity() && t.figure.Unit == "" && day >= 1 && day <= 31
}

// precedesMonth reports a token that the name of a month follows.
func (t *text) precedesMonth(i int) bool {
	return t.is(i+1, monthToken) && t.tokens[i+1].figure.Value == ""
}
