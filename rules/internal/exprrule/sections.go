package exprrule

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// numbering matches what opens a title as in "1.2 ", "第二章" or "a) ".
var numbering = wording.Pattern(`^[^\pL\pN]*(?:\d{1,3}(?:\.\d+)*(?:[-.、)）:：]|\s)|` +
	`第[\d一二三四五六七八九十]+(?:[章节步]|部分)|[一二三四五六七八九十]+[、.)）]|(?:[ivx]+|[a-z])[.)]\s)`)

// titleKey is a title's words with a space on both sides of each, less case,
// numbering and decoration.
func titleKey(title string) string {
	title = strings.ToLower(title)
	if rest := title[len(numbering().FindString(title)):]; api.CountWords(rest) > 0 {
		title = rest
	}
	key := []string{""}
	for at, word := range api.Words(title) {
		after := title[at+len(word):]
		word += after[:len(after)-len(strings.TrimLeft(after, "+#"))] // C++ is not C#
		key = append(key, strings.ReplaceAll(word, "’", "'"))
	}
	if len(key) == 1 {
		key = append(key, strings.TrimSpace(title))
	}
	return strings.Join(key, " ") + " "
}

// MatchSections gives each title the index of a heading of its own, or -1.
// A heading fits a title that it equals or contains, as has_sections judges.
func MatchSections(titles, headings []string) []int {
	keys := make([]string, len(headings))
	for i, heading := range headings {
		keys[i] = titleKey(heading)
	}
	m := matching{fits: make([][]int, len(titles)), owner: map[int]int{}}
	var exact, loose []int
	for t, title := range titles {
		key := titleKey(title)
		for h := range keys {
			if strings.Contains(keys[h], key) {
				m.fits[t] = append(m.fits[t], h)
			}
		}
		slices.SortStableFunc(m.fits[t], func(a, b int) int { return len(keys[a]) - len(keys[b]) })
		if len(m.fits[t]) > 0 && keys[m.fits[t][0]] == key {
			exact = append(exact, t)
		} else {
			loose = append(loose, t)
		}
	}
	for _, t := range append(exact, loose...) {
		m.place(t, map[int]bool{})
	}
	found := slices.Repeat([]int{-1}, len(titles))
	for h, t := range m.owner {
		found[t] = h
	}
	return found
}

// A matching pairs titles with headings by augmenting paths.
type matching struct {
	fits  [][]int // This lists each title's headings, best first.
	owner map[int]int
}

func (m matching) place(title int, tried map[int]bool) bool {
	for _, h := range m.fits[title] {
		if _, taken := m.owner[h]; !taken {
			m.owner[h] = title
			return true
		}
	}
	for _, h := range m.fits[title] {
		if !tried[h] {
			tried[h] = true
			if m.place(m.owner[h], tried) {
				m.owner[h] = title
				return true
			}
		}
	}
	return false
}

// titlesOf flattens has_sections's arguments, which may be lists.
func titlesOf(args []any) (titles []string) {
	for _, arg := range args {
		switch v := arg.(type) {
		case string:
			titles = append(titles, v)
		case api.Heading:
			titles = append(titles, v.Text)
		default:
			if reflect.ValueOf(arg).Kind() != reflect.Slice {
				panic(fmt.Errorf("has_sections takes titles, not %s", show(arg)))
			}
			titles = append(titles, titlesOf(elements(arg))...)
		}
	}
	return titles
}

func hasSections(e *env, args []any) any {
	return !slices.Contains(MatchSections(titlesOf(args), textsOf(e.Headings)), -1)
}

func section(e *env, args []any) any {
	if i := MatchSections([]string{orEmpty(args[0])}, textsOf(e.Headings))[0]; i >= 0 {
		return &e.Sections[i]
	}
	return nil
}
