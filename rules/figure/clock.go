package figure

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A half is the half of the day that a time is in, or zero if its text does not say.
type half int

const (
	morning   half = -1
	afternoon half = 1
)

// clockTail matches what follows the hour. Its groups are the minutes after a colon, the a or p of am or pm, and a Chinese ending with its minutes.
var clockTail = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[:：]([0-5]\d)\b)?(?: ?([ap])(?:m\b|\.m\b\.?))?( ?点(?: ?([0-5]?\d\b|半)(?: ?分)?)?)?`)
})

// readClock reads a time of day whose hour has been read, so that 19:30, 7.30 pm and 7 点半 have one value.
func (r reader) readClock(f *Figure, number float64) bool {
	rest := r.lower[f.End:]
	if number >= 25 || !strings.ContainsRune(":：ap点", firstRune(strings.TrimPrefix(rest, " "))) {
		return false
	}
	tail := clockTail().FindStringSubmatch(rest)
	_, minutes, dotted := strings.Cut(f.digits, ".")
	if tail[0] == "" || dotted && (len(minutes) != 2 || tail[2] == "") || f.digits == "" && tail[2]+tail[4] == "" {
		return false
	}
	hour := int(number)
	switch {
	case tail[2] == "p", hour > 12:
		f.half = afternoon
	case tail[2] == "a":
		f.half = morning
	}
	f.Value, f.End, f.follows = strconv.Itoa((hour+11)%12+1), f.End+len(tail[0]), noun
	minutes = strings.TrimLeft(minutes+tail[1]+strings.Replace(tail[4], "半", "30", 1), "0")
	if minutes != "" {
		f.Value += ":" + minutes
	}
	return true
}
