package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
)

type randomJudge struct{ t *rapid.T }

func (randomJudge) ModelName() string                      { return "random" }
func (randomJudge) Answer(string) (json.RawMessage, bool)  { return nil, false }
func (randomJudge) Answered(string, json.RawMessage) error { return nil }
func (j randomJudge) Ask(context.Context, string, chat.Request) (chat.Reply, error) {
	return chat.Reply{Text: rapid.SampledFrom([]string{"Yes", "Yes", "No", "Hm"}).Draw(j.t, "answer")}, nil
}

// Whatever the notes and the model are like, a revision ends, keeps the headings and a person's edit, and undoes neither the length nor a rule.
func TestARevisionUndoesNothing(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	const edit = "My own words stay here."
	blocks := []string{
		"The pump moves 40 litres an hour.", "The pump moves 77 litres an hour. Rinse the filter weekly.", "## Care", "## Steps", "# Title", "- rinse the filter weekly, never with soap",
		"1. Open the lid of the tank.\n   - Mind the hot steam inside.\n2. It costs 9 pounds.", "```sh\npump --drain\n```", "> Keep it dry. Store it in 3 boxes.", "| a | b |\n|---|---|\n| c | 4 |",
		"It has these parts:", "<!-- note -->", "<div>Made by hand in a shed.</div>", "水泵每小时抽水 40 升。", "**Is it dry?**", "Dear [Name],", "Thank you!", "one\ntwo\nthree", "-", "![x](y.png)",
		"```\nopen", "**Bold. And more.**", "\"Care\"", "The pump costs 9 pounds, and is blue.",
	}
	tasks := []string{"Write a guide.", "Write a letter. Give the steps as a numbered list. Leave out the cost. Thank them. Sign it as The Team.", "Put questions in bold, and the parts in a table. Use no names.", "写一封信，用列表，不提费用，落款写客服。"}
	rapid.Check(t, func(t *rapid.T) {
		some := func(label string, most int) string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 0, most).Draw(t, label), "\n\n")
		}
		rule := func(text string) rules.Result {
			if strings.Contains(text, "pump") {
				return rules.Judged("pump", "out.md")
			}
			return rules.Judged("pump", "out.md", api.Finding{Message: "no pump"})
		}
		calls, least := 0, rapid.IntRange(0, 60).Draw(t, "least")
		w, err := New(Plan{
			Path: "out.md", Task: rapid.SampledFrom(tasks).Draw(t, "task"), Outline: workflow.Outline{}.With([]string{"Care", "Steps"}),
			References: []workflow.File{{Path: "notes.md", Text: some("notes", 10)}}, Demands: exprrule.Demands{MinWords: least, MaxWords: least + rapid.IntRange(1, 60).Draw(t, "range")},
			Grounding: rapid.SampledFrom([]string{"", workflow.Close, workflow.Loose}).Draw(t, "grounding"), Window: rapid.SampledFrom([]int{300, 8192}).Draw(t, "window"),
			Models: rapid.IntRange(1, 2).Draw(t, "models"), Judge: randomJudge{t},
			Send: func(context.Context, string, int, chat.Request) (chat.Reply, error) {
				if calls++; calls > 300 {
					t.Fatal("it is still asking")
				}
				return chat.Reply{Text: some("reply", 8), Cut: rapid.IntRange(0, 9).Draw(t, "cut") == 0}, nil
			},
			Try: func(_ context.Context, text string, _ func(*rules.Rule) bool) ([]rules.Result, error) {
				return []rules.Result{rule(text)}, nil
			},
		})
		if err != nil || w.Compose(t.Context(), nil) != nil {
			t.Fatal("it could not draft")
		}
		edited := rapid.Bool().Draw(t, "edited")
		if edited {
			w.Load(w.Text()+"\n"+edit+"\n", []string{edit})
		}
		before := w.doc
		if err := w.Revise(t.Context()); err != nil {
			t.Fatal(err)
		}
		headings := []string{}
		for _, s := range w.doc.sections[1:] {
			headings = append(headings, s.title)
		}
		switch {
		case !slices.Equal(headings, []string{"Care", "Steps"}), edited && !strings.Contains(w.Text(), edit),
			w.undoesLength(before, w.doc), !rule(before.text).Blocks() && rule(w.Text()).Blocks():
			t.Fatalf("from\n%s\ncame\n%s", before.text, w.Text())
		}
		for _, s := range cmp.Or(w.Review(), &journal.Review{}).Sentences {
			if s.Line > strings.Count(w.Text(), "\n") {
				t.Fatalf("%+v is not in\n%s", s, w.Text())
			}
		}
		w.Trace()
	})
}

func TestRemovingASentenceLeavesWholeMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"One. Gone. Two.\n":                         "One. Two.\n",
		"One.\n\nGone.\n\nTwo.\n":                   "One.\n\nTwo.\n",
		"8. One.\n9. Gone.\n10. Two.\n\nA.\n\n1. B": "8. One.\n9. Two.\n\nA.\n\n1. B",
		"1. Gone.\n2. One.\n   1. Two.\n":           "1. One.\n   1. Two.\n",
		"**Why?**\nGone.\n\n**How?**\nSo.\n":        "**How?**\nSo.\n",
		"**Why?**\nGone. So.\n":                     "**Why?**\nSo.\n",
		"One. Do this:\n\n- Gone.\n\nTwo.\n":        "One.\n\nTwo.\n",
		"Do this:\n\n- Gone.\n- One.\n":             "Do this:\n\n- One.\n",
	} {
		d := new(Writer).parse(text)
		if p, _ := d.find("Gone."); d.remove(p) != want {
			t.Errorf("%q became %q", text, d.remove(p))
		}
	}
}

func TestWhatIsReadOffATask(t *testing.T) {
	for text, want := range map[string]string{
		"Write a notice for residents, and do not mention costs or the contractor. No bullet points.": "omit costs or the contractor;",
		"Apologise once, use no jargon, and give the changes as a bulleted list.":                     "ban jargon;list false true;courtesy;",
		"Keep the salaries out of it. Number the steps. Sign off as The Board.":                       "omit the salaries;list true false;sign The Board;",
		"写一份通知，不提合同金额。注意事项用编号列表。落款写物业服务中心。":                                                           "omit 合同金额;list true false;sign 物业服务中心;",
		"Explain how to sign in with a key, and list the errors.":                                     "",
	} {
		task, got := readTask(text), ""
		for _, o := range task.omissions {
			got += "omit " + o.object + ";"
		}
		for _, b := range task.bans {
			got += "ban " + b.object + ";"
		}
		for _, l := range task.lists {
			got += fmt.Sprint("list ", l.numbered, l.bulleted, ";")
		}
		if got += strings.Repeat("courtesy;", len(task.courtesies)); task.signature != "" {
			got += "sign " + task.signature + ";"
		}
		if got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
