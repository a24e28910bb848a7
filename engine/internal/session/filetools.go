package session

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

func (s *Stage) pageSize() int { return cmp.Or(s.PageSize, 16<<10) }

// pages cuts a text at line ends where it can.
func (s *Stage) pages(text string) (pages []string) {
	size := s.pageSize()
	for len(text) > size {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end < size/2 {
			for end = size; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}

func (s *Stage) firstPage(text string) string {
	pages := s.pages(text)
	if len(pages) == 1 {
		return text
	}
	return fmt.Sprintf("%s\n[%d more bytes are not shown; ask for less]", strings.TrimSuffix(pages[0], "\n"), len(text)-len(pages[0]))
}

func (s *Stage) readFile(tree *rules.Tree, call *journal.Tool, given string, page int) (string, error) {
	name, err := s.readable(tree, given)
	if err != nil {
		return "", err
	}
	text, err := s.ReadSource(tree, name)
	if err != nil {
		return "", refusal{err}
	}
	pages := s.pages(s.redactShown(tree, name, text, true))
	page, call.Paged = max(page, 1), len(pages) > 1
	switch {
	case page > len(pages):
		return "", refuse("the last page of %s is %d", name, len(pages))
	case page < len(pages):
		return fmt.Sprintf("%s\n[This is page %d of %d. Read on with page %d.]", pages[page-1], page, len(pages), page+1), nil
	case page > 1:
		return fmt.Sprintf("%s\n[This is the last of %d pages.]", pages[page-1], page), nil
	}
	return cmp.Or(pages[page-1], "The file is empty."), nil
}

// visible lists the files at or below a path, or matching a glob, that the model may read.
func (s *Stage) visible(tree *rules.Tree, given string) ([]string, error) {
	glob, err := s.readable(tree, given)
	if err != nil && workflow.IsGlob(given) {
		glob, err = s.job.Workspace.Resolve(given)
	} else if tree.IsFolder(glob) {
		glob = path.Join(glob, "**")
	}
	var names []string
	if err == nil {
		names, err = tree.Glob(glob)
	}
	if err != nil {
		return nil, refusal{err}
	}
	return slices.DeleteFunc(names, s.isOffLimits), nil
}

func (s *Stage) listFiles(tree *rules.Tree, given string) (string, error) {
	names, err := s.visible(tree, given)
	return s.firstPage(cmp.Or(strings.Join(names, "\n"), "There are no files there.")), err
}

// searchText ignores case, and treats an invalid regular expression as plain text.
func (s *Stage) searchText(ctx context.Context, tree *rules.Tree, call *journal.Tool, pattern, given string) (string, error) {
	const longestPattern, longestLine = 500, 300
	if pattern == "" || len(pattern) > longestPattern {
		return "", refuse("the pattern must have 1 to %d characters", longestPattern)
	}
	sought, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		sought = regexp.MustCompile("(?i)" + regexp.QuoteMeta(pattern))
	}
	names, err := s.visible(tree, given)
	var found strings.Builder
	matched := map[string]string{}
	for _, name := range names {
		if ctx.Err() != nil || found.Len() > s.pageSize() {
			break
		}
		text, _ := s.ReadSource(tree, name) // A file that is not text has no lines.
		for i, line := range strings.Split(s.redactShown(tree, name, text, false), "\n") {
			if at := sought.FindStringIndex(line); at != nil {
				if len(line) > longestLine {
					line = "…" + strings.ToValidUTF8(line[max(0, at[0]-longestLine/3):min(len(line), at[0]+longestLine)], "") + "…"
				}
				matched[name] = tree.FileDigest(name)
				fmt.Fprintf(&found, "%s:%d: %s\n", name, i+1, line)
			}
		}
	}
	call.Inputs = s.inputs(journal.Opened, time.Now(), matched)
	return s.firstPage(cmp.Or(found.String(), "No line matches.")), cmp.Or(err, ctx.Err())
}

func (s *Stage) writeFile(key, given, content string) (string, error) {
	name, err := s.writablePath(given)
	switch {
	case err != nil:
		return "", err
	case gate.IsBlank(name, content):
		return "", refuse("the content is empty; give the whole text of the file")
	case strings.Contains(content, "\x00"):
		return "", refuse("the content holds a NUL character; write plain text")
	case s.wouldDropWithheld(s.tree(), name):
		return "", refuse("%s has text that is withheld from you, which would be lost; change it with %s", name, workflow.EditFile)
	}
	return "Wrote " + name + ".", s.write(key, name, s.encode(name, content))
}

// editFile keeps the file's encoding and line ends.
func (s *Stage) editFile(tree *rules.Tree, key, given, old, replacement string) (string, error) {
	name, err := s.writablePath(given)
	if err != nil {
		return "", err
	}
	// A killed run may have made this edit without recording the call, so the edit must not be made twice.
	last, _ := s.state.LastWrite(name)
	if last.Call != "" && last.Call == key && slices.Contains(s.record.Wrote, name) && last.After == tree.FileDigest(name) {
		return "Edited " + name + ".", nil
	}
	data, err := tree.ReadFile(name)
	text := ""
	if err == nil {
		text, err = tree.Decode(name, data)
	}
	if err != nil {
		return "", refuse("%s cannot be edited (%w); write it with %s", name, err, workflow.WriteFile)
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(old+replacement, "\r") {
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	if count := strings.Count(text, old); count != 1 || old == "" || strings.Contains(replacement, "\x00") {
		return "", refuse("old occurs %d times in %s, and must occur once; copy it exactly, with enough of the text around it", count, name)
	}
	data, err = s.job.Files.Encodings.Of(name).Encode(strings.Replace(text, old, replacement, 1), data)
	if err != nil {
		return "", refusal{err}
	}
	return "Edited " + name + ".", s.write(key, name, data)
}
