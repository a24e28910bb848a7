package main

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// A figure is a number at text[from:to], with its currency or unit.
type figure struct {
	from, to int
	// value is the same however the number is written: 1,500, 1.5k and 一千五百.
	value string
	// unit is one of unitNames' first words; "" if it stands bare, as in a table; else counted.
	unit    string
	spelled bool // in words
}

// counted is the unit of a figure that is followed by a word we do not know.
const counted = "things"

// Each line is one unit's names, in lower case.
const unitNames = `$ dollar dollars usd 美元
¥ ￥ yuan yen rmb cny jpy 元
€ euro euros eur 欧元
£ pound pounds gbp 英镑
% ％ percent
ms millisecond milliseconds 毫秒
second seconds sec secs 秒
minute minutes min mins 分钟
hour hours hr hrs 小时 个小时
day days 天
week weeks 周
month months 个月
kb kib kilobyte kilobytes
mb mib megabyte megabytes
gb gib gigabyte gigabytes
tb tib terabyte terabytes
times × 倍`

var units = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(unitNames) {
		names := strings.Fields(line)
		for _, name := range names {
			all[name] = names[0]
		}
	}
	return all
})

var (
	numberWords = sync.OnceValue(func() []string {
		return strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen " +
			"twenty thirty forty fifty sixty seventy eighty ninety")
	})
	scales = sync.OnceValue(func() map[string]float64 {
		return map[string]float64{"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8}
	})
)

// figures yields the numbers in a text that is in lower case. Digits inside a name, as in x86, are none.
func figures(text string) iter.Seq[figure] {
	return func(yield func(figure) bool) {
		previous := ' '
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			isVersion := previous == 'v' && isDigit(r) && !inWord(lastRune(text[:at-1]))
			if !inWord(previous) || isVersion || api.Unspaced(r) {
				if f, ok := figureAt(text, at); ok {
					if !yield(f) {
						return
					}
					r, size = lastRune(text[:f.to]), f.to-at
				}
			}
			previous, at = r, at+size
		}
	}
}

func figureAt(text string, at int) (figure, bool) {
	f := figure{from: at}
	var number float64
	digits, length := digitsAt(text[at:])
	if length == 0 {
		if number, length = spelledAt(text[at:]); length == 0 {
			return f, false
		}
		f.spelled = true
	}
	f.to = at + length
	if strings.Count(digits, ".") > 1 || len(digits) > 15 { // a version, an address or an identifier
		f.value, f.unit = digits, counted
		return f, true
	}
	if !f.spelled {
		number, _ = strconv.ParseFloat(digits, 64)
	}
	for scale, n := wordAt(text[f.to:], scales()); n > 0; scale, n = wordAt(text[f.to:], scales()) {
		number, f.to = math.Round(number*scale*1e3)/1e3, f.to+n
	}
	f.value = strconv.FormatFloat(number, 'f', -1, 64)
	f.settleUnit(text)
	return f, true
}

func (f *figure) settleUnit(text string) {
	before := strings.TrimSuffix(text[:f.from], " ")
	unit, length := wordAt(text[f.to:], units())
	switch sign, after := lastRune(before), strings.TrimPrefix(text[f.to:], " "); {
	case strings.ContainsRune("$¥￥€£", sign):
		f.unit, f.from = units()[string(sign)], len(before)-utf8.RuneLen(sign)
	case strings.HasSuffix(before, "百分之"):
		f.unit, f.from = "%", len(before)-len("百分之")
	case length > 0:
		f.unit, f.to = unit, f.to+length
	case inWord(firstRune(after)), api.Unspaced(firstRune(after)), isDateMark(lastRune(text[:f.from])) && isDigit(lastRune(text[:f.from-1])),
		isDateMark(firstRune(text[f.to:])) && isDigit(firstRune(text[f.to+1:])) && len(f.value) == 4:
		f.unit = counted
	}
}

func isDateMark(r rune) bool { return r == '-' || r == '/' }
func isDigit(r rune) bool    { return '0' <= r && r <= '9' || '０' <= r && r <= '９' }

// wordAt looks up the word or sign that comes next, after any space or hyphen, and returns the length up to its end.
func wordAt[V any](text string, table map[string]V) (value V, length int) {
	const longest = len("milliseconds")
	start := 0
	if strings.HasPrefix(text, " ") || strings.HasPrefix(text, "-") || strings.HasPrefix(text, "\n") {
		start = 1
	}
	for end := min(len(text), start+longest); end > start; end-- {
		if v, ok := table[text[start:end]]; ok && (!inWord(lastRune(text[:end])) || !inWord(firstRune(text[end:]))) {
			return v, end
		}
	}
	return value, 0
}

// digitsAt reads digits, with their points and less their thousands commas.
func digitsAt(text string) (digits string, length int) {
	var out []byte
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		rest := text[length+size:]
		switch {
		case isDigit(r):
			out = append(out, '0'+byte(r&0xf))
		case r == '.' && length > 0 && isDigit(firstRune(rest)):
			out = append(out, '.')
		case r == ',' && length > 0 && len(rest)-len(strings.TrimLeft(rest, "0123456789")) == 3:
		default:
			return string(out), length
		}
		length += size
	}
	return string(out), length
}

func spelledAt(text string) (number float64, length int) {
	if api.Unspaced(firstRune(text)) {
		return chineseNumberAt(text)
	}
	english := func(text string) (number, length int) {
		length = len(text) - len(strings.TrimLeftFunc(text, inWord))
		if number = slices.Index(numberWords(), text[:length]); number < 0 {
			return 0, 0
		} else if number > 20 {
			number = (number - 18) * 10
		}
		return number, length
	}
	tens, length := english(text)
	if rest, ok := strings.CutPrefix(text[length:], "-"); ok && tens >= 20 {
		if ones, n := english(rest); n > 0 {
			return float64(tens + ones), length + 1 + n
		}
	}
	return float64(tens), length
}

// chineseNumberAt reads a number below ten thousand; a scale may follow it.
func chineseNumberAt(text string) (number float64, length int) {
	total, digit := 0, 0
	for _, r := range text {
		if i := strings.IndexRune("零一二三四五六七八九两", r); i >= 0 && digit == 0 {
			digit = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 2}[i/3]
		} else if i := strings.IndexRune("十百千", r); i >= 0 && (length > 0 || r == '十') {
			total, digit = total+max(digit, 1)*[]int{10, 100, 1000}[i/3], 0
		} else {
			break
		}
		length += 3
	}
	return float64(total + digit), length
}
