package rules_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/rules"
)

func TestFindingsSayWhatToDo(t *testing.T) {
	for _, c := range []struct{ rule, text, want string }{
		{"words in 5..9", "One two.", "+3 words"},
		{"len(lines[0].text) <= 5", "Tea time", "1:1-1:9 -3 characters"},
		{`count_matches(text, "!") <= 1`, "A! B! C!", "1:5-1:6 -1 anywhere; 1:8-1:9 -1 anywhere"},
		{`len(found("so")) < 2`, "So it is so.", "1:10-1:12 -1 anywhere"},
		{"count_matches(raw, `(?i)Step\\s?\\d`) >= 2", "Step 1", `+1 "Step"`},
		{`count(split(raw, "***"), # != "") == 2`, "One.", `+1 "***"`},
		{`trim(text) endsWith "Bye."`, "Hello.", `"Bye." end`},
		{`text matches "refund|return"`, "Hello.", `"refund"`},
		{"trim(raw) matches `(?s)^\".*\"$`", `"Hello.`, `"\"" end`},
		{`split(raw, "\n\n")[1] startsWith "Then"`, "One.\n\nTwo.", `3:1-3:5 "Then" start`},
		{`has_sections("Use")`, "**Use:** Pour it.", `1:1-1:18 = "## Use\n\nPour it."`},
		{`has_sections("Use")`, "**Can I use it?**", `"## Use"`},
		{`has_sections("Use", "Care")`, "### Care\n\nWash it.", `1:1-1:9 "### Use" before`},
		{"raw == upper(raw)", "TEA\nmilk", `2:1-2:5 = "MILK"`},
		{`lines[0].text == ""`, "Tea", "1:1-1:4"},
	} {
		rule, err := new(rules.Compiler).Line(c.rule)
		if err != nil {
			t.Fatal(err)
		}
		results, _ := rules.Check(t.Context(), rules.NewTree(fstest.MapFS{"a.md": {Data: []byte(c.text)}}, rules.Links{}),
			[]*rules.Rule{rule}, rules.Options{})
		var all []string
		for _, f := range results[0].Findings {
			said := ""
			if !f.Unplaced {
				said = fmt.Sprintf("%d:%d-%d:%d", f.Line, f.Column, f.EndLine, f.EndColumn)
			}
			if f.Shortfall+f.Excess > 0 {
				said += fmt.Sprintf(" %+d %s", f.Shortfall-f.Excess, f.Unit)
			}
			if f.Wanted != "" {
				said += fmt.Sprintf(" %q", f.Wanted)
			}
			if f.Replacement != nil {
				said += fmt.Sprintf(" = %q", *f.Replacement)
			}
			all = append(all, strings.Join(strings.Fields(said+" "+string(f.Where)), " "))
		}
		if got := strings.Join(all, "; "); got != c.want {
			t.Errorf("%s on %q: got %s, want %s", c.rule, c.text, got, c.want)
		}
	}
}
