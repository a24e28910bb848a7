package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

type failer interface{ Fatal(...any) }

// loopOf returns a loop over real rules, with a model that gives each reply in turn and cannot continue.
func loopOf(t failer, lines []string, reply func(chat.Request) string) *Loop {
	var list []*rules.Rule
	for _, line := range lines {
		rule, err := new(rules.Compiler).Line(line)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, rule)
	}
	return &Loop{
		Path: "a.md", Tries: 4, Prompt: []chat.Message{{Role: "user", Content: "Write."}},
		Check: func(ctx context.Context, text string) (Verdict, error) {
			results, err := rules.Check(ctx, rules.NewTree(fstest.MapFS{"a.md": {Data: []byte(text)}}, rules.Links{}), list, rules.Options{})
			if err != nil {
				return Verdict{}, err
			}
			return VerdictOf("a.md", list, results)
		},
		Models: []*Model{{Continues: No, Ask: func(_ context.Context, _ string, request chat.Request) (chat.Reply, error) {
			return chat.Reply{Text: reply(request)}, nil
		}}},
	}
}

func TestEachMove(t *testing.T) {
	for name, c := range map[string]struct{ rule, text, reply, want string }{
		"a wrapped sentence keeps its lines": {
			`avoid("very")`, "> The oven is\r\n> very hot when\r\n> it runs.\r\n", "The oven is hot when it runs.",
			"> The oven is\r\n> hot when\r\n> it runs.\r\n",
		},
		"a look-alike is no repair": {
			`not (text contains ",")`, "Red, green and blue.\n", "Red，green and blue.", "Red, green and blue.\n",
		},
		"nor is a letter of another script": {
			`not (text contains "c")`, "The old clock is slow.\n", "The old \u0441lo\u0441k is slow.", "The old clock is slow.\n",
		},
		"a break goes between paragraphs": {
			`len(split(raw, "---")) == 3`, "Go on.\n\nStop here.\n\nSit.\n", "", "Go on.\n\n---\n\nStop here.\n\n---\n\nSit.\n",
		},
		"a literal is not most of a document": {`trim(text) endsWith "Can I help you further?"`, "No.\n", "", "No.\n"},
		"talk of the rule is no addition": {
			`len(list_items) >= 2`, "Take these.\n\n- Some tea.\n", "- Now len(list_items) is two.", "Take these.\n\n- Some tea.\n",
		},
		"a signature is not doubled": {
			`trim(text) endsWith "The Committee"`, "We close on Monday.\n\nWith best wishes,\nthe committee.\n",
			"", "We close on Monday.\n\nWith best wishes,\nThe Committee\n",
		},
		"a signature fills a placeholder": {
			`trim(text) endsWith "The Committee"`, "We close on Monday.\n\n[Your Name]\n", "", "We close on Monday.\n\nThe Committee\n",
		},
		"a Chinese indent stays": {`avoid("务必")`, "\u3000\u3000请各位住户务必提前储水。\n", "请各位住户提前储水。", "\u3000\u3000请各位住户提前储水。\n"},
		"an invented figure is no repair": {
			`avoid("some")`, "Wait some minutes before opening it.\n", "Wait 5 minutes before opening it.", "Wait some minutes before opening it.\n",
		},
		"a sentence may not become a heading": {
			`avoid("really")`, "It is really hot today.\n", "# It is hot today.", "It is really hot today.\n",
		},
		"a remark before the new text is dropped": {`avoid("really")`, "It is really hot.\n", "Here it is:\nIt is hot.", "It is hot.\n"},
		"a long sentence is split": {
			"all(sentences, count_words(.text) <= 5)", "Open the valve and wait for water.\n",
			"Open the valve. Wait for water.", "Open the valve. Wait for water.\n",
		},
		"a long paragraph is broken": {
			"all(paragraphs, count_words(.text) <= 4)", "Open the valve. Wait for water.\n", "", "Open the valve.\n\nWait for water.\n",
		},
		"no step is cut for length": {
			"words <= 9", "Do this now.\n\n1. Open it up.\n2. Wait a bit.\n3. Shut it.\n", "",
			"Do this now.\n\n1. Open it up.\n2. Wait a bit.\n3. Shut it.\n",
		},
		"a count of items loses the last": {
			"len(list_items) == 2", "Take these.\n\n- Some tea.\n- Some milk.\n- A cup.\n", "", "Take these.\n\n- Some tea.\n- Some milk.\n",
		},
		"a little too long is condensed": {
			"words <= 8", "You will then need to leave the tray to cool down.\n",
			"Then leave the tray to cool down.", "Then leave the tray to cool down.\n",
		},
		"a mark too many is written out": {
			`count_matches(text, "!") <= 1`, "Come along! Bring a friend too!\n", "Bring a friend too.", "Come along! Bring a friend too.\n",
		},
		"a required word needs a sentence": {`text contains "refund"`, "We close on Monday.\n", "refund", "We close on Monday.\n"},
		"a required word gets a sentence": {
			`text contains "refund"`, "We close on Monday.\n\nSam\n", "Ask for a refund.", "We close on Monday.\n\nAsk for a refund.\n\nSam\n",
		},
		"a courtesy adds no length": {
			"words >= 7", "We close on Monday.\n", "Your patience is appreciated.", "We close on Monday.\n",
		},
		"a fact adds length": {
			"words >= 7", "We close on Monday.\n", "The roof needs new tiles.", "We close on Monday.\n\nThe roof needs new tiles.\n",
		},
		"a blank on its own line goes": {
			"no-placeholders", "We close on Monday.\n\nBest wishes,\n[Your Name]\nThe Office\n",
			"Actual text.", "We close on Monday.\n\nBest wishes,\nThe Office\n",
		},
		"another blank is no repair": {
			"no-placeholders", "Please ask [Your Name] about the roof.\n", "Please ask [Actual Name] about the roof.",
			"Please ask [Your Name] about the roof.\n",
		},
		"a marker is not talked away": {
			"no-placeholders", "We close.\n\nTODO\n", "Actual text to be provided.", "We close.\n\nTODO\n",
		},
		"a title goes first": {
			"raw matches `<<.+>>`", "We close on Monday.\n", "<<Closing soon>>", "<<Closing soon>>\n\nWe close on Monday.\n",
		},
		"marks go around the text": {"trim(raw) matches `(?s)^\".*\"$`", "We close.\n", "", "\"We close.\"\n"},
		"a heading goes over text that has none": {
			`has_sections("Hours", "Dogs")`, "Dear all,\n\nWe open at nine.\n\n## Dogs\n\nNone.\n", "",
			"Dear all,\n\n## Hours\n\nWe open at nine.\n\n## Dogs\n\nNone.\n",
		},
	} {
		result, err := loopOf(t, []string{c.rule}, func(chat.Request) string { return c.reply }).Run(t.Context(), c.text)
		if err != nil || result.Text != c.want || (len(result.Changes) == 0) != (c.want == c.text) {
			t.Errorf("%s: got %q, %v, with %+v", name, result.Text, err, result.Changes)
		}
	}
}

func TestDetailsAreFiguresAndCode(t *testing.T) {
	const text = "Run `sync --all` on thirty keys in max_keys, for $12k."
	for part, want := range map[string]bool{
		"It takes 30 keys, one by one, for $12,000.": true, "Use --all or `sync`.": true,
		"It takes 31 keys.": false, "It takes nine keys.": false, "Use `sync --none`.": false, "Set min_keys.": false, "See /etc/keys": false,
	} {
		if got := hasDetails(text, part); got != want {
			t.Errorf("%q: got %t", part, got)
		}
	}
}

// A checker that is no expression needs only the keys of a finding.
func TestAFindingAloneSteersTheLoop(t *testing.T) {
	loop := loopOf(t, nil, nil)
	loop.Check = func(_ context.Context, text string) (v Verdict, _ error) {
		if !strings.HasSuffix(text, "Mind the gap.\n") {
			v.Findings = []Finding{
				{Finding: api.Finding{Path: "a.md", Unplaced: true, Message: "no warning", Wanted: "Mind the gap.", Where: api.AtEnd}, Rule: "x/y"},
			}
		}
		return v, nil
	}
	result, err := loop.Run(t.Context(), "The train is late.\n")
	if err != nil || result.Text != "The train is late. Mind the gap.\n" || result.Changes[0].Findings[0].Rule != "x/y" {
		t.Errorf("got %+v, %v", result, err)
	}
}

var (
	someRules = []string{
		"words <= 20", "words >= 25", `avoid("very")`, `prefer({"utilise": "use"})`,
		"all(sentences, count_words(.text) <= 5)", `has_sections("Tea")`,
		`count_matches(raw, "!") <= 1`, `trim(text) endsWith "Goodbye now."`, "raw == lower(raw)",
		"all(lines, len(.text) <= 30)", "len(list_items) == 2", `text contains "pot"`,
	}
	someParts = []string{
		"We utilise tea.", "It is very hot!", "Pour 2 cups into the big brown mug.", "茶很烫。",
		"**Tea**", "## Milk", "- One spoon.", "1. Stir well.",
		"> Sip it slowly.", "```\nvery\n```", "| a | b |\n|---|---|\n| very | 3 |", "Sam",
		"Is it sweet?", "Note:", "", "`very", "[a pot](x.md)", "---",
	}
	someText = rapid.Custom(func(t *rapid.T) (text string) {
		for _, part := range rapid.SliceOfN(rapid.SampledFrom(someParts), 1, 9).Draw(t, "parts") {
			text += part + rapid.SampledFrom([]string{" ", "\n", "\n\n", "\n\n"}).Draw(t, "joint")
		}
		return text
	})
)

// Whatever a model replies, the text changes only if a finding goes, none comes, each change is told, and a person's sentence stays.
func TestNoRepairDoesHarm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const theirs = "My own words."
		lines, calls := rapid.SliceOfNDistinct(rapid.SampledFrom(someRules), 1, 4, rapid.ID).Draw(t, "rules"), 0
		text := someText.Draw(t, "text") + "\n\n" + theirs + "\n"
		if rapid.Bool().Draw(t, "crlf") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		loop := loopOf(t, lines, func(chat.Request) string {
			calls++
			return someText.Draw(t, fmt.Sprint("reply ", calls))
		})
		loop.Kept, loop.Models[0].Continues = []string{theirs}, rapid.SampledFrom([]Support{No, Yes}).Draw(t, "continues")
		before, _ := loop.Check(t.Context(), text)
		result, err := loop.Run(t.Context(), text)
		after, _ := loop.Check(t.Context(), result.Text)
		was, now := loop.newVersion(text, before), loop.newVersion(result.Text, after)
		if f, brought := now.newFinding(was.counts, nil); brought || err != nil {
			t.Fatalf("%q became %q, with the new finding %q, %v", text, result.Text, f.Message, err)
		}
		if changed := result.Text != text; changed != (len(after.Findings) < len(before.Findings)) || changed != (len(result.Changes) > 0) {
			t.Fatalf("%q became %q, with %d findings for %d, and %d changes told",
				text, result.Text, len(after.Findings), len(before.Findings), len(result.Changes))
		}
		if !strings.Contains(result.Text, theirs) && !slices.Contains(lines, "raw == lower(raw)") {
			t.Fatalf("%q became %q", text, result.Text)
		}
		if strings.Contains(text, "\r") && strings.Count(result.Text, "\n") != strings.Count(result.Text, "\r\n") {
			t.Fatalf("the line ends of %q are mixed", result.Text)
		}
	})
}

// The rules' replacements are marks that could open a block or an inline. Every page is made of pieces that an edit could join or part.
func TestAReplacementKeepsThePagesStructure(t *testing.T) {
	pieces := []string{
		"tea", "Tea", "cup", "so", " ", " ", " ", "\n", "\n\n", "  \n", "# ", "- ", "1. ", "> ", "*", "**", "_", "`",
		"[", "](tea)", "<b>", "| a | b |\n|---|---|\n| ", " | ", "```\n", "\\",
	}
	replacements := []string{"", "#", "- a", "a|b", "*", "`", "[", "<i>", "1.", "===", "pot"}
	structure := func(t failer, text string) string {
		doc, err := facts.Parse("a.md", []byte(text), api.FactNames())
		if err != nil {
			t.Fatal(err)
		}
		counts := fmt.Sprint(len(doc.Headings), len(doc.Paragraphs), len(doc.ListItems), len(doc.Tables),
			len(doc.Emphasis), len(doc.HTML), len(doc.CodeBlocks))
		for _, link := range doc.Links {
			counts += link.URL
		}
		for _, code := range doc.CodeSpans {
			counts += code.Text
		}
		return counts
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "page"), "")
		rule := fmt.Sprintf(`prefer({"tea": %q, "so": %q})`, rapid.SampledFrom(replacements).Draw(t, "tea"),
			rapid.SampledFrom(replacements).Draw(t, "so"))
		loop := loopOf(t, []string{rule}, nil)
		loop.Models, loop.Unsafe = nil, true
		first, err := loop.Run(t.Context(), text)
		second, again := loop.Run(t.Context(), first.Text)
		if err != nil || again != nil || structure(t, first.Text) != structure(t, text) || second.Text != first.Text {
			t.Fatalf("%q became %q, and then %q (%v, %v)", text, first.Text, second.Text, err, again)
		}
	})
}
