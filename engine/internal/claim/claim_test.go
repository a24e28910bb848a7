package claim

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
)

const notes = `# Harbour 2.4

The work ends on 18 October. If it rains, the fair moves to 25 October.
The warranty lasts two years. A licence costs $12k. The low was 5 degrees, and the ratio 1,5.
14 new members joined, so we are now 62. The flag ´--purge´ deletes the backup files. Maria Keane retires.

Downtown the bikes made 16 drops, and the vans made 11. Uptown it was 7 against 10.

开发：其余 5 个缺陷 5 月 27 日前修完
产品：上线改到 6 月 10 日。
`

// A steadyJudge gives every question the same log-odds.
type steadyJudge float64

func (steadyJudge) ModelName() string                      { return "steady" }
func (steadyJudge) Answer(string) (json.RawMessage, bool)  { return nil, false }
func (steadyJudge) Answered(string, json.RawMessage) error { return nil }
func (j steadyJudge) Ask(context.Context, string, chat.Request) (chat.Reply, error) {
	return chat.Reply{Logprobs: map[string]float64{"Yes": -math.Log1p(math.Exp(-float64(j))), "no": -math.Log1p(math.Exp(float64(j)))}}, nil
}

func TestVerdicts(t *testing.T) {
	const yes, no = 7, -5
	// ´ stands for a backquote.
	backquoted := strings.NewReplacer("´", "`")
	sources, err := grounding.NewSources([]grounding.File{{Path: "notes.md", Text: backquoted.Replace(notes)}}, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		text         string
		odds         steadyJudge
		kind, reason string
	}{
		{"A licence costs $12,000.", yes, Supported, ""},
		{"Harbour 2.4 has a warranty of 2 years.", yes, Supported, ""},
		{"The warranty lasts 9 years.", yes, Unverifiable, `"9 years" is not in`},
		{"The warranty lasts 9 years.", no, Contradicted, `"9 years" is not in`},
		{"The ratio was 15.", yes, Unverifiable, `"15"`},
		{"The low was -5 degrees.", yes, Unverifiable, `"-5 degrees"`},
		{"The work ends on 25 October.", yes, Unverifiable, `"25 October" where its source has "18 October"`},
		{"We welcome all 62 of our new members.", yes, Unverifiable, `"62" where its source has "14"`},
		{"Uptown the vans made 10 drops, and the bikes made 7.", yes, Supported, ""},
		{"The flag ´--wipe´ deletes the backup files.", yes, Unverifiable, `flag "--wipe"`},
		{"The flag restores the backup files.", no, Contradicted, "the model finds"},
		{"So Maria Jones retires.", yes, Unverifiable, `name "Maria Jones"`},
		{"Doctors agree that tea is good for the heart.", yes, Unverifiable, grounding.FewWords},
		{"We are sorry that the warranty lasts 9 years.", yes, Unverifiable, `"9 years"`},
		{"Dear members,", no, NoClaim, ""},
		{"We are sorry for any trouble that this has caused you.", no, NoClaim, ""},
		{"Does it cost $5?", no, NoClaim, ""},
		{"Here is what you need to know:", no, NoClaim, ""},
		{"感谢您的理解与配合！", no, NoClaim, ""},
		{"其余 5 个缺陷 5 月 27 日前修完。", yes, Supported, ""},
		{"其余缺陷 6 月 27 日前修完。", yes, Unverifiable, `"6 月 27 日" is not in`},
	} {
		text := backquoted.Replace(c.text)
		statements, _ := sources.Compare("a.md", text)
		checker := &Checker{Sources: sources, Judge: c.odds, Threshold: DefaultThreshold,
			Opening: prompt.Opening{Notes: []grounding.File{{Text: notes}}}}
		v, err := checker.Check(t.Context(), "", statements[0])
		if err != nil || v.Kind != c.kind || !strings.Contains(v.Reason, c.reason) || v.Doubted() != (v.Score < DefaultThreshold) {
			t.Errorf("%q at odds %v: %s, score %v: %s; %v", text, c.odds, v.Kind, v.Score, v.Reason, err)
		}
	}
}

func TestAnAnswerIsReadFromItsLikeliestTokens(t *testing.T) {
	spaced := " yes" // A token may start with a space.
	for _, c := range []struct {
		reply chat.Reply
		want  Answer
		ok    bool
	}{
		{chat.Reply{Logprobs: map[string]float64{"Yes": math.Log(0.4), spaced: math.Log(0.4), "No": math.Log(0.1)}},
			Answer{Odds: 2.08}, true},
		{chat.Reply{Logprobs: map[string]float64{"No": math.Log(0.9), "The": math.Log(0.01)}}, Answer{Odds: -4.5}, true},
		{chat.Reply{Text: "<think>yes?</think>**No.**"}, Answer{Odds: -1, Plain: true}, true},
		{chat.Reply{Text: "Nothing", Logprobs: map[string]float64{"Nothing": -0.1, "Yes": -6}}, Answer{Plain: true}, false},
	} {
		if got, ok := answerOf(c.reply); got != c.want || ok != c.ok {
			t.Errorf("%+v: got %+v, %t", c.reply, got, ok)
		}
	}
}
