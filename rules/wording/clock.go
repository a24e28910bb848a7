package wording

import (
	"strconv"
	"strings"
)

// A half is the half of the day that a time is in, or zero if its text does not say.
type half int

const (
	morning   half = -1
	afternoon half = 1
)

// clockTail matches what follows the hour. Its groups are the minutes after a colon or an h, the a or p of am or pm, a
// Chinese ending, and the minutes in that ending.
var clockTail = Pattern(`^(?:(?:[:：]| ?h ?)([0-5]\d))?(?: ?([ap])(?:m\b|\.m\b\.?))?( ?点(?: ?([0-5]?\d\b|半)(?: ?分)?)?)?`)

// partOfDay matches the Chinese words before an hour. Its first group is for the morning, and its second for later.
var partOfDay = Pattern(`(?:(上午|早上|凌晨)|(下午|晚上|傍晚)|中午) ?$`)

// readClock reads a time of day whose hour has been read, so that 19:30, 7.30 pm and 7 点半 have one value.
func (r reader) readClock(f *Figure, number float64) bool {
	rest := r.lower[f.End:]
	if number >= 25 || !strings.ContainsRune(":：hap点", FirstRune(strings.TrimPrefix(rest, " "))) {
		return false
	}
	tail := clockTail().FindStringSubmatch(rest)
	length, meridiem, chinese := len(tail[0]), tail[2], tail[3]
	_, minutes, dotted := strings.Cut(f.digits, ".")
	part := partOfDay().FindStringSubmatch(r.text[max(0, f.Start-len("上午 ")):f.Start])
	switch {
	case length == 0, meridiem+chinese == "" && InWord(FirstRune(rest[length:])),
		dotted && (len(minutes) != 2 || meridiem == ""),         // 7.30 needs its am or pm.
		f.digits == "" && meridiem+tail[4] == "" && part == nil: // 三点 may be three points.
		return false
	case meridiem == "p", number >= 13, part != nil && part[2] != "":
		f.half = afternoon
	case meridiem == "a", part != nil && part[1] != "":
		f.half = morning
	}
	f.Value, f.End, f.follows, f.isTime = strconv.Itoa((int(number)+11)%12+1), f.End+length, noun, true
	if minutes = strings.TrimLeft(minutes+tail[1]+strings.Replace(tail[4], "半", "30", 1), "0"); minutes != "" {
		f.Value += ":" + minutes
	}
	return true
}

// IsTime reports a time of day.
func (f Figure) IsTime() bool { return f.isTime }

// Minutes returns how long after twelve o'clock a time of day is.
func (f Figure) Minutes() int {
	hours, minutes, _ := strings.Cut(f.Value, ":")
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	return h%12*60 + m
}
