package config

import (
	"strings"
	"testing"
)

func TestAnEditChangesNothingElse(t *testing.T) {
	const refused = "yourself"
	for _, c := range []struct {
		edit                    func([]byte, string, string) ([]byte, error)
		file, key, source, want string
	}{
		{WithPack, "", "", "a", "extends = [\"a\"]\n"},
		{WithPack, "#:schema s\n[rules]\n", "", "a", "#:schema s\nextends = [\"a\"]\n\n[rules]\n"},
		{WithPack, "extends = [] # none\n", "", "a", "extends = [\"a\"] # none\n"},
		{WithPack, "extends = 'a' # ]\r\n", "", "b", "extends = ['a', \"b\"] # ]\r\n"},
		{WithPack, "extends = 'a'\n", "a", "", "extends = []\n"},
		{WithPack, "extends = [\n  'a', # first\n  'b',\n]\n", "b", "c", "extends = [\n  'a', # first\n  \"c\",\n]\n"},
		{WithPack, "extends = ['a', 'b']\n", "a", "", "extends = ['b']\n"},
		{WithPack, "[extends]\n", "", "a", refused},
		{WithPack, "extends = [[1]]\n", "a", "a", refused},
		{WithModule, "# 茶\n", "茶", `.\a`, "# 茶\n\n[modules]\n\"茶\" = \".\\\\a\"\n"},
		{WithModule, "[modules]\na = 'x' # why\n\n[rules]\n", "b", "y", "[modules]\na = 'x' # why\nb = \"y\"\n\n[rules]\n"},
		{WithModule, "[modules]\na = 'x' # why\n", "a", "y", "[modules]\na = \"y\" # why\n"},
		{WithModule, "modules = { a = 'x' }\n", "a", "y", "modules = { a = \"y\" }\n"},
		{WithModule, "[modules]\na = 'x'\nb = 'y'\n", "a", "", "[modules]\nb = 'y'\n"},
		{WithModule, "modules = { a = 'x', b = 'y' }\n", "a", "", refused},
		{WithModule, "modules = { a = 'x' }\n", "b", "y", refused},
	} {
		got, err := c.edit([]byte(c.file), c.key, c.source)
		if string(got) != c.want && (c.want != refused || err == nil || !strings.Contains(err.Error(), refused)) {
			t.Errorf("%q with %q and %q: got %q, %v; want %q", c.file, c.key, c.source, got, err, c.want)
		}
	}
}
