// Package api holds the words that the engine, rules and guests share:
// a [Document] of facts, the [Pass] a checker reads, and its [Finding]s.
// It imports only the standard library, so that it compiles into a guest.
package api

// A Document is the facts of one file. Lines and columns count from 1 in the
// file as saved, and columns count characters. A fact that nobody asked for
// may be left empty. Checkers share documents and must not change them.
type Document struct {
	Path   string `json:"path" expr:"path" doc:"Path in the workspace, with forward slashes"`
	Format string `json:"format" expr:"format" doc:"markdown, mdx, json, yaml, toml or text"`
	SHA256 string `json:"sha256" expr:"sha256" doc:"Digest of the bytes read"`
	Raw    string `json:"raw" expr:"raw" doc:"The decoded source"`
	Text   string `json:"text" expr:"text" doc:"The prose alone: no code, markup, comments or link targets"`
	Words  int    `json:"words" expr:"words" doc:"Words of prose; each Han or kana character is one"`

	Meta map[string]any `json:"meta" expr:"meta" doc:"Front matter; empty when there is none"`
	Data any            `json:"data" expr:"data" doc:"The value of a JSON, YAML or TOML file; the rows of CSV, TSV or JSON Lines"`

	Headings   []Heading   `json:"headings" expr:"headings" doc:"Every heading"`
	Sections   []Section   `json:"sections" expr:"sections" doc:"What lies under each heading, subsections included"`
	Links      []Link      `json:"links" expr:"links" doc:"Markdown links, bare URLs and <a href> tags"`
	Images     []Image     `json:"images" expr:"images" doc:"Markdown images and <img> tags"`
	CodeBlocks []CodeBlock `json:"code_blocks" expr:"code_blocks" doc:"Fenced and indented code"`
	Tables     []Table     `json:"tables" expr:"tables" doc:"GFM tables"`
	Tasks      []Task      `json:"tasks" expr:"tasks" doc:"List items with a check box"`
	Cells      []Cell      `json:"cells" expr:"cells" doc:"The cells of the tables"`
	Emphasis   []Emphasis  `json:"emphasis" expr:"emphasis" doc:"Italic, bold and struck-out text"`
	HTML       []Tag       `json:"html" expr:"html" doc:"The opening tags of raw HTML and JSX"`

	Paragraphs   []Span `json:"paragraphs" expr:"paragraphs" doc:"Paragraphs, those in lists and quotes too" more:"depth quoted"`
	Sentences    []Span `json:"sentences" expr:"sentences" doc:"The sentences of the paragraphs" more:"depth quoted"`
	ListItems    []Span `json:"list_items" expr:"list_items" doc:"The first paragraph of each list item" more:"marker depth quoted"`
	Lines        []Span `json:"lines" expr:"lines" doc:"The lines of the source"`
	Placeholders []Span `json:"placeholders" expr:"placeholders" doc:"TODO, [insert ...], {VAR}, 待补充 and the like, outside code"`
	CodeSpans    []Span `json:"code_spans" expr:"code_spans" doc:"Inline code"`
	Prose        []Span `json:"prose" expr:"prose" doc:"Each unbroken run of prose, exactly as the source has it"`

	UndefinedReferences []Span `json:"undefined_references" expr:"undefined_references" doc:"Each [text][label] and [^note] that nothing defines; the text is its label"` //nolint:lll // A tag cannot be split.

	Anchors []string `json:"anchors" expr:"anchors" doc:"What a link's #fragment can name: slugs and HTML ids"`

	// Blank reports that a reader would see nothing of the file. It is computed with the sections.
	Blank bool `json:"-" expr:"-"`
	// Syntax is set when the front matter, or a data file, does not parse.
	Syntax *Finding `json:"-" expr:"-"`
	// Markup has what stands among the prose and is none: template tags, attribute lists, labels, paths and the like.
	// It is computed with the prose.
	Markup []Span `json:"-" expr:"-"`
	// Searchable is the prose in the form that avoid and prefer search. It is computed with the prose, and only Sluice reads it.
	Searchable any `json:"-" expr:"-"`
	// Waivers are the document's comments that switch a rule off.
	Waivers []Waiver `json:"-" expr:"-"`
}

// A Heading is a heading's place in the outline.
type Heading struct {
	Level int    `json:"level" expr:"level"`
	Text  string `json:"text" expr:"text"`
	// Slug is GitHub's anchor for the heading, or the {#id} it was given.
	Slug string `json:"slug" expr:"slug"`
	Line int    `json:"line" expr:"line"`
	// Jump is how many levels deeper it is than the heading before.
	Jump int `json:"jump" expr:"jump"`
	// Duplicate reports that an earlier heading has the same text.
	Duplicate bool `json:"duplicate" expr:"duplicate"`
	// Anchor is what a link to it names on its site. It is Slug unless the site's generator makes another.
	Anchor string `json:"-" expr:"-"`
}

// A Section runs from a heading to the next of its level or above.
// Words and Text leave out its own heading.
type Section struct {
	Title   string `json:"title" expr:"title"`
	Level   int    `json:"level" expr:"level"`
	Line    int    `json:"line" expr:"line"`
	EndLine int    `json:"end_line" expr:"end_line"`
	Words   int    `json:"words" expr:"words"`
	Text    string `json:"text" expr:"text"`
	// Empty reports that it holds nothing but headings and comments.
	Empty bool `json:"empty" expr:"empty"`
}

// A Link is broken when its local target or anchor is not there.
// External links are never fetched.
type Link struct {
	URL      string `json:"url" expr:"url"`
	Text     string `json:"text" expr:"text"`
	Line     int    `json:"line" expr:"line"`
	Column   int    `json:"column" expr:"column"`
	External bool   `json:"external" expr:"external"`
	Broken   bool   `json:"broken" expr:"broken"`
	// Unknown says that only the site's generator could tell where it leads. It is then not Broken.
	Unknown bool `json:"unknown" expr:"unknown"`
	// Kind is how it is written: "inline", "reference", "bare", "autolink" in angle brackets, "html" or "template".
	Kind string `json:"kind" expr:"kind"`
	// Page is the file that it leads to, if that is known.
	Page string `json:"-" expr:"-"`
	// Problem says why the link is broken, and Hint how to mend it.
	Problem string `json:"-" expr:"-"`
	Hint    string `json:"-" expr:"-"`
	// Meant is the address corrected, if it is certain what was meant.
	Meant string `json:"-" expr:"-"`
	// End is the place just after the link.
	End Position `json:"-" expr:"-"`
	// Target is where URL stands, which for a reference link is in its definition. It is zero if the source has it with escapes.
	Target Position `json:"-" expr:"-"`
}

// An Image is broken when its local file is not there.
type Image struct {
	URL      string `json:"url" expr:"url"`
	Alt      string `json:"alt" expr:"alt"`
	Line     int    `json:"line" expr:"line"`
	Column   int    `json:"column" expr:"column"`
	External bool   `json:"external" expr:"external"`
	Broken   bool   `json:"broken" expr:"broken"`
	// Unknown is as for a [Link].
	Unknown bool `json:"unknown" expr:"unknown"`
	// Decorative says that its tag asks a screen reader to pass over it: with alt="", aria-hidden or a role.
	Decorative bool `json:"decorative" expr:"decorative"`
	// End is the place just after the image.
	End Position `json:"-" expr:"-"`
}

// A CodeBlock is fenced or indented code. Line is its opening fence's.
type CodeBlock struct {
	Lang   string `json:"lang" expr:"lang"`
	Text   string `json:"text" expr:"text"`
	Line   int    `json:"line" expr:"line"`
	Fenced bool   `json:"fenced" expr:"fenced"`
	// Unclosed reports a fence that is never closed.
	Unclosed bool `json:"unclosed" expr:"unclosed"`
}

// A Table holds the text of its cells.
type Table struct {
	Header []string   `json:"header" expr:"header"`
	Rows   [][]string `json:"rows" expr:"rows"`
	Line   int        `json:"line" expr:"line"`
}

// A Task is a list item with a check box.
type Task struct {
	Text string `json:"text" expr:"text"`
	Done bool   `json:"done" expr:"done"`
	Line int    `json:"line" expr:"line"`
}

// A Cell is one of a table.
type Cell struct {
	Text   string `json:"text" expr:"text"`
	Header bool   `json:"header" expr:"header"`
	Line   int    `json:"line" expr:"line"`
	Column int    `json:"column" expr:"column"`
	// End is the place just after the text.
	End Position `json:"-" expr:"-"`
}

// An Emphasis is text between two marks.
type Emphasis struct {
	Text string `json:"text" expr:"text"`
	// Marker is *, _, **, __, ~ or ~~.
	Marker string `json:"marker" expr:"marker"`
	Strong bool   `json:"strong" expr:"strong"`
	Line   int    `json:"line" expr:"line"`
	Column int    `json:"column" expr:"column"`
	// End is the place just after the closing mark.
	End Position `json:"-" expr:"-"`
}

// A Tag opens an element. Name is in lower case, except in MDX, and Text is the tag as it is written.
type Tag struct {
	Name   string `json:"name" expr:"name"`
	Text   string `json:"text" expr:"text"`
	Line   int    `json:"line" expr:"line"`
	Column int    `json:"column" expr:"column"`
	// End is the place just after the tag.
	End Position `json:"-" expr:"-"`
}

// A Span is a piece of text and the place where it starts.
type Span struct {
	Text   string `json:"text" expr:"text"`
	Line   int    `json:"line" expr:"line"`
	Column int    `json:"column" expr:"column"`
	// Marker is a list item's bullet, or its number with its dot.
	Marker string `json:"marker,omitempty" expr:"marker"`
	// Depth counts the lists around a list item, a paragraph or a sentence, and Quoted says that it is in a block quote.
	Depth  int  `json:"depth,omitempty" expr:"depth"`
	Quoted bool `json:"quoted,omitempty" expr:"quoted"`
	// End is the place just after the text. It is zero for one of the lines, and inside a guest.
	End Position `json:"-" expr:"-"`
	// Verbatim says that the text is code or source, and not the prose at its place.
	Verbatim bool `json:"-" expr:"-"`
}

// A Backlink is a link from another page.
type Backlink struct {
	Path string `json:"path" expr:"path"`
	Text string `json:"text" expr:"text"`
	URL  string `json:"url" expr:"url"`
	Line int    `json:"line" expr:"line"`
}

// A Position is a place in a file. Both numbers count from 1, so the zero value is no place.
type Position struct{ Line, Column int }

// A Waiver switches one rule off for some lines, or for the file if Line is 0.
type Waiver struct {
	// Rule is a rule's name or PACK/*. If Vale is set, it is Style.Rule, Style, or empty for all.
	Rule string
	Vale bool
	// Matches, unless it is empty, is a list in quotes of the only texts that it is for.
	Matches string
	Line    int
	// EndLine is the last of several lines, or else 0. At is the comment's own line.
	EndLine, At int
}

// FactNames lists every fact of a [Document], by the name that rules use.
func FactNames() []string {
	return []string{
		"path", "format", "sha256", "raw", "text", "words", "meta", "data",
		"headings", "sections", "links", "images", "code_blocks", "tables", "tasks",
		"paragraphs", "sentences", "list_items", "lines", "placeholders", "code_spans", "prose", "anchors",
		"cells", "emphasis", "html", "undefined_references",
	}
}
