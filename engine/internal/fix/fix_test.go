package fix_test

import (
	"testing"
	"testing/fstest"

	"sluice.example/sluice/engine/internal/fix"
	"sluice.example/sluice/rules"
)

func TestWhatAFixChanges(t *testing.T) {
	rule, err := new(rules.Compiler).Line(`prefer({"utilise": "use"})`)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ text, other, want string }{
		"only the word":                {"\ufeffWe utilise it.\r\n\r\n`utilise`\r\n", "", "\ufeffWe use it.\r\n\r\n`utilise`\r\n"},
		"a heading":                    {"# We utilise it\n", "[a](a.md)", "# We use it\n"},
		"no heading that is linked to": {"# We utilise it\n\nWe utilise it.\n", "[a](a.md#we-utilise-it)", "# We utilise it\n\nWe use it.\n"},
	} {
		files := fstest.MapFS{"a.md": {Data: []byte(c.text)}, "b.md": {Data: []byte(c.other)}}
		fixer := fix.Fixer{Files: rules.TreeOptions{FS: files}, Rules: []*rules.Rule{rule}}
		if repair, err := fixer.File(t.Context(), "a.md"); err != nil || string(repair.After) != c.want || len(repair.Mended) != 1 {
			t.Errorf("%s: got %q with %d mended, %v", name, repair.After, len(repair.Mended), err)
		}
	}
}
