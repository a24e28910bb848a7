package chat

import (
	"encoding/json"
	"errors"
	"testing"
)

type keptAnswers map[string]json.RawMessage

func (k keptAnswers) Answer(key string) (json.RawMessage, bool) { return k[key], k[key] != nil }

func (k keptAnswers) Answered(key string, value json.RawMessage) error {
	k[key] = value
	return nil
}

func TestOnlyASoundAnswerIsRemembered(t *testing.T) {
	answers, calls := keptAnswers{"key": json.RawMessage(`"of another type"`)}, 0
	ask := func() (int, error) {
		if calls++; calls == 1 {
			return 0, ErrUnavailable
		}
		return 7, nil
	}
	if _, err := Remember(answers, "key", ask); !errors.Is(err, ErrUnavailable) {
		t.Fatal(err)
	}
	for range 2 {
		if answer, err := Remember(answers, "key", ask); answer != 7 || err != nil || calls != 2 {
			t.Fatalf("got %d, %v after %d calls", answer, err, calls)
		}
	}
}
