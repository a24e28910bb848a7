package rules

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/rules/facts"
)

// Seen records what a check depended on: each file, path and glob that a tree was asked about, with a digest of the answer.
// A digest of whole folders would make a stage stale whenever any file appeared.
type Seen map[string]string

// A question is one of these, and then a path or a glob.
const (
	fileQuestion = "file "
	kindQuestion = "kind "
	globQuestion = "glob "
)

// Digest returns the SHA-256 of some bytes, in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// fileAnswer is the digest of a file that has just been read. One that is too large to hold is read again, as a stream.
func (t *Tree) fileAnswer(name string, data []byte, err error) string {
	if err == nil {
		return Digest(data)
	}
	if !errors.Is(err, facts.ErrTooLarge) {
		return ""
	}
	file, err := t.options.FS.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func globAnswer(files []string) string {
	return Digest([]byte(strings.Join(slices.Sorted(slices.Values(files)), "\x00")))
}

// saw keeps the first answer. If a file changes between two reads, that one is then out of date.
func (t *Tree) saw(question, name string, answer func() string) {
	if !t.options.Watch {
		return
	}
	if _, known := t.seen.Load(question + name); !known {
		t.seen.LoadOrStore(question+name, answer())
	}
}

// Seen returns what a watched tree has been asked.
func (t *Tree) Seen() Seen {
	seen := Seen{}
	for question, answer := range t.seen.Range {
		key, _ := question.(string)
		seen[key], _ = answer.(string)
	}
	return seen
}

// Files returns the digest of each file that was read, by path.
func (s Seen) Files() map[string]string {
	files := map[string]string{}
	for question, digest := range s {
		if name, ok := strings.CutPrefix(question, fileQuestion); ok && digest != "" {
			files[name] = digest
		}
	}
	return files
}

// FileDigest returns the digest of a file of any size, private or not. It returns "" if the file cannot be read.
func (t *Tree) FileDigest(name string) string {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, err := t.read(buffer, name)
	digest := t.fileAnswer(name, data, err)
	t.saw(fileQuestion, name, func() string { return digest })
	return digest
}

// ChangedSince lists, sorted, the paths and globs that have changed since another tree recorded seen.
func (t *Tree) ChangedSince(seen Seen) (names []string) {
	for question, before := range seen {
		kind, name, _ := strings.Cut(question, " ")
		now := ""
		switch kind + " " {
		case fileQuestion:
			now = t.FileDigest(name)
		case kindQuestion:
			now = t.kind(name).String()
		case globQuestion:
			if files, err := t.Glob(name); err == nil {
				now = globAnswer(files)
			}
		}
		if now != before {
			names = append(names, name)
		}
	}
	return sortedSet(names)
}

// Digest returns a value that changes whenever anything but the documents could change the rule's result.
func (r *Rule) Digest() string {
	spec, date := r.Spec, ""
	spec.Examples = (Examples{})
	if spec.BuiltIn() { // What passed image-alt before it knew of decorations still passes, so its stage need not go stale.
		spec.Expr = strings.Replace(spec.Expr, " or .decorative", "", 1)
	}
	if strings.Contains(r.Expr+r.When, "today") || strings.Contains(r.Expr+r.When, "now(") {
		date = time.Now().Format(time.DateOnly)
	}
	data, err := json.Marshal([]any{spec, r.vars, r.checker.Version, date})
	if err != nil { // An argument is one that JSON cannot hold, such as nan.
		return time.Now().String()
	}
	return Digest(data)
}
