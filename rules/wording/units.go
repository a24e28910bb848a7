package wording

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// Each line is one unit's names, in lower case.
const unitNames = `$ dollar dollars usd 美元
¥ ￥ yuan yen rmb cny jpy 元
€ euro euros eur 欧元
£ pound pounds gbp 英镑
% ％ percent percentage
ms millisecond milliseconds 毫秒
second seconds sec secs 秒
minute minutes min mins 分钟
hour hours h hr hrs 小时 个小时
day days 天
week weeks wk wks 周
month months 个月
year years yr yrs 年 岁
kb kib kilobyte kilobytes
mb mib megabyte megabytes
gb gib gigabyte gigabytes
tb tib terabyte terabytes
mg milligram milligrams 毫克
g gram grams 克
kg kilo kilos kilogram kilograms 公斤 千克
tonne tonnes ton tons 吨
oz ounce ounces 盎司
mm millimetre millimetres millimeter millimeters 毫米
cm centimetre centimetres centimeter centimeters 厘米
m metre metres meter meters 米
km kilometre kilometres kilometer kilometers 公里 千米
inch inches 英寸
ft foot feet 英尺
mile miles 英里
ml millilitre millilitres milliliter milliliters 毫升
l litre litres liter liters 升
w watt watts 瓦
kw kilowatt kilowatts 千瓦
volt volts 伏
hz hertz 赫兹
khz kilohertz
mhz megahertz
ghz gigahertz
° degree degrees ℃ °c °f 度 摄氏度
times × 倍`

// signs are the units that a writer does not leave to be understood.
const signs = "$¥€£%"

var units = sync.OnceValue(func() map[string]string {
	all := map[string]string{"per cent": "%"}
	for line := range strings.Lines(unitNames) {
		names := strings.Fields(line)
		for _, name := range names {
			all[name] = names[0]
		}
	}
	return all
})

var grammarWords = sync.OnceValue(func() []string {
	return strings.Fields("to and or but in on at for of with from by per is are was were must can will who that 到 至 和 或")
})

func (r reader) readUnit(f *Figure) {
	before, rest := strings.TrimSuffix(r.lower[:f.Start], " "), r.lower[f.End:]
	unit, length := wordAt(rest, units())
	after := strings.TrimPrefix(rest, " ")
	word := after[:len(after)-len(strings.TrimLeftFunc(after, InWord))]
	if api.Unspaced(FirstRune(after)) {
		word = string(FirstRune(after))
	}
	isYear := f.End-f.Start == len("2026") && len(f.digits) == len("2026")
	switch sign := LastRune(before); {
	case strings.ContainsRune("$¥￥€£", sign):
		f.Unit, f.Start = units()[string(sign)], len(before)-utf8.RuneLen(sign)
	case strings.HasSuffix(before, "百分之"):
		f.Unit, f.Start = "%", len(before)-len("百分之")
	case length > 0 && (word != "年" || !isYear && !strings.HasPrefix(after, "年级")):
		f.Unit, f.End = unit, f.End+length
	case isDateMark(LastRune(r.lower[:f.Start])) && isDigit(LastRune(r.lower[:f.Start-1])),
		isYear && isDateMark(FirstRune(rest)) && isDigit(FirstRune(rest[1:])):
		f.follows = noun
	case slices.Contains(grammarWords(), word):
		f.follows = grammar
	case word != "":
		f.follows = noun
	}
}

func isDateMark(r rune) bool { return r == '-' || r == '/' }

// wordAt looks up the word or sign that comes next, after any space or hyphen, and returns the length up to its end.
func wordAt[V any](text string, table map[string]V) (value V, length int) {
	const longest = len("milliseconds")
	start := 0
	if strings.HasPrefix(text, " ") || strings.HasPrefix(text, "-") || strings.HasPrefix(text, "\n") {
		start = 1
	}
	for end := min(len(text), start+longest); end > start; end-- {
		if v, ok := table[text[start:end]]; ok && (!InWord(LastRune(text[:end])) || !InWord(FirstRune(text[end:]))) {
			return v, end
		}
	}
	return value, 0
}

// sizes has, for each kind of unit, the size of each unit in terms of the smallest.
var sizes = sync.OnceValue(func() []map[string]float64 {
	return []map[string]float64{
		{"ms": 1, "second": 1e3, "minute": 6e4, "hour": 36e5, "day": 864e5, "week": 6048e5}, {"month": 1, "year": 12},
		{"mg": 1, "g": 1e3, "kg": 1e6, "tonne": 1e9}, {"mm": 1, "cm": 10, "m": 1e3, "km": 1e6}, {"ml": 1, "l": 1e3}, {"w": 1, "kw": 1e3},
	}
})

// Converts reports whether two figures are one amount in different units, as 30 seconds and 30000 ms are.
func (f Figure) Converts(other Figure) bool {
	a, _ := strconv.ParseFloat(f.Value, 64)
	b, _ := strconv.ParseFloat(other.Value, 64)
	return slices.ContainsFunc(sizes(), func(size map[string]float64) bool {
		return a*size[f.Unit] > 0 && math.Round(a*size[f.Unit]) == math.Round(b*size[other.Unit])
	})
}
