package withhold

import (
	"regexp"
	"testing"

	"sluice.example/sluice/engine/internal/workflow"
)

func TestWhatAPatternWithholds(t *testing.T) {
	for source, want := range map[string]string{
		"We open at nine. Her salary is 90,000. Come early.\n": "We open at nine.  Come early.\n",
		"# Salary\n\nIt is 90,000.\n\n# Hours\n\nNine.\n":      "\n\n\n\n# Hours\n\nNine.\n",
		"| Name | Salary |\n|---|---|\n| Ann | 90,000 |\n":     "| Name ||\n|---|---|\n| Ann ||\n",
	} {
		f := Filter{Patterns: []*regexp.Regexp{regexp.MustCompile("(?i)salary")}}
		if got := f.Apply([]workflow.File{{Path: "notes.md", Text: source}}, nil)[0].Text; got != want {
			t.Errorf("%q became %q", source, got)
		}
		if got := f.Conceal("Pay 90000 at nine."); got != "Pay … at nine." {
			t.Errorf("after %q, a prompt has %q", source, got)
		}
	}
}

func TestAFigureThatTheTaskHasIsNoSecret(t *testing.T) {
	f := Filter{Patterns: []*regexp.Regexp{regexp.MustCompile("cost")}}
	f.Apply([]workflow.File{{Path: "notes.md", Text: "The cost of room 12 is 450."}}, []string{"Write about room 12."})
	if got := f.Conceal("Room 12 is 450."); got != "Room 12 is …." {
		t.Errorf("got %q", got)
	}
}
