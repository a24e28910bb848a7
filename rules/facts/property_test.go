package facts_test

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func init() {
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
}

var fragments = []string{
	"\n", "\n", "\n\n", " ", "    ", "\t", "# ", "## ", "===", "---", "+++", "- ", "1. ", "> ", "- [x] ",
	"word", "中文。", "Two. Three", "TODO", "é",
	"[a](b.md#c)", "![a](b)", "[", "](x)", "[r]", "[r]: u", "[^1]", "[^1]: ", "`", "`c`", "```", "```go",
	"*", "**", "_", "\\", "&amp;", "|", "|-|-|",
	"$", "$$", ":::", ":::tip T", "!!! note \"T\"", "{#id}", "{", "}", "<A b={c}>", "</A>",
	"<a href=\"x\" id=y>", "<img src=a>", "<!--", "-->",
	"<!-- sluice-disable-next-line r -->", "import a", "a: b", "https://a.example/b_c", "<code>", "\"",
}

func documents() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 40), func(parts []string) string { return strings.Join(parts, "") })
}

var names = []string{"a.md", "a.mdx", "a.txt", "a.yaml", "a.json", "a.toml"}

func TestInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if err := invariants(rapid.SampledFrom(names[:3]).Draw(t, "name"), documents().Draw(t, "source")); err != nil {
			t.Fatal(err)
		}
	})
}

// The quick reading of front matter may be unsure, but never wrong.
func TestFrontMatterIsJudgedAlikeWhenUnread(t *testing.T) {
	pieces := strings.Split("a: |b: |a: |\n|\n|x|中|: |:| #|['|']|','|', '|'|\"|\t| |[|{|-|&|\u0085|\u2028|\u3000|null|true", "|")
	rapid.Check(t, func(t *rapid.T) {
		front := "title: " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 7).Draw(t, "pieces"), "")
		if err := invariants("a.md", "---\n"+front+"\n---\n"); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for i, c := range readings {
		f.Add(uint8(i%2), strings.ReplaceAll(c.source, "´", "`"))
	}
	f.Fuzz(func(t *testing.T, format uint8, source string) {
		if err := invariants(names[int(format)%len(names)], source); err != nil {
			t.Fatal(err)
		}
	})
}

func invariants(name, source string) error {
	doc, err := facts.Parse(name, []byte(source), api.FactNames())
	if err != nil && strings.Contains(err.Error(), "parser failed") {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // a refusal is a right answer
	}
	if _, err := facts.Blocks(doc.Raw); err != nil && strings.Contains(err.Error(), "parser failed") {
		return err
	}
	unix := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(doc.Raw)
	if err := positionsInside(doc, strings.Split(unix, "\n")); err != nil {
		return err
	}
	if got := api.CountWords(doc.Text); got != doc.Words {
		return fmt.Errorf("words is %d, and text has %d", doc.Words, got)
	}

	// Asking for fewer facts does not change those that are asked for.
	few, err := facts.Parse(name, []byte(source), []string{"links", "images", "code_blocks"})
	if err != nil || !reflect.DeepEqual(skimmed(few), skimmed(doc)) {
		return fmt.Errorf("fewer facts differ (%w):\n%+v\n%+v", err, skimmed(few), skimmed(doc))
	}

	// A BOM and CRLF change no fact but raw and sha256.
	windows, err := facts.Parse(name, []byte("\ufeff"+strings.ReplaceAll(unix, "\n", "\r\n")), api.FactNames())
	if err != nil {
		return err
	}
	if windows.Raw, windows.SHA256 = doc.Raw, doc.SHA256; !reflect.DeepEqual(windows, doc) {
		return fmt.Errorf("CRLF differs:\n%+v\n%+v", windows, doc)
	}
	return nil
}

func skimmed(doc *api.Document) []any {
	if doc == nil {
		return nil
	}
	return []any{doc.Headings, doc.Links, doc.Images, doc.CodeBlocks, doc.Anchors, doc.Waivers, doc.Syntax == nil}
}

func positionsInside(doc *api.Document, lines []string) error {
	for field, list := range reflect.ValueOf(*doc).Fields() {
		if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct || field.Name == "Waivers" {
			continue
		}
		for _, element := range list.Seq2() {
			line, column := int(element.FieldByName("Line").Int()), 1
			if c := element.FieldByName("Column"); c.IsValid() {
				column = int(c.Int())
			}
			if line < 1 || line > len(lines) || column < 1 || column > utf8.RuneCountInString(lines[line-1])+1 {
				return fmt.Errorf("%s has %+v, outside the file", field.Name, element)
			}
		}
	}
	for _, span := range doc.Prose {
		if rest := string([]rune(lines[span.Line-1])[span.Column-1:]); !strings.HasPrefix(rest, span.Text) {
			return fmt.Errorf("prose %+v is not what the source has: %q", span, rest)
		}
	}
	return nil
}
