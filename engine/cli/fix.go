package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/fix"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

func (a *app) fix(ctx context.Context, args []string) error {
	switch {
	case !slices.Contains(args, "-"):
		return a.inEachProject(ctx, args, a.fixInput)
	case len(args) > 1 || a.checking.Since != "" || a.checking.ChangedLines:
		return errors.New("fix - is a filter for one text; name no other path, and do not pass --changed")
	}
	return a.inEachProject(ctx, args, a.filter)
}

func (a *app) fixInput(ctx context.Context, in *input) error {
	repairs, err := in.Fix(ctx, a.optionsFor(in))
	var found []rules.Result
	for _, name := range slices.Sorted(maps.Keys(repairs)) {
		found = append(found, repairs[name].Found...)
		a.showRepair(name, repairs[name])
	}
	if err != nil || a.checking.DryRun {
		return cmp.Or(err, exitFor(rules.Verdict(found)))
	}
	return a.checkInput(ctx, in)
}

// filter exits with 0 though findings are left, since an editor would otherwise throw its output away.
func (a *app) filter(ctx context.Context, in *input) error {
	name := in.paths[0]
	text := in.overlay[name]
	if len(text) > facts.MaxSize {
		return failure.Incomplete(facts.ErrTooLarge)
	}
	options := a.optionsFor(in)
	options.Editing, options.DryRun = true, true
	repairs, err := in.Fix(ctx, options)
	if err != nil {
		return err
	}
	repair := repairs[name]
	a.showRepair(name, repair)
	if repair.Mended != nil {
		text = repair.After
	}
	if !a.checking.DryRun {
		_, _ = a.stdout.Write(text)
	}
	a.stderr.Incomplete(repair.Found)
	if rules.Verdict(repair.Found) == rules.Incomplete {
		return exitIncomplete
	}
	return nil
}

func (a *app) showRepair(name string, repair fix.Repair) {
	if repair.Err != nil {
		a.stderr.Notef("%s is left alone: %v", terminal.Line(name), repair.Err)
	}
	verb := "mended"
	if a.checking.DryRun && repair.Mended != nil {
		verb = "would mend"
		a.stdout.Patch(patchOf(name, repair.Before, repair.After))
	}
	slices.SortStableFunc(repair.Mended, func(a, b fix.Mended) int { return a.Line - b.Line })
	for _, m := range repair.Mended {
		how := verb
		if m.ByModel {
			how += " by the model"
		}
		a.stderr.Linef("%s:%d: %s: %s", terminal.Path(name), m.Line, how, m.Message)
	}
	for _, r := range repair.Refused {
		a.stderr.Linef("%s:%d: not mended, since %s: %s", terminal.Path(name), r.Line, r.Reason, r.Message)
	}
}

// patchOf shows the bytes themselves, so that git can apply it, unless they are UTF-16 or UTF-32.
func patchOf(name string, before, after []byte) string {
	if bytes.IndexByte(before, 0) >= 0 {
		was, _ := facts.Decode(before) // The fixer has read both.
		now, _ := facts.Decode(after)
		before, after = []byte(was), []byte(now)
	}
	_, patch, _ := bytes.Cut(diff.Diff(terminal.Line("a/"+name), before, terminal.Line("b/"+name), after), []byte("\n"))
	return string(patch)
}
