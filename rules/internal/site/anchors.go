package site

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// Added is what a generator adds to a page's anchors.
type Added struct {
	Anchors []string
	// Included are the files whose text, headings and all, is pasted into the page.
	Included []string
	// Unknown says that it may add others, which only it could tell. Starts has how some such anchors begin.
	Unknown bool
	Starts  []string
}

// code is left out, so that a sample of a tag is not taken for the tag.
var code = wording.Pattern("(?ms)^[ \\t>]*```.*?^[ \\t>]*```|`[^`\\n]+`")

var (
	// givesAnchor is what a template needs in order to put an anchor on a page: an id, a heading, or content from elsewhere.
	givesAnchor = wording.Pattern(`\b(?:id|name)\s*=|<h[1-6]|(?m:^#)|` +
		`\b(?:partial\w*|template|include\w*)\s|[rR]eadFile|\.Content|RenderShortcodes|\.Render\b`)
	templateHeading = wording.Pattern(`(?m)^#+ +([^{\n]*)\{[{%]`)
)

// mayAddAnchors reports whether the first of some templates that is there may add an anchor. One that is not in the workspace may.
func (s *Site) mayAddAnchors(names ...string) bool {
	i := slices.IndexFunc(names, s.files.IsFile)
	return i < 0 || givesAnchor().MatchString(s.files.Text(names[i]))
}

// startsOf returns how the anchor of each heading that has a template tag begins.
func startsOf(text string) (starts []string) {
	for _, m := range templateHeading().FindAllStringSubmatch(text, -1) {
		first, _, _ := strings.Cut(facts.Slug(m[1]), "-")
		starts = append(starts, first)
	}
	return starts
}

// AddedAnchors returns what the generator adds to a page, beyond the anchors that its text shows.
func (s *Site) AddedAnchors(file string) Added {
	return s.generator.addedAnchors(s, file, code().ReplaceAllString(s.files.Text(file), ""))
}

var (
	importLine = wording.Pattern(`(?m)^import\s[^;]*?from\s+['"]([^'"]+)['"]`)
	// ownComponent matches an import that adds no anchor: an image, a style, or a component that comes with the generator.
	ownComponent = wording.Pattern(`^(?:@theme/(?:Tabs|TabItem|Admonition|CodeBlock|Details|DocCardList)|` +
		`@docusaurus/.*|@astrojs/starlight/.*|astro:.*|.*\.(?:png|jpe?g|svg|webp|gif|css))$`)
)

// importsContent reports whether a page imports a component or another page, which may have any anchors.
func importsContent(text string) bool {
	imports := importLine().FindAllStringSubmatch(text, -1)
	return slices.ContainsFunc(imports, func(m []string) bool { return !ownComponent().MatchString(m[1]) })
}

// isEmpty matches a page that has nothing but comments, which a layout may fill.
var isEmpty = wording.Pattern(`^\s*(?:<!--[^>]*-->\s*)*$`)
