package dataformat_test

import (
	"reflect"
	"strings"
	"testing"

	"sluice.example/sluice/rules/dataformat"
)

func TestEachFormatGivesTheSameValues(t *testing.T) {
	want := map[string]any{"n": 1, "x": 1.5, "list": []any{"a", true}, "table": map[string]any{"键": "值"}}
	for format, text := range map[string]string{
		"json": `{"n": 1, "x": 1.5, "list": ["a", true], "table": {"键": "值"}}`,
		"yaml": "n: 1\nx: 1.5\nlist: [a, true]\ntable:\n  键: 值\n",
		"toml": "n = 1\nx = 1.5\nlist = ['a', true]\n[table]\n'键' = '值'\n",
	} {
		if got, mistake := dataformat.Parse(format, text); mistake != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", format, got, mistake)
		}
	}
}

func TestAMistakeIsPlacedOnItsLine(t *testing.T) {
	for format, text := range map[string]string{
		"json": "{\n\"a\": 1,\n\"b\": oops\n}", "yaml": "a: 1\nb: 2\nc: d: e\n", "toml": "a = 1\nb = 2\nc = oops\n",
	} {
		_, mistake := dataformat.Parse(format, text)
		if mistake == nil || strings.Count(text[:mistake.Offset], "\n") != 2 || mistake.Suggestion == "" {
			t.Errorf("%s: got %+v", format, mistake)
		}
	}
	if _, mistake := dataformat.Parse("json", strings.Repeat("[", 300)+strings.Repeat("]", 300)); mistake == nil {
		t.Error("values that nest too deep were read")
	}
}
