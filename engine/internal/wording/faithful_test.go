package wording

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDriftPassesOnlyTheSameMeaning(t *testing.T) {
	for source, replies := range map[string]map[string]string{
		"The valve does not close the tank, but it does stop the pump.": {
			"The valve doesn't shut the tank, but it does halt the pump.":         "",
			"The valve closes the tank but does not stop the pump.":               "denied",
			"The valve closes the tank and stops the pump.":                       `loses "not"`,
			"The valve does not close the water tank, but it does stop the pump.": `adds "water"`,
		},
		"Paper filters are roughly 30 times slower than steel ones, so the press is a poor choice for cafés.": {
			"Paper filters are about 30 times slower than steel ones, making the press unsuitable for cafés.": "",
			"Paper filters are 30 times slower than steel ones, so the press is a poor choice for cafés.":     `loses "roughly"`,
			"Paper filters are roughly 3 times slower than steel ones, so the press is a poor choice.":        `adds "3"`,
			"Paper filters are roughly 30 times faster than steel ones, so the press is a poor choice.":       `adds "faster"`,
			"The press is roughly 30 times slower than steel ones, so it is a poor choice for cafés.":         `loses "Paper filters"`,
		},
		"timeout goes from 3 to 6 minutes, set with `--wait`": {
			"The timeout goes from three to six minutes, and is set with `--wait`.": "",
			"The timeout goes from 6 to 3 minutes, and is set with `--wait`.":       "another order",
			"The timeout goes from 3 to 6 hours, and is set with `--wait`.":         `adds "hours"`,
			"The timeout goes from 3 to 6 minutes, and is set with `--delay`.":      "adds",
			"The timeout goes from 3 to 6 minutes, and is set with --wait.":         "adds",
		},
		"empty the drum, then close the lid": {
			"Empty the drum: closed the lid.":                 "instruction",
			"Empty the drum, and then shut the lid.":          "",
			"Empty the drum, and then the lid is closed.":     "instruction",
			"Empty the drum, then close the lid of the drum.": `adds "drum"`,
		},
		"The router calls the handler.": {
			"The handler is called by the router.": "what does what", // true, but words alone cannot tell
			"The router is called by the handler.": "what does what",
			"The handler calls the router.":        "what does what",
			"It calls the handler.":                `loses "router"`,
		},
		"产品保修两年，期限从购买当天算起。": {
			"该产品保修两年，期限自购买当天算起。":          "",
			"产品保修三年，期限从购买当天算起。":           "adds",
			"产品不保修两年，期限从购买当天算起。":          "adds",
			"产品保修两年，包括全部配件和运费，期限从购买当天算起。": "adds",
		},
	} {
		for reply, want := range replies {
			if got := Drift(reply, source); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%q: got %q, want %q", reply, got, want)
			}
		}
	}
}

func TestASentenceNeverDriftsFromItself(t *testing.T) {
	words := strings.Fields("not the pump 3 1,000 `a b` --flag by , . ? if Rust 水 不 over ( can't -5 a/b 50%")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " ")
		if why := Drift(text, text) + Invention(text, text); why != "" {
			t.Fatalf("%q: %s", text, why)
		}
		if joined := strings.Join(Sentences(text), " "); joined != text {
			t.Fatalf("%q was split into %q", text, joined)
		}
	})
}

func TestSentences(t *testing.T) {
	got := Sentences("run `a. b` first. then wait, e.g. an hour (no. really). It is 1.5 kW! 水开了。再等。")
	if want := []string{"run `a. b` first.", "then wait, e.g. an hour (no. really).", "It is 1.5 kW!", "水开了。", "再等。"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
