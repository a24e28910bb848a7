package vale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/ini.v1"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// switchIn returns whether a section switches a rule on, and at what level. IsNamed says that it has the rule's own key.
func switchIn(section *ini.Section, r *Rule) (on bool, level rules.Severity, isNamed bool) {
	if section.HasKey(r.Vale) {
		value := section.Key(r.Vale).Value()
		return isOn(value), cmp.Or(severities[value], r.Severity), true
	}
	style, _, _ := strings.Cut(r.Vale, ".")
	return slices.Contains(listOf(section, "BasedOnStyles"), style), r.Severity, false
}

// setFiles gives a rule the globs that it reads and leaves out. Of the sections that match a file the later counts, except that
// a rule's own key outlasts a list of styles. Where globs cannot say that, the rule reads more files, and never fewer.
func (s *Setup) setFiles(r *Rule) {
	var named, refused []string // These are the globs of the sections with the rule's own key, and of those where it says NO.
	for _, section := range s.sections {
		on, _, isNamed := switchIn(section, r)
		for _, glob := range s.globs(section.Name()) {
			isWithin := func(other string) bool { return covers(other, glob) }
			isAround := func(other string) bool { return covers(glob, other) }
			isOutlasted := slices.ContainsFunc(named, isWithin) || !on && slices.ContainsFunc(named, isAround)
			if !isNamed && (isOutlasted || !section.HasKey("BasedOnStyles")) {
				continue
			}
			if isNamed {
				named, refused = append(named, glob), slices.DeleteFunc(refused, isAround)
			}
			if isNamed && !on {
				refused = append(refused, glob)
			}
			if on {
				r.include(glob, refused)
			} else if r.Files != nil {
				r.Files, r.Exclude = slices.DeleteFunc(r.Files, func(other string) bool { return other == glob }), append(r.Exclude, glob)
			}
		}
	}
}

// include has a rule read the files of a glob, less those of the refused globs. It gives up any exclusion that would hide them all.
func (r *Rule) include(glob string, refused []string) {
	hidesAll := func(other string) bool { return covers(other, glob) }
	if i := slices.IndexFunc(r.Exclude, hidesAll); i >= 0 && r.Exclude[i] != glob {
		r.Lost = append(r.Lost, fmt.Sprintf("the exclusion of %s, since it is on in %s", r.Exclude[i], glob))
	}
	for _, other := range refused {
		if !slices.Contains(r.Exclude, other) {
			r.Exclude = append(r.Exclude, other)
		}
	}
	r.Files, r.Exclude = append(r.Files, glob), slices.DeleteFunc(r.Exclude, hidesAll)
}

// setLevel gives a rule the gravest of its sections' levels, since it can have only one.
func (s *Setup) setLevel(r *Rule) {
	var levels []rules.Severity
	for _, section := range s.sections {
		if on, level, _ := switchIn(section, r); on {
			levels = append(levels, level)
		}
	}
	r.Severity = rules.Info
	for _, level := range levels {
		if r.Severity.IsBelow(level) {
			r.Severity = level
		}
	}
	if len(slices.Compact(levels)) > 1 {
		r.Lost = append(r.Lost, "the lesser level that a section gives it")
	}
}

// covers reports whether one glob matches all that another does, as far as their text shows.
func covers(glob, other string) bool {
	return glob == other || doublestar.MatchUnvalidated(glob, other)
}

var lastStar = wording.Pattern(`(^|/)\*([^*/][^/]*)?$`)

// globs converts a section's glob, in which a star crosses folders. A glob with no extension stands for Markdown.
func (s *Setup) globs(glob string) []string {
	if glob = strings.TrimPrefix(glob, "./"); strings.HasSuffix(glob, "*") {
		glob = strings.TrimRight(glob, "*") + "*.{md,mdx}"
	}
	glob = strings.ReplaceAll(lastStar().ReplaceAllString(strings.ReplaceAll(glob, "**.", "*."), "$1**/*$2"), "**/**/", "**/")
	globs := []string{glob}
	_, braced, _ := strings.Cut(glob, ".{")
	for _, extension := range slices.Sorted(maps.Keys(s.formats)) {
		if stem, ok := strings.CutSuffix(glob, "."+s.formats[extension]); ok {
			globs = append(globs, stem+"."+extension)
		} else if braced != "" && slices.Contains(strings.Split(strings.TrimSuffix(braced, "}"), ","), s.formats[extension]) {
			globs = append(globs, strings.TrimSuffix(glob, "{"+braced)+extension)
		}
	}
	return globs
}
