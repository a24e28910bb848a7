package engine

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

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/suggest"
)

const defaultPageSize = 16 << 10

// readable returns the clean path of a file or folder that the model may read.
func (s *Stage) readable(tree *rules.Tree, given string) (string, error) {
	name, err := s.session.Workspace.Resolve(cmp.Or(given, "."))
	switch {
	case err != nil:
		return "", refusal{err}
	case s.session.Plan.Policy.IsPrivate(name):
		return "", refuse("%s is private; you may read the workspace's other files", name)
	case tree.Exists(name):
		return name, nil
	}
	files := s.Files()
	near, ok := suggest.Nearest(name, files)
	if i := slices.IndexFunc(files, func(file string) bool { return path.Base(file) == path.Base(name) }); i >= 0 {
		near, ok = files[i], true
	}
	if ok && !rules.Covers(s.Writable(), name) {
		return "", refuse("%s does not exist; did you mean %s?", name, near)
	}
	return "", refuse("%s does not exist", name)
}

// Files lists those that the model may read.
func (s *Stage) Files() []string {
	names, _ := s.session.tree().Glob("**") // a folder that cannot be listed offers none
	return slices.DeleteFunc(names, s.session.isPrivate)
}

// writable returns the clean path of a file that the stage may write.
func (s *Stage) writable(given string) (string, error) {
	allowed := "this stage may write no file"
	if globs := s.Writable(); len(globs) > 0 {
		allowed = "you may write only " + strings.Join(globs, ", ")
	}
	name, err := s.session.Workspace.Resolve(given)
	if err != nil {
		return "", refuse("%w; %s", err, allowed)
	}
	policy, named := s.session.Plan.Policy, slices.Contains(s.Outputs, name)
	if policy.IsProtected(name) || !named && (policy.IsPrivate(name) || !s.MayWrite(name)) {
		return "", refuse("%s may not be written; %s", name, allowed)
	}
	tree := s.session.tree()
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if tree.Exists(above) && !tree.IsFolder(above) {
			return "", refuse("%s is a file, so nothing can be written inside it", above)
		}
	}
	if tree.IsFolder(name) || len(path.Base(name)) > 200 {
		return "", refuse("%.200s cannot be a file's name; %s", name, allowed)
	}
	return name, nil
}

// pages cuts a text at line ends where it can.
func (s *Stage) pages(text string) (pages []string) {
	size := cmp.Or(s.PageSize, defaultPageSize)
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

func (s *Stage) readFile(tree *rules.Tree, given string, page int) (string, error) {
	name, err := s.readable(tree, given)
	if err != nil {
		return "", err
	}
	text, err := workflow.ReadText(tree, name)
	if err != nil {
		return "", refusal{err}
	}
	pages := s.pages(text)
	switch page = max(page, 1); {
	case page > len(pages):
		return "", refuse("the last page of %s is %d", name, len(pages))
	case page < len(pages):
		return fmt.Sprintf("%s\n[This is page %d of %d. Read on with page %d.]", pages[page-1], page, len(pages), page+1), nil
	case page > 1:
		return fmt.Sprintf("%s\n[This is the last of %d pages.]", pages[page-1], page), nil
	}
	return cmp.Or(pages[page-1], "The file is empty."), nil
}

// visible lists the files at or below a path, or those of a glob, that the model may read.
func (s *Stage) visible(tree *rules.Tree, given string) ([]string, error) {
	glob, err := s.readable(tree, given)
	if err != nil && workflow.IsGlob(given) {
		glob, err = s.session.Workspace.Resolve(given)
	} else if tree.IsFolder(glob) {
		glob = path.Join(glob, "**")
	}
	var names []string
	if err == nil {
		names, err = tree.Glob(glob)
	}
	if err != nil {
		return nil, refuse("%s", err.Error())
	}
	return slices.DeleteFunc(names, s.session.isPrivate), nil
}

func (s *Stage) listFiles(tree *rules.Tree, given string) (string, error) {
	names, err := s.visible(tree, given)
	return s.firstPage(cmp.Or(strings.Join(names, "\n"), "There are no files there.")), err
}

// searchText ignores case, and takes what is no regular expression as plain text.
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
		if ctx.Err() != nil || found.Len() > cmp.Or(s.PageSize, defaultPageSize) {
			break
		}
		text, _ := workflow.ReadText(tree, name) // what is not text has no lines
		for i, line := range strings.Split(text, "\n") {
			if at := sought.FindStringIndex(line); at != nil {
				if len(line) > longestLine {
					line = "…" + strings.ToValidUTF8(line[max(0, at[0]-longestLine/3):min(len(line), at[0]+longestLine)], "") + "…"
				}
				matched[name] = tree.FileDigest(name)
				fmt.Fprintf(&found, "%s:%d: %s\n", name, i+1, line)
			}
		}
	}
	call.Inputs = s.session.inputs(journal.Opened, time.Now(), matched)
	return s.firstPage(cmp.Or(found.String(), "No line matches.")), cmp.Or(err, ctx.Err())
}

func (s *Stage) writeFile(given, content string) (string, error) {
	if _, err := s.writable(given); err != nil {
		return "", err
	} else if isBlank(content) {
		return "", refuse("the content is empty; give the whole text of the file")
	} else if strings.Contains(content, "\x00") {
		return "", refuse("the content holds a NUL character; write plain text")
	}
	name, err := s.write(given, []byte(content))
	return "Wrote " + name + ".", err
}

// editFile keeps the file's encoding and line ends.
func (s *Stage) editFile(tree *rules.Tree, given, old, replacement string) (string, error) {
	name, err := s.writable(given)
	if err != nil {
		return "", err
	}
	// A run may have died between this very edit and its record.
	if last, _ := s.session.state.LastWrite(name); last.Call != "" && last.Call == s.callKey && slices.Contains(s.record.Wrote, name) && last.After == tree.FileDigest(name) {
		return "Edited " + name + ".", nil
	}
	data, err := tree.ReadFile(name)
	text := ""
	if err == nil {
		text, err = facts.Decode(data)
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
	if data, err = facts.Encode(strings.Replace(text, old, replacement, 1), data); err != nil {
		return "", refusal{err}
	}
	_, err = s.write(name, data)
	return "Edited " + name + ".", err
}
