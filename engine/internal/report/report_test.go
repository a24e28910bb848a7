package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// fullReport returns a report that has one of everything, with x wherever a user, a model or a checker gives the text.
func fullReport(x string) (Report, Material) {
	now, list, origin := time.Now(), []string{x}, journal.Origin{Line: 1, Source: x, From: 1, To: 1}
	finding := api.Finding{Path: x, Line: 1, Column: 1, Message: x, Suggestion: x}
	missing, conflict := finding, finding
	missing.Kind, conflict.Kind = "missing-material", "conflict"
	results := []rules.Result{
		{Rule: x, Path: x, Status: rules.Fail, Severity: rules.Error, Findings: []api.Finding{finding, missing}},
		{Rule: x, Path: x, Status: rules.Fail, Severity: rules.Warning, Findings: []api.Finding{finding}},
		{Rule: x, Path: x, Status: rules.Pass, Evidence: []api.Finding{conflict, finding, finding}, Waived: 1, Baselined: 1, Unknown: 1},
		{Rule: x, Status: rules.Pass}, {Rule: x, Status: rules.Incomplete, Reason: x}, {Rule: x, Status: rules.Skipped, Reason: x},
	}
	review := &journal.Review{Path: x + ".md", Unmet: list, Notes: []string{claim.PlainNote}, Sentences: []journal.Sentence{{
		Line: 1, Column: 1, Text: "茶。", Kind: journal.Flagged, Reason: grounding.FewWords,
		Marks: []journal.Mark{{Text: "茶", Instead: x}}, Sources: []journal.Origin{origin}, Nearest: x,
	}}}
	for _, kind := range []string{
		journal.Replaced, journal.Rewritten, journal.Cut, journal.Added, journal.Redrafted, journal.Revised, journal.Restored,
	} {
		review.Repairs = append(review.Repairs, journal.Repair{Kind: kind, Rule: x, Before: x, After: x})
	}
	r := Report{Outcome: Failed, Verdict: rules.Fail, Models: list, Began: now, Revision: x, Stages: []Stage{{
		Standing: journal.Standing{Name: x, Status: journal.Passed}, Approved: true, Outputs: list, Results: results, Review: review,
		Rules:    []journal.Rule{{Name: x}, {Name: x, Observe: true}},
		Trace:    []journal.Origin{origin, {Source: x, Reason: x}, {Source: x, Withheld: true}},
		Withheld: []journal.Withheld{{}, {Subject: x}, {Subject: x, Source: x, Text: x}},
	}, {Standing: journal.Standing{Name: x, Status: journal.Passed}, Reused: true, Trace: []journal.Origin{origin, {Source: x}}}}}
	for _, role := range []journal.Role{journal.Reference, journal.Template, journal.Skill, journal.Opened, journal.Checked} {
		r.Inputs = append(r.Inputs, journal.Input{Path: x, Role: role, Uncommitted: role == journal.Skill})
	}
	r.plan.Limits = journal.Limits{Time: time.Hour, Tokens: 1}
	r.plan.Stages = []journal.Planned{{Name: x, Rules: []string{x + x}}, {
		Name: x, Goal: x, Reads: list, Writes: list, Tools: list, Commands: list, Attempts: 1, Turns: 1, Human: true,
	}}
	attempt := journal.Attempt{Number: 1, Time: now, Results: results, Files: map[string][]byte{x: []byte(x)}}
	attempt.Usage.ModelCalls = 1
	history := &journal.History{Began: now, Ended: now, Calls: []journal.Span{{Purpose: x}}, Attempts: []journal.Attempt{{}, attempt}}
	read := func(string) (string, error) { return "茶。\n\n" + x, nil }
	return r, Material{Read: read, ReadSource: read, History: map[string]*journal.History{x: history}}
}

func TestAChineseReportHasNoEnglish(t *testing.T) {
	// These are markup, commands, times, and words that Chinese borrows.
	allowed := regexp.MustCompile("(?s)<style>.*</style>|<code>sluice.*?</code>|<[^>]*>|`[^`]*`|&\\w+;|Sluice|SHA|Git|token|md|\\dms|UTC")
	english := regexp.MustCompile(`[a-z]{2,}[a-z ]*`)
	r, material := fullReport("甲")
	var page strings.Builder
	if err := r.HTML(&page, "zh", material); err != nil {
		t.Fatal(err)
	}
	check := OfCheck(r.Stages[0].Results).Markdown("zh")
	for _, status := range []journal.Status{
		journal.Pending, journal.Waiting, journal.Failed, journal.Stale, journal.Incomplete, journal.Skipped,
	} {
		r.Stages = append(r.Stages, Stage{Standing: journal.Standing{Name: "乙", Status: status}, Results: r.Stages[0].Results})
	}
	for name, text := range map[string]string{
		"HTML": page.String(), "Markdown": r.Markdown("zh"), "task": r.task("zh"), "check": check,
		"empty": Report{Outcome: Finished}.Markdown("zh"),
	} {
		if words := english.FindAllString(allowed.ReplaceAllString(text, " "), -1); words != nil || strings.Contains(text, "%!") {
			t.Errorf("the %s report has %q:\n%s", name, words, text)
		}
	}
}

func TestEachKindOfFlagHasItsChinese(t *testing.T) {
	const notes = "Ben pays 5 pounds on 3 May. Cars must move. If it rains, the fair moves to the hall."
	sources, _ := grounding.NewSources([]grounding.File{{Path: "notes.md", Text: notes}}, "")
	prose, _ := sources.Compare("a.md", "Ben pays 6 pounds on 4 June to Anna at a@example.org with `a_b --xy`. Cars may move. "+
		`The fair moves to the hall. He said "it is all fine". Our mission promotes biodiversity, gardening and engagement.`)
	data, _ := sources.Compare("a.json", `{"colour": "mauve"}`)
	unseen := grounding.Kinds()
	for _, s := range slices.Concat(prose, data) {
		for _, f := range s.Flags {
			if Language("zh").reason(f.Reason) == f.Reason {
				t.Errorf("%s: it has no Chinese", f.Reason)
			}
			unseen = slices.DeleteFunc(unseen, func(k grounding.Kind) bool { return k == f.Kind })
		}
	}
	if len(unseen) > 0 {
		t.Errorf("the test draws no flag of the kinds %v", unseen)
	}
}

func TestNoFormatPassesOnMarkupOrControlCharacters(t *testing.T) {
	r, material := fullReport("<script>\x1b\u202e\n::x ##[y]")
	var page, sarif, junit, github bytes.Buffer
	err := errors.Join(r.HTML(&page, "en", material), r.WriteSARIF(&sarif, SARIFOptions{}), r.JUnit(&junit), r.GitHub(&github, ""))
	if err != nil || !json.Valid(sarif.Bytes()) || xml.Unmarshal(junit.Bytes(), new(struct{})) != nil {
		t.Fatalf("%v\n%s\n%s", err, &sarif, &junit)
	}
	markup := regexp.MustCompile("[^\\\\]<script|[\x1b\u202e]|\n::x")
	for _, text := range []string{page.String(), junit.String(), r.Markdown("en"), r.task("en")} {
		if at := markup.FindStringIndex(text); at != nil {
			t.Errorf("a report has %q", text[max(0, at[0]-80):at[1]])
		}
	}
	if text := github.String(); strings.ContainsAny(text, "\x1b\u202e") || strings.Contains(text, "##[") || strings.Contains(text, "\n::x") {
		t.Errorf("the annotations are %q", text)
	}
}

func TestNoVerdictIsAPassWhileAnythingIsUnknown(t *testing.T) {
	for _, c := range []struct {
		stages  []journal.Status
		result  rules.Status
		outcome Outcome
		verdict rules.Status
	}{
		{[]journal.Status{journal.Passed, journal.Skipped}, rules.Pass, Finished, rules.Pass},
		{[]journal.Status{journal.Passed}, rules.Fail, Finished, rules.Fail},
		{[]journal.Status{journal.Passed}, rules.Incomplete, Incomplete, rules.Incomplete},
		{[]journal.Status{journal.Passed, journal.Stale}, rules.Pass, Incomplete, rules.Incomplete},
		{[]journal.Status{journal.Failed, journal.Pending}, rules.Pass, Failed, rules.Fail},
		{[]journal.Status{journal.Waiting, journal.Pending}, rules.Pass, Waiting, rules.Incomplete},
		{[]journal.Status{journal.Waiting, journal.Failed}, rules.Pass, Failed, rules.Fail},
	} {
		var r Report
		for _, status := range c.stages {
			results := []rules.Result{{Status: c.result, Severity: rules.Error}}
			r.Stages = append(r.Stages, Stage{Standing: journal.Standing{Status: status}, Results: results})
		}
		if r.conclude(); r.Outcome != c.outcome || r.Verdict != c.verdict {
			t.Errorf("%v with a result of %s: got %s and %s", c.stages, c.result, r.Outcome, r.Verdict)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"# a", "![x](y) [a](b) <img src=c> <!-- d", "`a` *b* _c_ d_e ~~f~~ $g$ &amp; \\", "a | b", "- a",
		"https://a.example/b"} {
		doc, err := facts.Parse("report.md", []byte("- "+plain(text)+"\n\n| h |\n|---|\n| "+plain(text)+" |\n"), api.FactNames())
		if err != nil || doc.Paragraphs[0].Text != text || doc.Tables[0].Rows[0][0] != text ||
			len(doc.Links)+len(doc.Images)+len(doc.Headings) > 0 {
			t.Errorf("%q became %q, and reads as %+v", text, plain(text), doc)
		}
	}
}
