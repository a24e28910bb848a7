package session

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// A refusal is an error that is the model's mistake, and not a fault of the machine. The model is told, and may try again.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// readable returns the clean path of a file or folder that the model may read.
func (s *Stage) readable(tree *rules.Tree, given string) (string, error) {
	name, err := s.job.Workspace.Resolve(cmp.Or(given, "."))
	switch {
	case err != nil:
		return "", refusal{err}
	case s.job.Plan.Policy.IsPrivate(name):
		return "", refuse("%s is private; you may read the workspace's other files", name)
	case tree.Exists(name):
		return name, nil
	}
	files := s.Files()
	near, ok := wording.Nearest(name, files)
	if i := slices.IndexFunc(files, func(file string) bool { return path.Base(file) == path.Base(name) }); i >= 0 {
		near, ok = files[i], true
	}
	if ok && !rules.Covers(s.Writable(), name) {
		return "", refuse("%s does not exist; did you mean %s?", name, near)
	}
	return "", refuse("%s does not exist", name)
}

// Files lists the workspace's files that the model may read.
func (s *Stage) Files() []string {
	names, _ := s.tree().Glob("**") // A folder that cannot be listed offers no files.
	return slices.DeleteFunc(names, s.isOffLimits)
}

// writablePath returns the clean path of a file that the stage may write. A private file must be named as an output,
// and so must a .gitignore, with which a model could hide a file from the rules.
func (s *Stage) writablePath(given string) (string, error) {
	allowed := "this stage may write no file"
	if globs := s.Writable(); len(globs) > 0 {
		allowed = "you may write only " + strings.Join(globs, ", ")
	}
	name, err := s.job.Workspace.Resolve(given)
	if err != nil {
		return "", refuse("%w; %s", err, allowed)
	}
	policy, named := s.job.Plan.Policy, slices.Contains(s.Outputs, name)
	hides := strings.EqualFold(strings.TrimRight(path.Base(name), ". "), ".gitignore") && !slices.Contains(s.Writable(), name)
	if policy.IsProtected(name) || hides || !named && (policy.IsPrivate(name) || !s.MayWrite(name)) {
		return "", refuse("%s may not be written; %s", name, allowed)
	}
	tree := s.tree()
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

// encode converts a model's text to the file's current encoding and line ends.
func (s *Stage) encode(name, text string) []byte {
	old, _ := s.job.Workspace.ReadFile(name) // A missing file is treated as empty.
	return s.job.Files.Encodings.Replacing(name, text, old)
}

// write is the only way by which a model's text reaches the disk.
// It replaces a file if the stage may write it. Call is the key of the tool call that asks for it, if any.
func (s *Stage) write(call, given string, data []byte) error {
	name, err := s.writablePath(given)
	if err != nil {
		return err
	}
	before, after := s.tree().FileDigest(name), rules.Digest(data)
	if before == after && slices.Contains(s.record.Wrote, name) {
		return nil
	}
	isDraft := func(write journal.Written) bool { return write.After == before && s.position(write.Stage) >= 0 }
	isPersons := before != "" && before != after && !slices.ContainsFunc(s.journal.WritesTo(name), isDraft)
	if err := s.journal.WriteFile(s.Name, call, name, data); err != nil {
		return err
	}
	if isPersons {
		s.replaced = append(s.replaced, name)
	}
	return nil
}
