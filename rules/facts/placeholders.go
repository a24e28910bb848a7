package facts

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

const (
	placeholderVerbs   = `(?:insert|enter|add|describe|write|replace|your)[ _-]+\w+|fill in|placeholder|todo|tbd|to be (?:done|added|written)`
	chinesePlaceholder = `请?(?:在此|此处|这里)?处?(?:填写|填入|插入|补充)|待|占位`
)

// Each pattern's first group, if it has one, is the placeholder. They are
// narrow on purpose: a "todo list", "请填写用户名" and "{{ name }}" are prose.
var placeholderPatterns = []struct {
	cues   []string // One of the cues must be in the text, which is far quicker to test than the pattern.
	regexp func() *regexp.Regexp
}{
	{[]string{"[", "<"}, wording.Pattern(`(?i)[\[<](?:(?:` + placeholderVerbs +
		`)\b[^\[\]<>]{0,120}|insert ?(?:\.{3}|…)|[a-z ]{1,40} (?:goes )?here)[\]>]`)},
	{[]string{"[", "<", "（", "(", "【", "{"}, wording.Pattern(`[\[<（(【{](?:(?:请?(?:在此|此处|这里)处?)(?:填写|填入|插入|补充|输入|添加)|` +
		`待(?:补充|填写|完善|定))[^\[\]<>（）()【】{}]{0,60}[\]>）)】}]`)},
	{[]string{"[", "<", "【", "{"}, wording.Pattern(`[\[<【{](?:` + chinesePlaceholder + `)[^\[\]<>【】{}]{0,60}[\]>】}]`)},
	{[]string{"["}, wording.Pattern(`\[(?:(?:[A-Z][a-z'’]+ ){0,3}(?:Name|Date|Address|Location|Signature)|\p{Han}{0,4}(?:姓名|名称|日期|地址))\]`)},
	{[]string{"TODO", "TBD", "FIXME", "TKTK"}, wording.Pattern(`\b(?:TODO|TBD|FIXME|TKTK)\b`)},
	{[]string{"odo", "bd", "ixme"}, wording.Pattern(`(?i)^(?:todo|tbd|fixme)(?:[:：]|\.?$)`)},
	{[]string{"psum", "PSUM"}, wording.Pattern(`(?i)\blorem\s+ipsum\b`)},
	{[]string{"{"}, wording.Pattern(`(?:^|[^{$\\])(\{[A-Z][A-Z0-9_]+\})`)},
	{[]string{"待"}, wording.Pattern(`(?:^|[^等有尚期对看接招])(待(?:补充|填写|完善|撰写))(?:$|[^的])`)},
	{[]string{"待定"}, wording.Pattern(`^待定[。.]?$`)},
	{[]string{"填写", "补充"}, wording.Pattern(`(?:^|[:：] ?)(请?(?:在此处?|此处|在这里)(?:填写|补充)[^，。]{0,30}|请?填写[^，。]{0,30}(?:\.{3}|…+))`)},
	{[]string{"To be", "to be"}, wording.Pattern(`(?i)^to be (?:done|added|written|determined|completed)\.*$`)},
}

// findPlaceholders returns the start and end of each placeholder, in order.
func findPlaceholders(text string) [][2]int {
	if strings.ContainsFunc(text, api.Invisible) {
		return findAmongInvisibles(text)
	}
	var found [][2]int
	text = strings.ReplaceAll(text, "\u00a0", "  ") // Two spaces take as many bytes, so offsets hold.
	for _, pattern := range placeholderPatterns {
		if !slices.ContainsFunc(pattern.cues, func(cue string) bool { return strings.Contains(text, cue) }) {
			continue
		}
		for _, match := range pattern.regexp().FindAllStringSubmatchIndex(text, -1) {
			found = append(found, [2]int(match[len(match)-2:]))
		}
	}
	slices.SortStableFunc(found, func(a, b [2]int) int { return a[0] - b[0] })
	end := 0
	return slices.DeleteFunc(found, func(f [2]int) bool {
		if f[0] < end {
			return true
		}
		end = f[1]
		return false
	})
}

// findAmongInvisibles is findPlaceholders for what a reader sees of a text.
func findAmongInvisibles(text string) [][2]int {
	var seen []byte
	var offsets []int
	for at, r := range text {
		if api.Invisible(r) {
			continue
		}
		seen = utf8.AppendRune(seen, r)
		for ; len(offsets) < len(seen); at++ {
			offsets = append(offsets, at)
		}
	}
	found := findPlaceholders(string(seen))
	for i, f := range found {
		found[i] = [2]int{offsets[f[0]], min(offsets[f[1]-1]+1, len(text))}
	}
	return found
}
