package project

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
)

// Versions lists the contents of files that have been replaced, oldest first.
func (p *Project) Versions() ([]journal.Version, error) {
	j, err := p.openJournal(journal.Options{})
	if err != nil {
		return nil, err
	}
	defer j.Close()
	if versions := j.Versions(); len(versions) > 0 {
		return versions, nil
	}
	return nil, errors.New("no model has replaced a file here, so nothing is kept")
}

// Restore puts back a version of a file whose digest starts with a prefix, which may be empty.
// If several match, it takes the last that no model wrote, or else the last. The content that it replaces is kept too.
func (p *Project) Restore(path, prefix string) (chosen journal.Version, err error) {
	versions, err := p.Versions()
	if err != nil {
		return chosen, err
	}
	name, err := p.workspace.Resolve(path)
	if err != nil {
		return chosen, err
	}
	versions = slices.DeleteFunc(versions, func(v journal.Version) bool { return v.Path != name || !strings.HasPrefix(v.SHA256, prefix) })
	if len(versions) == 0 {
		return chosen, fmt.Errorf("no such version of %s is kept; `sluice restore` lists those that are", name)
	}
	slices.Reverse(versions)
	chosen = versions[max(0, slices.IndexFunc(versions, func(v journal.Version) bool { return !v.Drafted }))]
	j, err := p.openJournal(journal.Options{})
	if err != nil {
		return chosen, err
	}
	defer j.Close()
	data, err := j.Kept(chosen.SHA256)
	if err == nil {
		err = j.WriteFile("", "", name, data)
	}
	return chosen, failure.Incomplete(err)
}
