package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/fix"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// FixOptions say what to repair, and how. They take an overlay only for a dry run.
type FixOptions struct {
	CheckOptions
	// DryRun returns the repairs and writes nothing.
	DryRun bool
	// NoModel applies only the findings that carry their own replacement.
	NoModel bool
	// Unsafe also mends the findings whose replacement may change the meaning.
	Unsafe bool
	// Only, if it is not nil, chooses the findings to mend.
	Only func(rule string, f api.Finding) bool
}

// Fix repairs what [Project.Check] finds, and keeps a copy of each file that it replaces. It returns a repair, which may
// change nothing, for each path with a result that did not pass. After an error, the repairs with Mended set have still been
// made. A private file is left alone, and no model mends a file that stages may not write, such as a skill.
func (p *Project) Fix(ctx context.Context, o FixOptions) (map[string]fix.Repair, error) {
	if len(o.Overlay) > 0 && !o.DryRun {
		return nil, errors.New("fix changes the files on disk, and cannot use an overlay")
	}
	c, err := p.prepare(ctx, o.CheckOptions)
	if err != nil {
		return nil, err
	}
	defer c.save()
	files := c.tree.Options()
	files.Base, files.Watch, files.Store = cmp.Or(files.Base, c.tree), false, nil
	results, err := c.run(ctx)
	if err != nil {
		return nil, err
	}
	found := map[string][]rules.Result{}
	for _, r := range results {
		if r.Status == rules.Fail || r.Status == rules.Incomplete {
			found[r.Path] = append(found[r.Path], r)
		}
	}
	f := &fixing{Project: p, FixOptions: o, fixer: fix.Fixer{
		Files: files, Rules: c.rules, Options: c.ruleOptions, Tries: c.Limits.Attempts, Unsafe: o.Unsafe, Only: o.Only,
	}}
	if !o.NoModel && !o.Editing {
		f.menders = c.models.menders()
	}
	defer f.close()
	repairs := map[string]fix.Repair{}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		var repair fix.Repair
		// A rule that another needs may have been run outside the paths.
		hasFindings := func(r rules.Result) bool { return len(r.Findings) > 0 }
		if name != "" && rules.Covers(c.ruleOptions.Paths, name) && slices.ContainsFunc(found[name], hasFindings) {
			repair, err = f.file(ctx, name)
			if ctx.Err() != nil || errors.Is(err, journal.ErrHeld) || errors.Is(err, ErrIncomplete) {
				return repairs, cmp.Or(err, ctx.Err())
			} else if err != nil {
				repair = fix.Repair{Err: err}
			}
		}
		repair.Found = found[name]
		repairs[name] = repair
	}
	if f.fixer.ModelErr != nil {
		p.options.Progress.Note("findings that need a model are left: " + f.fixer.ModelErr.Error())
	}
	return repairs, nil
}

// fixing is one call of Fix.
type fixing struct {
	*Project
	FixOptions
	fixer   fix.Fixer
	menders []*repair.Model
	// journal is opened at the first write, so that a fix which changes nothing leaves no trace.
	journal *journal.Journal
}

func (f *fixing) close() {
	if f.journal != nil {
		f.journal.Close()
	}
}

func (f *fixing) file(ctx context.Context, name string) (fix.Repair, error) {
	if _, err := f.workspace.Resolve(name); err != nil && f.Overlay[name] == nil {
		return fix.Repair{}, err
	}
	f.fixer.Models = nil
	if f.menders != nil && !f.current.policy().IsProtected(name) {
		f.fixer.Models = f.menders
	}
	repair, err := f.fixer.File(ctx, name)
	if err != nil || repair.Mended == nil || f.DryRun {
		return repair, err
	}
	f.fixer.Written(name)
	return repair, f.write(name, repair)
}

func (f *fixing) write(name string, repair fix.Repair) (err error) {
	if f.journal == nil {
		f.journal, err = f.openJournal(journal.Options{})
		if err != nil {
			return err
		}
	}
	if now, err := f.workspace.ReadFile(name); err != nil || !bytes.Equal(now, repair.Before) {
		return errors.New("it changed while it was being mended; run this again")
	}
	if f.workspace.HasOtherNames(name) {
		f.options.Progress.Note(name + " was a hard link, and its other names keep the old text")
	}
	return failure.Incomplete(f.journal.WriteFile("sluice fix", "", name, repair.After))
}
