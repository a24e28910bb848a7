package session

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A refusal is an error that is the model's mistake, and not a fault of the machine. The model is told, and may try again.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// readable returns the clean path of a file or folder that the model may read.
func (s scope) readable(tree *rules.Tree, given string) (string, error) {
	name, err := s.Workspace.Resolve(cmp.Or(given, "."))
	switch {
	case err != nil:
		return "", refusal{err}
	case s.Plan.Policy.IsPrivate(name):
		return "", refuse("%s is private; you may read the workspace's other files", name)
	case tree.Exists(name):
		return name, nil
	}
	files := s.readableFiles()
	near, ok := wording.Nearest(name, files)
	if i := slices.IndexFunc(files, func(file string) bool { return path.Base(file) == path.Base(name) }); i >= 0 {
		near, ok = files[i], true
	}
	if ok && !rules.Covers(s.Writable(), name) {
		return "", refuse("%s does not exist; did you mean %s?", name, near)
	}
	return "", refuse("%s does not exist", name)
}

func (s scope) readableFiles() []string {
	names, _ := s.tree().Glob("**") // A folder that cannot be listed offers no files.
	return slices.DeleteFunc(names, s.isOffLimits)
}

// writablePath returns the clean path of a file that the stage may write. A private file must be named as an output,
// and so must a .gitignore, with which a model could hide a file from the rules.
func (s scope) writablePath(given string) (string, error) {
	allowed := "this stage may write no file"
	if globs := s.Writable(); len(globs) > 0 {
		allowed = "you may write only " + strings.Join(globs, ", ")
	}
	name, err := s.Workspace.Resolve(given)
	if err != nil {
		return "", refuse("%w; %s", err, allowed)
	}
	policy, named := s.Plan.Policy, slices.Contains(s.Outputs, name)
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

// A writer is the only way by which a model's text reaches the disk.
type writer struct {
	scope
	// replaced is told of each file whose text no model wrote, once it has been replaced.
	replaced func(name string)
}

// encode returns a model's text in the encoding and with the line ends that the file has now.
func (w writer) encode(name, text string) []byte {
	old, _ := w.Workspace.ReadFile(name) // A new file is like an empty one.
	encoding := w.Encoding.Of(name)
	if was, _ := encoding.Decode(old); 2*strings.Count(was, "\r\n") > strings.Count(was, "\n") {
		text = strings.ReplaceAll(facts.UnixLines(text), "\n", "\r\n")
	}
	data, err := encoding.Encode(strings.TrimPrefix(text, facts.ByteOrderMark), old)
	if err != nil {
		return w.Encoding.Bytes(name, text)
	}
	return data
}

// write replaces a file if the stage may write it. Call is the key of the tool call that asks for it, if any.
func (w writer) write(call, given string, data []byte) error {
	name, err := w.writablePath(given)
	if err != nil {
		return err
	}
	before, after := w.tree().FileDigest(name), rules.Digest(data)
	if before == after && slices.Contains(w.record.Wrote, name) {
		return nil
	}
	if w.committed[name] {
		w.rewritten.Store(name, true)
	}
	isDraft := func(write journal.Written) bool { return write.After == before && w.position(write.Stage) >= 0 }
	isPersons := before != "" && before != after && !slices.ContainsFunc(w.journal.WritesTo(name), isDraft)
	if err := w.journal.WriteFile(w.Name, call, name, data); err != nil {
		return err
	}
	if isPersons {
		w.replaced(name)
	}
	return nil
}
