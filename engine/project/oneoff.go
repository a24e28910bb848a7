package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// outsideFolder starts the name of a file from outside the workspace. The whole path follows, so that a private file is still recognized.
const outsideFolder = "(outside)"

// A OneOff is a job of one stage that is given directly, and not in a configuration. Its paths are absolute.
type OneOff struct {
	Task string
	// Sources are files, or [workflow.Pipe].
	Sources []string
	// Rules are names or expressions, and Schema is the file of a JSON Schema.
	Rules  []string
	Schema string
	// Output is the file that the document is meant for, if any. Its extension gives the format.
	Output string
}

// OpenOneOff is like [Open], with a job in place of the project's stages. The project's settings and rules still hold, if there is one.
// A run writes nothing in the workspace: its document is [Project.Stdout], and its journal goes when the project is closed.
func OpenOneOff(ctx context.Context, dir string, o Options, job OneOff) (*Project, error) {
	root, outside := dir, map[string][]byte{}
	if file := cmp.Or(o.File, config.Find(dir)); file != "" && !o.NoProject {
		root = filepath.Dir(file)
	}
	if facts.IsOfficeFile(job.Output) {
		return nil, fmt.Errorf("a model writes text, which %s is not; write Markdown, and convert that, as with pandoc",
			filepath.Base(job.Output))
	}
	output := workflow.Pipe
	if extension := filepath.Ext(job.Output); extension != "" {
		output = rules.Stdout + extension
	}
	text, err := job.configuration(root, output, func(file string) (string, error) { return readOutside(file, outside) })
	if err != nil {
		return nil, err
	}
	p, err := open(ctx, dir, o, text, outside)
	if err != nil {
		return nil, err
	}
	var state *workspace.Workspace
	scratch, err := os.MkdirTemp("", "sluice-") // Only the user can read it.
	if err == nil {
		state, err = workspace.Open(scratch)
	}
	if err != nil {
		return nil, errors.Join(failure.Incomplete(err), p.Close())
	}
	p.state, p.scratch = state, scratch
	return p, nil
}

// Configuration returns the job as the sluice.toml of a folder.
func (job OneOff) Configuration(dir string) (string, error) {
	refuse := func(file string) (string, error) {
		return "", fmt.Errorf("%s is outside this folder, so a %s cannot name it; copy it in", file, config.FileName)
	}
	output, isInside := within(dir, job.Output)
	if job.Output == "" {
		output = workflow.Pipe
	} else if !isInside {
		return refuse(job.Output)
	}
	return job.configuration(dir, output, refuse)
}

// within returns a file's path from a folder, and whether the file lies in it even once links are followed.
func within(dir, file string) (name string, ok bool) {
	name, _ = filepath.Rel(dir, file)
	target, _ := filepath.Rel(realPath(dir), realPath(file))
	return filepath.ToSlash(name), filepath.IsLocal(name) && filepath.IsLocal(target)
}

// configuration returns the job as TOML for the workspace at root. The function outside names each file that lies outside root.
func (job OneOff) configuration(root, output string, outside func(file string) (string, error)) (_ string, err error) {
	nameOf := func(file string) string {
		name, isInside := within(root, file)
		if file == workflow.Pipe {
			return file
		} else if !isInside && err == nil {
			name, err = outside(file)
		}
		return workflow.Literal(name)
	}
	type stage struct {
		Name       string   `toml:"name"`
		Task       string   `toml:"task"`
		References []string `toml:"references,omitempty"`
		Outputs    []string `toml:"outputs"`
		Grounding  string   `toml:"grounding,omitempty"`
		Checks     []any    `toml:"checks,omitempty"`
	}
	var file struct {
		Extends []string `toml:"extends,omitempty"`
		Stages  []stage  `toml:"stages"`
	}
	s := stage{Name: "write", Task: workflow.Literal(job.Task), Outputs: []string{workflow.Literal(output)}}
	for _, source := range job.Sources {
		s.References = append(s.References, nameOf(source))
	}
	for _, rule := range job.Rules {
		pack, _, ok := strings.Cut(rule, "/")
		if ok && pack != workflow.DraftPack && slices.Contains(config.BuiltInPacks(), pack) && !slices.Contains(file.Extends, pack) {
			file.Extends = append(file.Extends, pack)
		} else if name, isInside := within(root, rule); rules.IsScript(rule) && isInside {
			rule = name
		}
		s.Checks = append(s.Checks, rule)
	}
	if format := facts.Format(job.Output); job.Schema != "" && job.Output != "" && format != "json" && format != "yaml" && format != "toml" {
		err = fmt.Errorf("%s cannot hold data that fits a schema; end its name with .json", job.Output)
	} else if job.Schema != "" {
		s.Checks = append(s.Checks, map[string]any{"wasm": workflow.SchemaRule, "context": []string{nameOf(job.Schema)}})
		s.Grounding = workflow.Loose
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent, file.Stages = "", []stage{s}
	if err == nil {
		err = encoder.Encode(file)
	}
	return text.String(), err
}

// readOutside adds a file to those from outside the workspace, and returns its name there.
// It may be a pipe, as a shell makes for <(command).
func readOutside(file string, into map[string][]byte) (name string, _ error) {
	in, err := os.Open(file)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w; correct the path", file, errors.Unwrap(err))
	}
	defer in.Close()
	var data []byte
	name = path.Join(outsideFolder, filepath.ToSlash(strings.TrimPrefix(realPath(file), filepath.VolumeName(file))))
	if info, statErr := in.Stat(); statErr == nil && info.Mode()&os.ModeNamedPipe != 0 {
		var extension string
		data, extension, err = readUnnamed(in)
		name = path.Join(outsideFolder, filepath.Base(file)+extension)
	} else {
		limit, tooLarge := facts.SizeLimit(name)
		if data, err = io.ReadAll(io.LimitReader(in, limit+1)); int64(len(data)) > limit {
			err = tooLarge
		}
	}
	if into[name] = data; err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", file, err)
	}
	return name, nil
}
