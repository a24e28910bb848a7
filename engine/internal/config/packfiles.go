package config

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// A bundle is a pack and its files as one text, which is what is pinned and signed. The same files always give the same bytes.
// After this header each line is "PATH" = "BASE64", by path. The pack's own text has the empty path.
// It is TOML, so that a program which knows only format 1 asks for an upgrade.
const bundleHeader = "format = 2\n[files]\n"

// largestBundle limits the size of all a pack's files together.
const largestBundle = 16 << 20

// A FileReader returns the file at a path from a pack's folder.
type FileReader func(path string) ([]byte, error)

// Bundle returns a pack with the files that it names. It returns any other data as it is, and so too a pack that names none.
func Bundle(shown string, data []byte, read FileReader) ([]byte, error) {
	if IsBundle(data) || len(data) > largestFile {
		return data, nil
	}
	p, err := decodePack(shown, data)
	if err != nil || len(p.paths()) == 0 {
		return data, nil //nolint:nilerr // Whoever reads it as a pack reports that.
	}
	files, err := p.readFiles(read)
	if err != nil {
		return nil, p.origins.locate(err)
	}
	files[""] = data
	out := []byte(bundleHeader)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		out = fmt.Appendf(out, "\"%s\" = \"%s\"\n", name, base64.StdEncoding.EncodeToString(files[name]))
	}
	return out, nil
}

// IsBundle reports whether some data is a pack with its files.
func IsBundle(data []byte) bool { return bytes.HasPrefix(data, []byte(bundleHeader)) }

// unbundle returns a pack's own text, and the reader of its files.
func unbundle(data []byte) ([]byte, FileReader, error) {
	files := map[string][]byte{}
	for line := range strings.Lines(string(data[len(bundleHeader):])) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\"\n"), `" = "`)
		content, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, nil, errors.New("the pack is damaged; get it again")
		}
		files[strings.TrimPrefix(name, `"`)] = content
	}
	return files[""], func(path string) ([]byte, error) {
		if content, ok := files[path]; ok {
			return content, nil
		}
		return nil, fs.ErrNotExist
	}, nil
}

// FolderReader returns the reader of a pack whose file is in a folder. It refuses what is private, or outside that folder.
func FolderReader(dir string, private []string) FileReader {
	return func(name string) ([]byte, error) {
		folder, err := workspace.Open(dir)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		isPrivate := func(name string, _ bool) bool { return folder.IsPrivate(workspace.Policy{Private: private}, name) }
		return rules.TreeOptions{FS: folder.FS(), Private: isPrivate}.NewTree().ReadFile(name)
	}
}

// paths returns the paths of the pack's files, each with a key that names it.
func (p Pack) paths() map[string]workflow.Key {
	keys := map[string]workflow.Key{}
	for name, spec := range p.Rules {
		if script := scriptOf(spec); script != "" {
			keys[script] = workflow.Key{"rules", name, "script"}
		}
		for _, entry := range spec.Context {
			if file, ok := strings.CutPrefix(entry, rules.PackPrefix); ok && !strings.Contains(file, ":") {
				keys[cleanPath(file)] = workflow.Key{"rules", name, "context"}
			}
		}
	}
	for i, file := range p.Include {
		keys[cleanPath(file)] = workflow.Key{"include"}.With(i)
	}
	return keys
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// Scripts lists the paths of the scripts that the pack's rules run.
func (p Pack) Scripts() (paths []string) {
	for _, spec := range p.Rules {
		if script := scriptOf(spec); script != "" {
			paths = append(paths, script)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// scriptOf returns the path of a pack's rule's script, or "".
func scriptOf(spec rules.Spec) string {
	if rules.IsScript(spec.Expr) {
		spec.Script = spec.Expr
	}
	if spec.Script == "" {
		return ""
	}
	return cleanPath(strings.TrimPrefix(spec.Script, rules.PackPrefix))
}

func (p Pack) readFiles(read FileReader) (map[string][]byte, error) {
	keys, files, size := p.paths(), map[string][]byte{}, 0
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		if !fs.ValidPath(name) || strings.ContainsAny(name, ":*?") || strconv.Quote(name) != `"`+name+`"` {
			return nil, wrong(keys[name], "%q is not the path of one file in the pack's folder; put the file there, and name it with no .. or *",
				name)
		}
		data, err := read(name)
		if size += len(data); errors.Is(err, fs.ErrNotExist) {
			return nil, wrong(keys[name], "the pack has no file %s; put it beside the pack, or correct the path", name)
		} else if err != nil {
			return nil, wrong(keys[name], "cannot read the pack's file %s: %w", name, err)
		} else if size > largestBundle {
			return nil, wrong(keys[name], "with %s the pack's files are past the limit of %d MiB; divide the pack", name, largestBundle>>20)
		}
		files[name] = data
	}
	return files, nil
}

// packedName returns how a rule of a pack names one of that pack's files. It has the pack's name only if the rule is another pack's.
func (p Pack) packedName(rule, file string) string {
	if strings.HasPrefix(rule, p.Name+"/") && !strings.HasSuffix(rule, "/*") || strings.Contains(file, ":") {
		return rules.PackPrefix + file
	}
	return rules.PackPrefix + p.Name + ":" + file
}

// attachPackFiles gives each rule the files that it names as pack:PATH, which are of its own pack, or as pack:NAME:PATH.
func (c *Config) attachPackFiles() error {
	for _, name := range slices.Sorted(maps.Keys(c.Rules)) {
		spec := c.Rules[name]
		for _, entry := range append([]string{spec.Script}, spec.Context...) {
			file, isPacked := strings.CutPrefix(entry, rules.PackPrefix)
			if !isPacked {
				continue
			}
			owner, _, _ := strings.Cut(name, "/")
			if pack, rest, ok := strings.Cut(file, ":"); ok {
				owner, file = pack, rest
			}
			i := slices.IndexFunc(c.Packs, func(p Pack) bool { return p.Name == owner })
			if i < 0 {
				return wrong(workflow.Key{"rules", name, "context"},
					"%s names no pack of the project; write pack:NAME:PATH, with the name of one in extends", entry)
			}
			data, ok := c.Packs[i].Files[cleanPath(file)]
			if !ok {
				return wrong(workflow.Key{"rules", name, "context"},
					"pack %s has no file %s; `sluice mod inspect %[1]s` lists its files", owner, file)
			}
			if spec.Packed == nil {
				spec.Packed = map[string][]byte{}
			}
			spec.Packed[entry] = data
		}
		c.Rules[name] = spec
	}
	return nil
}
