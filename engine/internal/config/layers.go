package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
)

// A loader fills a Config. It lays one layer of plain values over another: tables merge, and all else replaces.
type loader struct {
	*Config
	sources Sources
	values  map[string]any
	// count rises with each key and each layer, and so orders them.
	count int
}

// addLayers merges all that lies above the packs.
func (l *loader) addLayers() error {
	if file := l.sources.UserFile; file != "" {
		if err := l.addFile(file, file, false); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if l.File != "" {
		if err := l.addFile(l.File, relative(l.sources.Dir, l.File), true); err != nil {
			return err
		}
	}
	if err := l.addJob(l.sources.Job); err != nil {
		return err
	}
	if l.sources.Host != "" {
		l.set(workflow.Key{"model", "host"}, l.sources.Host, "OLLAMA_HOST")
	}
	for _, assignment := range l.sources.Sets {
		if err := l.addOverride(assignment); err != nil {
			return err
		}
	}
	return nil
}

// relative returns the path of a file from a folder, or its full path if it has no other.
func relative(dir, file string) string {
	short, _ := filepath.Rel(dir, file)
	return cmp.Or(short, file)
}

func (l *loader) addFile(file, shown string, project bool) error {
	text, err := ReadText(file)
	if data, ok := l.sources.Overlay[file]; ok {
		text, err = textOf(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	values, places, err := parseTOML(text)
	if err != nil {
		return syntaxError(shown, text, err)
	}
	for _, p := range places {
		if project && (p.key[0] == "allow_remote" || p.key[0] == "allow_commands") {
			return fmt.Errorf("%s:%d: a project cannot set %s; pass --%s, or set it in your own config.toml",
				shown, p.line, p.key[0], strings.ReplaceAll(p.key[0], "_", "-"))
		}
	}
	merge(l.values, values)
	added := originsOf(places, origin{name: shown, text: text, dir: filepath.Dir(file), project: project, order: l.count, layer: l.count})
	maps.Copy(l.origins, added)
	l.count += len(added)
	return nil
}

// addJob gives the job's keys an origin with no name, since no file has them.
func (l *loader) addJob(text string) error {
	job, _, err := parseTOML(text)
	if err != nil || text == "" {
		return err
	}
	l.set(workflow.Key{"stages"}, job["stages"], "")
	if packs := asList(job["extends"]); len(packs) > 0 {
		l.values["extends"] = append(asList(l.values["extends"]), packs...)
	}
	return nil
}

func merge(into, from map[string]any) {
	for name, value := range from {
		below, isTable := into[name].(map[string]any)
		if above, ok := value.(map[string]any); ok && isTable {
			merge(below, above)
		} else {
			into[name] = value
		}
	}
}
