package wording

import (
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// A Figure is a number with its sign, currency or unit.
type Figure struct {
	// Start and End are byte offsets into the text.
	Start, End int
	// Value is the same however the number is written: 1,500, 1.5k and 一千五百.
	Value string
	// Unit is the first name of a known currency or unit, such as "$" or "kg", or else empty.
	Unit string

	digits  string // It is the number as written, and is empty for one in words.
	follows follower
	version bool // A name or "v" comes before it, so 1.20 is not 1.2.
	half    half
	isTime  bool
	// rangeUnit is the unit at the end of the range that it opens, as in "3 to 5 pounds".
	rangeUnit string
}

// A follower is what comes after a figure that has no known unit.
type follower int

const (
	nothing follower = iota // It stands bare, as in a table.
	grammar                 // A word such as "to" leaves its unit open.
	noun                    // It is the thing that the figure counts, or the rest of a date.
)

// Supports reports whether a source that has f bears out a statement that has claim.
// The units must fit too, so that a day of the month does not vouch for a price.
func (f Figure) Supports(claim Figure) bool {
	switch {
	case claim.isTime && f.Unit == "" && strings.Contains(claim.Value, ":") && strings.Replace(f.digits, ".", ":", 1) == claim.Value:
		return true // Notes write 7.30 for a time.
	case f.Value != claim.Value, f.half*claim.half < 0:
		return false
	case f.Unit == "" && claim.Unit == "":
		return !f.version && !claim.version || f.digits == claim.digits || !strings.Contains(f.digits+claim.digits, ".")
	case f.Unit == "":
		return f.follows == nothing || f.rangeUnit == claim.Unit || f.follows == grammar && !strings.Contains(signs, claim.Unit)
	}
	return claim.Unit == "" || claim.Unit == f.Unit
}

// Casual reports a number in words that need be no fact: the writer's own count in "two ways", or the idiom "one day".
func (f Figure) Casual() bool { return f.digits == "" && !f.isTime && (f.Unit == "" || f.Value == "1") }

// Figures yields the figures of a text in order. Digits inside a name, as in x86, are none.
func Figures(text string) iter.Seq[Figure] {
	return func(yield func(Figure) bool) {
		r := reader{text: text, lower: normalized(text), previousEnd: -1}
		previous := ' '
		for at := 0; at < len(text); {
			c, size := utf8.DecodeRuneInString(r.lower[at:])
			isVersion := previous == 'v' && isDigit(c) && !InWord(LastRune(text[:at-1]))
			isTimestamp := previous == 't' && isDigit(c) && isDigit(LastRune(text[:at-1])) // The time of 2026-03-04T02:12 follows its T.
			if !InWord(previous) || isVersion || isTimestamp || api.Unspaced(c) {
				if f, ok := r.figureAt(at); ok {
					f.rangeUnit = r.unitOfRange(f)
					if !yield(f) {
						return
					}
					c, size, r.previousEnd = LastRune(text[:f.End]), f.End-at, f.End
				}
			}
			previous, at = c, at+size
		}
	}
}

// A reader holds a text beside its normal form, which has the same offsets.
type reader struct {
	text, lower string
	previousEnd int
}

func (r reader) figureAt(at int) (Figure, bool) {
	f := Figure{Start: at}
	var number float64
	var length int
	f.digits, length = digitsAt(r.lower[at:])
	if length > 0 {
		number, _ = strconv.ParseFloat(f.digits, 64)
	} else {
		number, length = spelledAt(r.lower[at:])
	}
	if length == 0 {
		return f, false
	}
	f.End = at + length
	if strings.Count(f.digits, ".") > 1 || len(f.digits) > 15 { // This is a version, an address or an identifier.
		f.Value, f.follows = f.digits, noun
		return f, true
	}
	if r.readClock(&f, number) {
		return f, true
	}
	f.version = f.digits != "" && r.followsName(at)
	if scale, n := wordAt(r.lower[f.End:], moneyScales()); n > 0 && strings.ContainsRune("$¥￥€£", LastRune(r.text[:at])) {
		number, f.End, f.version = math.Round(number*scale), f.End+n, false
	}
	for scale, n := scaleAt(r.lower[f.End:]); n > 0; scale, n = scaleAt(r.lower[f.End:]) {
		number, f.End, f.version = math.Round(number*scale*1e3)/1e3, f.End+n, false
		if rest, length := restAfter(scale, r.lower[f.End:]); f.digits == "" {
			number, f.End = number+rest, f.End+length
		}
	}
	if f.digits == "" && strings.HasPrefix(r.text[f.End:], "成") { // 六成 is six tenths.
		number, f.Unit, f.End = 10*number, "%", f.End+len("成")
	} else {
		r.readUnit(&f)
	}
	if start := r.minusBefore(f.Start); start >= 0 && number != 0 {
		number, f.Start = -number, start
	}
	f.Value = strconv.FormatFloat(number, 'f', -1, 64)
	return f, true
}

// unitOfRange returns the unit of the figure that ends a range which f opens, or "".
func (r reader) unitOfRange(f Figure) string {
	rest := strings.TrimPrefix(r.lower[f.End:], " ")
	for _, link := range []string{"to ", "-", "–", "到", "至"} {
		if after, ok := strings.CutPrefix(rest, link); ok && f.Unit == "" {
			end, _ := r.figureAt(len(r.lower) - len(strings.TrimPrefix(after, " ")))
			return end.Unit
		}
	}
	return ""
}

// followsName reports whether "v", "version" or a word with a capital comes just before an offset.
func (r reader) followsName(at int) bool {
	before := strings.TrimSuffix(r.text[:at], " ")
	word := before[len(strings.TrimRightFunc(before, InWord)):]
	return word == "v" || word == "version" || unicode.IsUpper(FirstRune(word)) || strings.HasSuffix(before, "版本")
}

// minusBefore returns where a figure's minus sign starts, or -1. The dash of a range or a name is no such sign.
func (r reader) minusBefore(at int) int {
	for _, word := range []string{"minus ", "零下", "零下 "} {
		if strings.HasSuffix(r.lower[:at], word) {
			return at - len(word)
		}
	}
	sign := LastRune(r.text[:at])
	if sign != '-' && sign != '−' {
		return -1
	}
	start := at - utf8.RuneLen(sign)
	if r.previousEnd >= 0 && r.previousEnd <= start {
		gap := strings.TrimRight(r.text[r.previousEnd:start], " ")
		isUnit := utf8.RuneCountInString(gap) <= 2 && api.Unspaced(LastRune(gap)) && !strings.ContainsAny(gap, "到至和")
		if gap == "" || isUnit {
			return -1
		}
	}
	if c := LastRune(r.text[:start]); start == 0 || unicode.IsSpace(c) || api.Unspaced(c) || strings.ContainsRune("([|=:~（：，、", c) {
		return start
	}
	return -1
}

// normalized returns a text in lower case, with slashes in a date such as 24.12.2024, whose points are no version's.
func normalized(text string) string {
	out := []byte(text)
	for i, c := range out {
		if 'A' <= c && c <= 'Z' {
			out[i] = c + 'a' - 'A'
		} else if '0' <= c && c <= '9' && !InWord(LastRune(text[:i])) && LastRune(text[:i]) != '.' {
			copy(out[i:], strings.ReplaceAll(dottedDate().FindString(text[i:]), ".", "/"))
		}
	}
	return string(out)
}
