package config

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestSchemaIsPublishedAndDescribesEveryKey(t *testing.T) {
	if published, _ := os.ReadFile("../../../docs/sluice.schema.json"); !bytes.Equal(published, Schema()) {
		t.Error("docs/sluice.schema.json is out of date; run `sluice config --schema > docs/sluice.schema.json`")
	}
	if bytes.Contains(Schema(), []byte(`"description": ""`)) {
		t.Error("a key has no line in keys.txt")
	}
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	var s jsonschema.Schema
	if err := json.Unmarshal(Schema(), &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{
		"modle.name = 'a'", "limits.attempts = 0", "model.calls = 'x'", "model.seed = 'a'", "[[stages]]\n[[stages.stages]]\nchekcs = []",
		"rules.a = 3",
		"model = {name = ['a', 'b'], timeout = 30}", "vars.N = 3", "[[stages]]\nfor_each = [1, 'a']\ntask = 'a'",
		"[[stages]]\nfor_each = 3",
	}
	examples, _ := filepath.Glob("../../../examples/*/sluice.toml")
	for _, name := range examples {
		data, _ := os.ReadFile(name)
		texts = append(texts, string(data))
	}
	for _, text := range texts {
		values, _, err := parseTOML(text)
		if err != nil {
			t.Fatal(err)
		}
		if bySchema, byDecoder := resolved.Validate(values), decodeInto(nil, values, defaults()); (bySchema == nil) != (byDecoder == nil) {
			t.Errorf("%s\nthe schema says %v, and the decoder %v", text, bySchema, byDecoder)
		}
	}
}
