package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func cleanPaths(names []string) []string {
	for i := range names {
		names[i] = cleanPath(names[i])
	}
	return names
}

func confined(name string) error {
	if name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		return fmt.Errorf("%s is outside the workspace; use a path below the folder of the configuration", name)
	}
	return nil
}

func (p *Planner) checkWritable(s *Stage) error {
	for i, name := range slices.Concat(s.Outputs, s.Writes) {
		key, isOutput := s.Key.With("outputs").With(i), i < len(s.Outputs)
		if !isOutput {
			key = s.Key.With("writes").With(i - len(s.Outputs))
		}
		switch err := confined(name); {
		case err != nil:
			return key.wrap(err)
		case !doublestar.ValidatePattern(name):
			return key.errorf("%q is not a valid glob; check its brackets and braces", name)
		case s.Task != "" && facts.IsOfficeFile(name):
			return key.errorf("a model writes text, which %s is not; write Markdown, and convert that, as with pandoc", name)
		case s.Task != "" && p.Policy.IsProtected(name):
			return key.errorf("a stage may not write %s; choose another path", name)
		case s.Task != "" && isOutput && p.Tree.IsFolder(name):
			return key.errorf("%s is a folder; name a file, or a glob such as %[1]s/*.md", name)
		}
	}
	return nil
}

func (p *Planner) checkReferences(s *Stage) error {
	for i, name := range s.References {
		if err := p.available(s, "reference", name, s.ReadSource); err != nil {
			return s.Key.With("references").With(i).wrap(err)
		}
	}
	return nil
}

// mayLack reports whether a file need not be there yet: the stage will not run, or an earlier stage writes the file.
func (p *Planner) mayLack(s *Stage, name string) bool {
	return p.Lenient || s.Skip || p.isWritten(name)
}

// isWritten reports whether an earlier stage may write a file of this path or glob.
func (p *Planner) isWritten(name string) bool {
	return slices.ContainsFunc(p.written, func(output string) bool {
		return strings.HasPrefix(output, name+"/") || rules.Covers([]string{name}, output) || rules.Covers([]string{output}, name)
	})
}

// available returns an error unless a file can be read now, or an earlier stage writes it.
// A private file is skipped if only a glob matches it, and may be named only by a stage that just checks.
func (p *Planner) available(s *Stage, what, name string, read Reader) error {
	if err := confined(name); err != nil || p.mayLack(s, name) || name == p.Stdin && !p.Tree.Exists(name) { // Only a run has standard input.
		return err
	}
	files, err := p.Tree.Glob(name)
	if err != nil {
		return err
	}
	for _, file := range files {
		_, err := read(p.Tree, file)
		if errors.Is(err, rules.ErrPrivate) || p.Policy.IsPrivate(file) {
			if file != name || s.Task == "" {
				continue
			}
			err = fmt.Errorf("%s cannot be read: %w", file, rules.ErrPrivate)
		}
		if err != nil {
			return fmt.Errorf("%s %w", what, err)
		}
	}
	if len(files) > 0 {
		return nil
	}
	hint := "create it, or correct the path"
	if near, ok := p.Tree.Nearest(name); ok && near != name {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if near, ok := wording.Nearest(name, p.written); ok {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	if len(p.written) > 0 {
		return fmt.Errorf("%s %s does not exist, and no earlier stage writes it; %s", what, name, hint)
	}
	return fmt.Errorf("%s %s does not exist; %s", what, name, hint)
}

// A Reader returns a file's text, with Unix line ends. It fails on a file that the tree withholds.
type Reader func(tree *rules.Tree, name string) (string, error)

// ReadSource is the [Reader] for sources. It converts formats such as PDF to Markdown.
func ReadSource(tree *rules.Tree, name string) (string, error) {
	text, err := tree.Source(name)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return facts.UnixLines(text), nil
}

// ReadSource is like the function [ReadSource], but does not convert a text format that the stage also writes, as when it
// translates subtitles. It refuses such a file if it has text to withhold, since the markup does not show where that ends.
func (s *Stage) ReadSource(tree *rules.Tree, name string) (string, error) {
	isAlike := func(output string) bool { return strings.EqualFold(path.Ext(output), path.Ext(name)) }
	if !facts.IsConverted(name) || facts.IsPacked(name) || !slices.ContainsFunc(s.Outputs, isAlike) && !s.MayWrite(name) {
		return ReadSource(tree, name)
	}
	markup, err := ReadText(tree, name)
	if err != nil || len(s.Withhold) == 0 {
		return markup, err
	}
	text, _ := ReadSource(tree, name) // The markup is still searched if it cannot be converted.
	if pattern := cmp.Or(s.Withhold.Match(markup), s.Withhold.Match(text)); pattern != nil {
		return "", fmt.Errorf("%s has text that the withhold pattern %q matches, which cannot be taken out of its markup; "+
			"delete that text from a copy of the file, or have the stage write another format", name, pattern.Written)
	}
	return markup, nil
}

// ReadText is the [Reader] that converts nothing.
func ReadText(tree *rules.Tree, name string) (string, error) {
	var text string
	data, err := tree.ReadFile(name)
	if err == nil {
		text, err = tree.Decode(name, data)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return facts.UnixLines(text), nil
}

// Text decodes a file, and gives it Unix line ends.
func Text(data []byte) (string, error) {
	text, err := facts.Decode(data)
	return facts.UnixLines(text), err
}

// A File is a text with its variables replaced.
type File struct {
	Path, Text string
	// Values holds the value of each variable that was replaced.
	Values []string
}

// Read returns a file with its variables replaced. An undefined one stays as typed.
func (v Vars) Read(tree *rules.Tree, name string, read Reader) (File, error) {
	text, err := read(tree, name)
	file := File{Path: name, Text: text}
	if !facts.IsRow(name) {
		file.Text, file.Values = v.fill(text)
	}
	return file, err
}
