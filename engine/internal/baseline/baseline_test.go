package baseline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

type prints = []rules.Fingerprint

func TestWhatIsEncodedIsParsed(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a \"\\\n#"))))
	rapid.Check(t, func(t *rapid.T) {
		want := Baseline{}
		for range rapid.IntRange(0, 5).Draw(t, "entries") {
			want[Key{text.Draw(t, "file"), text.Draw(t, "rule")}] = prints{{
				Text: text.Draw(t, "text"), Before: rapid.Uint16().Draw(t, "before"), After: rapid.Uint16().Draw(t, "after"),
				Over: rapid.IntRange(0, 99).Draw(t, "over"),
			}}
		}
		if got, err := Parse(want.Encode()); err != nil || !maps.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%s is read as %v, %v", want.Encode(), got, err)
		}
	})
}

func TestParse(t *testing.T) {
	const entry = `"a.md" "r" "x"`
	for _, c := range []struct {
		text    string
		entries int
		says    string
		is      error
	}{
		{"\ufeff" + entry + " 00010002\r\n# note\r\nversion 1\r\n" + entry, 2, "", nil},
		{"version 2\n<<<<<<< a\n" + entry + "\n=======\n" + entry + "\n>>>>>>> b", 2, ":2: a merge", ErrConflict},
		{"version 3\n" + entry, 0, "upgrade Sluice", ErrNewer},
		{entry, 0, "no version", nil},
		{"version 2\n\n" + `"a.md" "r"`, 0, ":3: the line is not", nil},
		{"version 2\n" + entry + " zz", 0, ":2: the line is not", nil},
	} {
		b, err := Parse([]byte(c.text))
		if b.Len() != c.entries || (err == nil) != (c.says == "") || !strings.Contains(fmt.Sprint(err), c.says) ||
			c.is != nil && !errors.Is(err, c.is) {
			t.Errorf("%q: got %v, %v", c.text, b, err)
		}
	}
}

// check hides what it can of some findings, and returns the messages of the rest. Each message starts with its index.
func check(m *Matcher, file string, found prints) (left []string) {
	result := rules.Result{Path: file, Rule: "r"}
	for i := range found {
		result.Findings = append(result.Findings, api.Finding{Message: fmt.Sprint(i)})
	}
	m.Hide(&result, found)
	for _, f := range result.Findings {
		left = append(left, f.Message)
	}
	return left
}

func TestOnlyAcceptedFindingsAreHidden(t *testing.T) {
	const long = "a sentence that runs to the end of its line"
	for name, c := range map[string]struct {
		accepted, found prints
		left            string
	}{
		"moved":             {prints{{Text: "x", Before: 1}}, prints{{Text: "x", Before: 2}}, ""},
		"another text":      {prints{{Text: "x"}}, prints{{Text: "y"}}, "0"},
		"one more above":    {prints{{Text: "x", Before: 1, After: 1}}, prints{{Text: "x"}, {Text: "x", After: 1}}, "0"},
		"wrapped anew":      {prints{{Text: long}}, prints{{Text: long[:30], IsOpen: true}}, ""},
		"changed at an end": {prints{{Text: long}}, prints{{Text: long[:30]}}, "0"},
		"nearer the limit":  {prints{{Over: 5}}, prints{{Over: 4}}, ""},
		"further from it":   {prints{{Over: 5}}, prints{{Over: 7}}, "0, which is 2 worse than the baseline accepts"},
	} {
		m := &Matcher{Baseline: Baseline{{"a.md", "r"}: c.accepted}}
		if got := strings.Join(check(m, "a.md", c.found), "; "); got != c.left {
			t.Errorf("%s: %q is left, want %q", name, got, c.left)
		}
	}
}

func TestWhatRemainsIsWhatWasHiddenOrNotJudged(t *testing.T) {
	two := prints{{Text: "x"}, {Text: "y"}}
	m := &Matcher{Baseline: Baseline{{"judged.md", "r"}: two, {"unjudged.md", "r"}: two, {"gone.md", "r"}: two}}
	check(m, "judged.md", prints{{Text: "y"}, {Text: "new"}})
	got := m.Remaining(func(key Key) bool { return key.File == "gone.md" })
	if want := (Baseline{{"judged.md", "r"}: two[1:], {"unjudged.md", "r"}: two}); !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v", got)
	}
}
