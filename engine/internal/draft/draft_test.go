package draft

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

func newWriter() *Writer {
	return &Writer{Stage: &session.Stage{Stage: &workflow.Stage{Outputs: []string{"out.md"}}}}
}

func TestTheLengthAskedForIsOneThatTheGateAccepts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWriter()
		least := rapid.IntRange(0, 2000).Draw(t, "least")
		most := least + rapid.IntRange(2, 2000).Draw(t, "range")
		w.Demands.MinWords, w.Demands.MaxWords = least, most
		w.Brief.References = []workflow.File{{Text: strings.Repeat("tea ", rapid.IntRange(0, 3000).Draw(t, "notes"))}}
		if aim := w.targetWords(); aim < max(least, 1) || aim > most {
			t.Fatalf("it asks for %d words", aim)
		}
	})
}

func TestAnOutlineIsReadInAnyForm(t *testing.T) {
	for _, reply := range []string{
		`{"sections": ["Dates", "## Cost", "dates"]}`, `["Dates", "Cost:"]`, "Here is an outline:\n1. **Dates**\n2. Cost\n",
	} {
		if got := titlesIn(reply); !slices.Equal(got, []string{"Dates", "Cost"}) {
			t.Errorf("%q gave %q", reply, got)
		}
	}
}

func TestASectionIsTakenOutOfItsReply(t *testing.T) {
	w := newWriter()
	w.outline = w.outline.With([]string{"Dates", "Cost"})
	for _, c := range []struct {
		reply, body string
		strayed     bool
	}{
		{"It opens in May.", "It opens in May.", false},
		{"**Dates:**\n\nIt opens in May.\n\n### Hours\n\nNine.", "It opens in May.\n\n### Hours\n\nNine.", false},
		{"## Dates\n\nIt opens in May.\n\n## Cost\n\nIt is free.", "It opens in May.", true},
		{"Run this:\n\n```sh\n## Cost\n```", "Run this:\n\n```sh\n## Cost\n```", false},
	} {
		if body, strayed := w.sectionIn(c.reply, w.outline.Headings[0]); body != c.body || strayed != c.strayed {
			t.Errorf("%q gave %q, %t", c.reply, body, strayed)
		}
	}
}

func TestRestoringAnEditHarmsNothingElse(t *testing.T) {
	for _, c := range []struct{ draft, wrote, removed, revision string }{
		{"The fair is on 3 May. It starts at 1 pm.\n", "It starts at 1 pm.", "", "The fair is on 3 May at 1 pm.\n"},
		{"图书馆将于5月10日闭馆维修。6月2日重新开放。\n", "图书馆将于5月10日闭馆维修。", "", "图书馆将于5月10日闭馆维修，6月2日重新开放。\n"},
		{"Bring:\n\n1. A torch.\n2. Lunch.\n\nBye.\n", "", "A warm coat.", "Bring:\n\n1. A warm coat.\n2. A torch.\n3. Lunch.\n\nBye.\n"},
		{"1. A torch.\n2. Lunch.\n\nThen:\n\n4. Go.\n", "", "A warm coat.", "1. A torch.\n2. A warm coat.\n3. Lunch.\n\nThen:\n\n4. Go.\n"},
		{"Bring:\n\n- A torch.\n\nBye.\n", "", "A warm coat.", "Bring:\n\n- A torch.\n- A warm coat.\n\nBye.\n"},
		{"# 通知\n\n请清空储物柜。\n", "", "泳池下周关闭。", "# 通知\n\n泳池下周关闭。请清空储物柜。\n"},
		{"The fair is Monday.\n", "", "Entry costs £2.", "The fair is Monday, and entry costs £2.\n"},
		{"周六春游。\n", "", "费用50元。", "周六春游，费用50元。\n"},
		{"Come early. Entry costs £3.\n", "Entry costs £3.", "Entry costs £2.", "Come early. Tickets are £2.\n"},
		{"Bring:\n\n- A chair\n- Cash\n- Sun cream\n", "Sun cream", "", "Bring a chair, cash and sun cream.\n"},
		{"- A chair\n- Sun cream\n", "Sun cream", "", "A chair and sun cream.\n"},
		{"The hall opens at 9 and closes at 5. Bring cash.\n", "The hall opens at 9 and closes at 5.", "",
			"The hall opens at 9. It closes at 5. Bring cash.\n"},
		{"大厅九点开门，晚上五点关门。请带现金。\n", "大厅九点开门，晚上五点关门。", "", "大厅九点开门。晚上五点关门。请带现金。\n"},
		{"Hello.\n\nBye.\n", "", "Wear a warm coat.", "Hello. Wear a warm coat.\n\nWear a warm coat.\n\nBye.\n"},
	} {
		w, d := newWriter(), document{text: c.revision}
		w.Draft = c.draft
		w.Edits = session.Edits{Wrote: slices.Collect(strings.Lines(c.wrote)), Removed: slices.Collect(strings.Lines(c.removed))}
		if w.restoreEdits(&d); d.text != c.draft {
			t.Errorf("%q became %q", c.revision, d.text)
		}
	}
}

func TestAnAdditionMayRepeatARestoredSentence(t *testing.T) {
	const own, list = "Lockers must be emptied by 30 April.", "\n\n## Dates\n\n- 30 April: empty lockers\n"
	w, d := newWriter(), document{text: "Please have your lockers emptied by 30 April, as they must be." + list}
	w.Draft, w.Edits.Wrote = own+"\n", []string{own}
	if w.restoreEdits(&d); !strings.Contains(d.text, own) || !strings.HasSuffix(d.text, list) {
		t.Errorf("got %q", d.text)
	}
}

// Whatever a revision keeps, drops or reorders, it ends with each sentence that a person wrote and none that they deleted.
func TestAPersonsEditsOutlastARevision(t *testing.T) {
	sentences := []string{
		"The pool closes on Monday.", "Lockers must be emptied first.", "Ask the desk for a refund.", "Lessons move to the school.",
		"The sauna stays open.", "Parking costs two pounds.", "泳池下周一关闭。", "请提前清空储物柜。",
	}
	lay := func(t *rapid.T, parts []string) string {
		text := "# Notice\n\n"
		for _, part := range parts {
			text += rapid.SampledFrom([]string{part + " ", part + "\n\n", "\n\n- " + part + "\n\n"}).Draw(t, "form")
		}
		return strings.TrimSpace(text) + "\n"
	}
	rapid.Check(t, func(t *rapid.T) {
		w, order := newWriter(), rapid.Permutation(sentences).Draw(t, "order")
		w.Draft, w.Edits.Removed = lay(t, order[2:]), order[:2]
		w.Edits.Wrote = rapid.SliceOfDistinct(rapid.SampledFrom(order[2:]), rapid.ID).Draw(t, "wrote")
		d := document{text: lay(t, rapid.SliceOfDistinct(rapid.SampledFrom(sentences), rapid.ID).Draw(t, "revision"))}
		w.restoreEdits(&d)
		for _, sentence := range slices.Concat(w.Edits.Wrote, w.Edits.Removed) {
			if strings.Contains(d.text, sentence) != slices.Contains(w.Edits.Wrote, sentence) {
				t.Fatalf("the edit of %q is undone in %q", sentence, d.text)
			}
		}
	})
}
