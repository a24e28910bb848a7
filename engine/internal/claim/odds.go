package claim

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

// ErrNoAnswer reports that a model would say neither yes nor no.
var ErrNoAnswer = errors.New("the model answered neither yes nor no; choose another with model.judge")

// An Answer is a model's reply to a question of yes or no.
type Answer struct {
	// Odds is the logarithm of the odds of yes. If Plain, the server gave no log-probabilities, and it is 1 or -1.
	Odds  float64 `json:"odds"`
	Plain bool    `json:"plain,omitempty"`
}

// Weigh puts a question of yes or no to a judge, unless it has kept the answer. One token is enough for most models.
func Weigh(ctx context.Context, judge chat.Judge, purpose string, messages []chat.Message) (Answer, error) {
	request := chat.Request{Messages: messages, Exact: true, Logprobs: true}
	key := prompt.AnswerKey(judge, request)
	return chat.Remember(judge, key, func() (Answer, error) {
		for _, request.MaxTokens = range []int{1, 32} {
			reply, err := judge.Ask(ctx, purpose, request)
			if answer, ok := answerOf(reply); ok || err != nil {
				return answer, err
			}
		}
		return Answer{}, ErrNoAnswer
	})
}

// answerOf adds up the spellings of each answer. One that is not listed is no likelier than the last that is.
func answerOf(reply chat.Reply) (Answer, bool) {
	const leastMass, unlisted = 0.2, 1e-6
	mass, rarest := map[int]float64{}, 1.0
	for token, logprob := range reply.Logprobs {
		mass[sideOf(token)] += math.Exp(logprob)
		rarest = min(rarest, math.Exp(logprob))
	}
	if mass[1]+mass[-1] >= leastMass {
		floor := max(min(rarest, 1-mass[1]-mass[-1]), unlisted)
		odds := math.Log(cmp.Or(mass[1], floor) / cmp.Or(mass[-1], floor))
		return Answer{Odds: math.Round(100*odds) / 100}, true
	}
	side := sideOf(prompt.Unthink(reply.Text))
	return Answer{Odds: float64(side), Plain: true}, side != 0
}

// sideOf returns 1 for a text that opens with yes, -1 for one that opens with no, and else 0.
func sideOf(text string) int {
	words := append(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	switch words[0] {
	case "yes", "是", "是的":
		return 1
	case "no", "否", "不", "不是":
		return -1
	}
	return 0
}
