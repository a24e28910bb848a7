package facts_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func parse(t *testing.T, name, source string) *api.Document {
	t.Helper()
	doc, err := facts.Parse(name, []byte(source), api.FactNames())
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// pick returns a fact as JSON. "links.url" is that field of each link.
func pick(t *testing.T, doc *api.Document, path string) string {
	t.Helper()
	var all map[string]any
	data, _ := json.Marshal(doc)
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	fact, field, _ := strings.Cut(path, ".")
	value := all[fact]
	if list, ok := value.([]any); ok && field != "" {
		for i := range list {
			list[i] = list[i].(map[string]any)[field]
		}
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(out.String())
}

// In these sources ´ stands for a backquote.
var readings = []struct{ name, file, source, fact, want string }{
	{"joined words", "a.md", "Don't use well-known 3 x - y.", "words", "6"},
	{"transparent text", "a.md", `One <span style="color: transparent">two</span> three`, "words", "2"},
	{"a long pair of tags", "a.md", "One {% comment %}" + strings.Repeat("word ", 5000) + "{% endcomment %} two", "words", "2"},
	{"a long shortcode", "a.md", `One {{< chart data="` + strings.Repeat("word ", 5000) + `" >}} two`, "words", "2"},
	{"mixed scripts", "a.md", "我用oat milk煮粥。ひらがな", "words", "10"},
	{"markup inside a word", "a.md", "un*believ*able", "words", "1"},
	{
		"what is not prose", "a.md",
		"---\na: b c\n---\nOne ´two´ <code>x</code> <!-- y --> ![z](z.png) $q$ https://a.example/b_c_d\n\n    code", "words", "1",
	},
	{"emoji", "a.md", "☀️ 🎪", "words", "0"},
	{"footnotes", "a.md", "One[^n].\n\n[^n]: Two [three](b.md).", "words", "3"},
	{"wrapped lines", "a.md", "one\ntwo 中\n文", "text", `"one two 中文"`},
	{"escapes", "a.md", `a \* b &amp; c`, "text", `"a * b & c"`},
	{"bold in Chinese", "a.md", "这是**「重要」**的 snake_case_name", "text", `"这是「重要」的 snake_case_name"`},
	{
		"slugs", "a.md", "# A & b\n# A & b\n# 浇水（两次）\n# ´x´ y {#own}\n# İ\n# ´{#code}´",
		"headings.slug", `["a--b","a--b-1","浇水两次","own","i̇","code"]`,
	},
	{"id is no text", "a.md", "## Set up {: #go .big}", "headings.text", `["Set up"]`},
	{"jumps", "a.md", "### a\n# b\n#### c", "headings.jump", "[0,0,3]"},
	{"underlined", "a.md", "\nTwo\nlines\n===", "headings.line", "[2]"},
	{"section words", "a.md", "# A\none\n## B\ntwo three\n# C\n", "sections.words", "[4,2,0]"},
	{"section ends", "a.md", "# A\none\n## B\ntwo three\n# C\n", "sections.end_line", "[4,4,5]"},
	{"empty sections", "a.md", "# A\n<!-- x -->\n# B\n<img src=x>\n\n# C\n## D", "sections.empty", "[true,false,true,true]"},
	{"link columns", "a.md", "> 请读[图](a.md) [b][]\n\n[b]: b.md", "links.column", "[5,15]"},
	{
		"bare URLs", "a.md", "见https://a.example/x_y_z。(www.b.example/c) <m@c.example>",
		"links.url", `["https://a.example/x_y_z","http://www.b.example/c","mailto:m@c.example"]`,
	},
	{"HTML links", "a.md", `<a href="a.md?x=1&amp;y">The <b>a</b></a> <a :href="x">b</a>`, "links.text", `["The a"]`},
	{"prices", "a.md", "Pay $4 [a](a.md) or $6. 价格$4[b](b.md)或$六", "links.url", `["a.md","b.md"]`},
	{"math", "a.md", "$$\nH[k](t)\n\n# x\n$$\n\n$G[n](z)$", "links", "[]"},
	{"open math", "a.md", "$$\n\n# Title", "headings.text", `["Title"]`},
	{
		"MkDocs", "a.md", "!!! note \"T\"\n    [a](a.md)\n\n    === \"Tab\"\n\n        [b](b.md)\n\n[c](c.md)",
		"links.url", `["a.md","b.md","c.md"]`,
	},
	{"colon fences", "a.md", ":::tip[Mind this]\nBody\n:::\n::: details More\n:::", "text", `"Mind this\n\nBody\n\nMore"`},
	{
		"anchors", "a.md", "<a name='a'></a>\n\n<div ID=b>\n<input name=c>\n</div>\n\n´<a id=\"d\">´ <!-- <a id=\"e\"> -->",
		"anchors", `["a","b"]`,
	},
	{
		"HTML images", "a.md", "<p>\n<IMG\n src=\"a.png\"\n alt='A > B'>\n</p>",
		"images", `[{"alt":"A > B","broken":false,"column":1,"decorative":false,"external":false,"line":2,"unknown":false,"url":"a.png"}]`,
	},
	{
		"languages", "a.md", "´´´rust,ignore\n´´´\n~~~js{1,3}\n~~~\n´´´{.py}\n´´´\n´´´ title=\"x\"\n´´´",
		"code_blocks.lang", `["rust","js","py",""]`,
	},
	{"open fences", "a.md", "> ´´´\n> a\n\n´´´\nb\n´´´\n´´´´\n´´´", "code_blocks.unclosed", "[true,false,true]"},
	{"code in a list", "a.md", "- a\n  ´´´\n  b\n   c\n  ´´´", "code_blocks.text", `["b\n c"]`},
	{"tables", "a.md", "intro\n| a | b |\n|-|-|\n| ´x\\|y´ |", "tables", `[{"header":["a","b"],"line":2,"rows":[["x|y",""]]}]`},
	{"tasks", "a.md", "- [x] a\n- [ ] b\n- c", "tasks", `[{"done":true,"line":1,"text":"a"},{"done":false,"line":2,"text":"b"}]`},
	{"list items", "a.md", "1. a\n   - b\n\n   more\n2. c", "list_items.text", `["a","b","c"]`},
	{
		"sentences", "a.md", "See e.g. Dr. Lee's v1.2 (a.md). Use ´a. B´! 好。“是吗？”对",
		"sentences.text", `["See e.g. Dr. Lee's v1.2 (a.md).","Use a. B!","好。","“是吗？”","对"]`,
	},
	{"sentence lines", "a.md", "One. Two\nmore. Three.", "sentences.line", "[1,1,2]"},
	{
		"placeholders", "a.md", "TODO [Insert name] {OUT} Lorem ipsum 待补充。[请填写日期]\n\n填写项目名称...\n\n| a |\n|-|\n| tbd |",
		"placeholders.text", `["TODO","[Insert name]","{OUT}","Lorem ipsum","待补充","[请填写日期]","填写项目名称...","tbd"]`,
	},
	{
		"blanks in a letter", "a.md", "Dear [Name], [Customer's Name] [您的姓名] [Date](a.md) [name] 【日期】", "placeholders.text",
		`["[Name]","[Customer's Name]","[您的姓名]"]`,
	},
	{"not placeholders", "a.md", "´TODO´ todo list {{ NAME }} ${HOME} [Insert rows](a.md) 请填写用户名，等待补充。", "placeholders", "[]"},
	{
		"shortcodes", "a.md",
		"One {{< a b=\"c d\"\n  e=\"f\" >}} two.\n\n{{% note %}}\nThree.\n{{% /note %}}\n\n{{< highlight go >}}\nvar x\n{{< /highlight >}}",
		"words", "3",
	},
	{"Liquid", "a.md", "{% if a %}One{% endif %} {# no #}\n\n{% comment %}\nno\n{% endcomment %}", "text", `"One"`},
	{"a tag shapes no table", "a.md", "| A | B |\n|-|-|\n| {{ a | b }} | c |", "tables.rows", `[[["{{ a | b }}","c"]]]`},
	{"half a tag in code", "a.md", "´{{´ one ´}}´ two", "words", "2"},
	{"a tag as a link's target", "a.md", "[a]({{< ref \"b c.md\" >}})", "links.url", `["{{< ref \"b c.md\" >}}"]`},
	{"attribute lists", "a.md", "# A {.b}\n\nOne *two*{: #c } three\n{: #d .e }", "anchors", `["a","c","d"]`},
	{"an alert's marker", "a.md", "> [!NOTE]\n> One", "text", `"One"`},
	{"prose keeps its place after markup", "a.md", "茶 {{< a >}} b :smile: c ./d/e.md f", "prose.column", "[1,12,22,33]"},
	{"ESM", "a.mdx", "import A from './a'\nexport const b = {\n\n  c: '}',\n}\n\nOne {b.c} {/* two */}", "text", `"One"`},
	{
		"JSX", "a.mdx", "<A b={{ c: '>' }}\n   d=\"e\">\n    ## H\n    one <B c={1 > 0}>two</B>\n      three\n\n      - four\n</A>",
		"text", `"H\n\none two three\n\nfour"`,
	},
	{
		"no indented code", "a.mdx", "<A>\n\n      ´´´js\n    a\n      ´´´\n\n    b\n</A>",
		"code_blocks", `[{"fenced":true,"lang":"js","line":3,"text":"a","unclosed":false}]`,
	},
	{"YAML dates", "a.md", "---\na: 2026-01-02\nb: '2026-01-02'\n1: .nan\n---", "meta", `{"1":"NaN","a":"2026-01-02","b":"2026-01-02"}`},
	{"TOML", "a.md", "+++\na = 2026-01-02\n[[b]]\nc = 1\n+++", "meta", `{"a":"2026-01-02","b":[{"c":1}]}`},
	{"JSON", "a.md", "{\n \"a\": \"}\"\n}\n\nText", "meta", `{"a":"}"}`},
	{"a rule is no front matter", "a.md", "---\n\n# Title\n\n---\n", "headings.text", `["Title"]`},
	{"YAML stream", "a.YML", "a: 1\n---\na: 2", "data", `[{"a":1},{"a":2}]`},
	{"plain text", "a.txt", "# not\n  a heading\n\nTwo", "paragraphs.text", `["# not a heading","Two"]`},
	{"old Mac lines", "a.md", "# A\r\r# B", "headings.line", "[1,3]"},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			doc := parse(t, c.file, strings.ReplaceAll(c.source, "´", "`"))
			if got := pick(t, doc, c.fact); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", c.fact, got, c.want)
			}
			if doc.Syntax != nil {
				t.Errorf("unexpected %+v", doc.Syntax)
			}
		})
	}
}

func TestASentenceHasItsOwnColumnAfterAnEscape(t *testing.T) {
	doc, err := facts.Parse("a.md", []byte("A &amp; B. Go \\* on. Stop TODO.\n\nR&D. C &lt; D. End.\n"), api.FactNames())
	if err != nil {
		t.Fatal(err)
	}
	var columns []int
	for _, span := range slices.Concat(doc.Sentences, doc.Placeholders) {
		columns = append(columns, span.Column)
	}
	if !slices.Equal(columns, []int{1, 12, 22, 1, 6, 16, 27}) {
		t.Error(columns)
	}
}

func TestBrokenDataIsLocated(t *testing.T) {
	for _, c := range []struct {
		file, source string
		line         int
	}{
		{"a.md", "---\na: 1\nb: c: d\n---\n", 3},
		{"a.md", "---\na: 1\na: 2\n---\n", 3},
		{"a.md", "---\ntitle: never closed\n\n# Text", 1},
		{"a.md", "---\ntitle:no space\n---\n", 2},
		{"a.md", "+++\na = 1\nb = \n+++\n", 3},
		{"a.md", "{\n\"a\": 1,\n}\n", 3},
		{"a.json", "{\n\"a\": 1\n} x", 3},
		{"a.json", "", 1},
		{"a.json", strings.Repeat("[", 300) + strings.Repeat("]", 300), 1},
	} {
		// No rule need read meta for the fault to be seen.
		doc, err := facts.Parse(c.file, []byte(c.source), nil)
		if err != nil || doc.Syntax == nil || doc.Syntax.Line != c.line {
			t.Errorf("%.40q: got %+v, %v; want a finding at line %d", c.source, doc.Syntax, err, c.line)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.md", strings.Repeat("a", facts.MaxSize+1), "limit of 8 MiB"},
		{"a.md", strings.Repeat("> ", 300) + "a", "nest more than 200"},
		{"a.md", strings.Repeat("![", 300) + "a" + strings.Repeat("](b)", 300), "more than 200 deep"},
		{"a.md", strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + "\n" + strings.Repeat("b\n", 4000), "more than 250000 cells"},
		{"a.mdx", strings.Repeat("<a b={\n\n", 50_000), "never closed"},
		{"a.toml", "a = " + strings.Repeat("[", 100_000), "more than 200 deep"},
		{"a.toml", "a = " + strings.Repeat(`["]",`, 100_000), "more than 200 deep"},
		{"a.toml", strings.Repeat("a.", 100_000) + "a = 1", "more than 200 deep"},
		{"a.md", "one\ncaf\xe9 au lait", "line 2 is not valid UTF-8"},
		{"a.md", "\xa4\xa4\xa4\xe5\xa6\x72", "name its encoding"},
		{"a.md", "\x89PNG\x00\x00\x00", "not a text file"},
	} {
		doc, err := facts.Parse(c.file, []byte(c.source), api.FactNames())
		got := ""
		if err != nil {
			got = err.Error()
		} else if doc.Syntax != nil {
			got = doc.Syntax.Message
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.20q: got %q, want %q", c.source, got, c.want)
		}
	}
}
