package wording

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

var (
	numberWords = sync.OnceValue(func() []string {
		return strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
			sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`)
	})
	// moneyScales count only after a sum with its sign, since m is also a metre.
	moneyScales = sync.OnceValue(func() map[string]float64 { return map[string]float64{"m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9} })
	scales      = sync.OnceValue(func() map[string]float64 {
		return map[string]float64{
			"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8,
		}
	})
)

// scaleAt returns the scale that comes next, and the length up to its end. The 千 of 千克 belongs to a unit.
func scaleAt(text string) (scale float64, length int) {
	scale, length = wordAt(text, scales())
	if _, unit := wordAt(text, units()); unit > length {
		return 0, 0
	}
	return scale, length
}

var (
	// decimalComma matches an amount whose comma can only be its point: 1.234,56 or 12,50 €.
	decimalComma = Pattern(`^(?:(\d{1,3}(?:\.\d{3})+,\d\d?)\b|(\d+,\d\d) ?(?:€|eur))`)
	dottedDate   = Pattern(`^[0-3]?\d\.[01]?\d\.(?:19|20)\d\d\b`)
)

// digitsAt reads digits, with their points and less their thousands commas.
func digitsAt(text string) (digits string, length int) {
	if isDigit(FirstRune(text)) {
		if match := decimalComma().FindStringSubmatch(text); match != nil {
			return strings.NewReplacer(".", "", ",", ".").Replace(match[1] + match[2]), len(match[1] + match[2])
		}
	}
	var out []byte
	for length < len(text) {
		r, size := utf8.DecodeRuneInString(text[length:])
		rest := text[length+size:]
		switch {
		case isDigit(r):
			out = append(out, '0'+byte(r&0xf))
		case r == '.' && length > 0 && isDigit(FirstRune(rest)):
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
	if api.Unspaced(FirstRune(text)) {
		return chineseNumberAt(text)
	}
	return englishNumberAt(text)
}

// englishNumberAt reads a number such as "two thousand one hundred and twenty-five". It stops at a word that cannot go
// on from the last, as in "four five".
func englishNumberAt(text string) (number float64, length int) {
	var total, group float64
	room := 100.0 // The next small number must be below this.
	for at := 0; ; {
		word := text[at : len(text)-len(strings.TrimLeftFunc(text[at:], InWord))]
		small, scale := float64(slices.Index(numberWords(), word)), scales()[word]
		if small > 20 {
			small = (small - 18) * 10
		}
		switch {
		case small >= 0 && small < room:
			group, room = group+small, 0
			if small >= 20 {
				room = 10
			}
		case scale == 100 && group > 0 && group < 100:
			group, room = group*scale, 100
		case scale > 100 && group > 0:
			total, group, room = total+group*scale, 0, 100
		default:
			return total + group, length
		}
		length = at + len(word)
		switch rest := text[length:]; {
		case room == 100 && strings.HasPrefix(rest, " and "):
			at = length + len(" and ")
		case strings.HasPrefix(rest, " "), strings.HasPrefix(rest, "-"):
			at = length + 1
		default:
			return total + group, length
		}
	}
}

var spelledYear = Pattern(`^[一二][零〇一二三四五六七八九]{3}年`)

// chineseNumberAt reads a number below ten thousand; a scale may follow it. Only a year is written digit by digit.
func chineseNumberAt(text string) (number float64, length int) {
	total, digit, isYear := 0, 0, spelledYear().MatchString(text)
	for _, r := range text {
		if _, unit := wordAt(text[length:], units()); unit > 0 || strings.HasPrefix(text[length:], "零下") {
			break
		} else if i := strings.IndexRune("零一二三四五六七八九〇壹贰叁肆伍陆柒捌玖两", r); i >= 0 && (digit == 0 || isYear) {
			if isYear {
				total = 10 * (total + digit)
			}
			if digit = i / 3 % 10; r == '两' {
				digit = 2
			}
		} else if i := strings.IndexRune("十百千拾佰仟", r); i >= 0 && (length > 0 || r == '十') {
			total, digit = total+max(digit, 1)*[]int{10, 100, 1000}[i/3%3], 0
		} else {
			break
		}
		length += 3
	}
	return float64(total + digit), length
}

// restAfter reads the part of a Chinese number that follows a scale, as the 二千 of 一万二千. A digit alone is of the next place down.
func restAfter(scale float64, text string) (number float64, length int) {
	number, length = chineseNumberAt(text)
	if own, n := scaleAt(text[length:]); length > 0 && n > 0 && own < scale {
		rest, more := restAfter(own, text[length+n:])
		return number*own + rest, length + n + more
	} else if length == len("二") && number < 10 {
		return number * scale / 10, length
	}
	return number, length
}
