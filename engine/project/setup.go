package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"sluice.example/sluice/engine/internal/baseline"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A setup is all that is made from one reading of the configuration.
type setup struct {
	*config.Config
	*environment
	rulebook *workflow.Rulebook
	modules  *modules.Set
	models   *models
	makeTool func(workflow.ToolSpec) (api.Tool, error)
	// baseline returns nil if there is none.
	baseline func() (baseline.Baseline, error)
	// ignored asks git which files it ignores.
	ignored func() map[string]bool
	// listed is the workspace as it was when first looked at.
	listed *rules.Tree
	// stamps maps each file that the setup depends on, other than the configuration, to its stamp when first read.
	stamps sync.Map

	// plans caches the jobs that Plan has made, by the stages that they skip.
	plans map[string]session.Job
	// planned is the latest plan, whose rows a tree can read. It is nil until there is one.
	planned *workflow.Plan
}

func (e *environment) newSetup(ctx context.Context, settings *config.Config) (_ *setup, err error) {
	o := e.options
	s := &setup{Config: settings, environment: e, modules: modules.New(settings, o.CacheDir, o.Std), plans: map[string]session.Job{}}
	s.modules.Host.Log = o.GuestLog
	s.baseline = sync.OnceValues(s.readBaseline)
	s.ignored = func() map[string]bool { return e.workspace.Ignored(context.WithoutCancel(ctx)) }
	s.models, s.listed = e.newModels(settings), s.treeOptions(nil, nil).NewTree()
	s.makeTool = func(spec workflow.ToolSpec) (api.Tool, error) { return s.tool(ctx, spec) }
	s.dependOn(s.modules.LockFile())
	for _, source := range s.Modules {
		s.dependOn(source)
	}
	s.rulebook, err = workflow.NewRulebook(s.Vars, s.RuleSpecs(), s.Draft, func(spec rules.Spec) (api.Checker, error) {
		return s.checker(ctx, spec)
	})
	if err = s.Locate(err); err == nil {
		err = cmp.Or(s.checkLinkFolders(), s.checkShadows(ctx))
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *setup) close() { s.modules.Host.Close() }

// stamp returns a value that changes when a file does, or when it comes or goes.
func stamp(name string) [2]int64 {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		return [2]int64{}
	}
	return [2]int64{info.Size(), info.ModTime().UnixNano()}
}

// dependOn makes the setup out of date once a file has changed.
func (s *setup) dependOn(name string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.Dir, name)
	}
	s.stamps.LoadOrStore(name, stamp(name))
}

// isCurrent reports whether these settings would give the same setup.
func (s *setup) isCurrent(settings *config.Config) bool {
	for name, then := range s.stamps.Range {
		if then != stamp(name.(string)) {
			return false
		}
	}
	return reflect.DeepEqual(s.Config, settings)
}

// policy says which files no model may read or write. The planner adds the scripts that commands run.
func (s *setup) policy() workspace.Policy {
	policy := workspace.Policy{Private: s.Workspace.Private, Protected: append(report.Files(s.Report.Dir), workflow.SkillFolders()...)}
	// The user's own configuration and cache can lie inside a workspace too.
	outside := append(slices.Collect(maps.Values(s.Modules)), s.File, s.options.UserFile, s.options.CacheDir)
	for _, pack := range s.Packs {
		outside = append(outside, pack.File)
		for name := range pack.Files {
			if pack.File != "" {
				outside = append(outside, filepath.Join(filepath.Dir(pack.File), name))
			}
		}
	}
	for _, spec := range s.Rules {
		outside = append(outside, spec.Script)
	}
	for _, name := range outside {
		if filepath.IsAbs(name) {
			// A file on another drive needs no protection.
			name, _ = filepath.Rel(realPath(s.Dir), filepath.Join(realPath(filepath.Dir(name)), filepath.Base(name)))
		}
		if name != "" {
			policy.Protected = append(policy.Protected, filepath.ToSlash(name))
		}
	}
	return policy
}

// realPath resolves the symbolic links in a path, if it exists.
func realPath(name string) string {
	resolved, _ := filepath.EvalSymlinks(name)
	return cmp.Or(resolved, name)
}

// treeOptions gives the workspace for a check: its private files are withheld, and its globs leave out what git ignores and
// what the project excludes. The files in absent are treated as missing. A report quotes the very faults that rules look
// for, so it is left out unless it is named.
func (s *setup) treeOptions(named []string, absent map[string]bool) rules.TreeOptions {
	reports := slices.DeleteFunc(report.Files(s.Report.Dir), func(name string) bool { return slices.Contains(named, name) })
	policy := workspace.Policy{Private: s.Workspace.Private}
	return rules.TreeOptions{
		FS: s.workspace.Without(func(name string) bool {
			return absent[name] || slices.Contains(reports, name) && report.IsSaved(s.workspace, name)
		}),
		Private: func(name string, mayBeLinked bool) bool {
			if !mayBeLinked { // Following links takes a system call for each folder of the path.
				return policy.IsPrivate(name)
			}
			return s.workspace.IsPrivate(policy, name)
		},
		Links: s.Links, Encodings: s.Encoding, Convert: s.reader.Text, Supplied: s.supplier(s.planned),
		Exclude: s.Exclude, Ignored: s.ignored,
	}
}

// wholeWorkspace is like treeOptions, and its globs go by .gitignore alone, as a stage's do.
func (s *setup) wholeWorkspace() rules.TreeOptions {
	files := s.treeOptions(nil, nil)
	files.Exclude, files.Ignored = nil, nil
	return files
}

// blame puts the file and line of a key before an error.
func blame(settings *config.Config, err error, key ...string) error {
	return settings.Locate(&workflow.KeyError{Key: key, Err: err})
}

// checkShadows refuses a pack's rule that has the same name as a checker in an unrelated module, which the rule would hide.
func (s *setup) checkShadows(ctx context.Context) error {
	for _, pack := range s.Packs {
		if s.Modules[pack.Name] == "" || pack.Modules[pack.Name] != "" {
			continue
		}
		module, _, err := s.modules.Find(ctx, pack.Name+"/", 0)
		if err != nil || module.Err != nil {
			continue // The rules that use it report that.
		}
		for _, checker := range module.Checkers {
			if name := pack.Name + "/" + checker.Name; pack.Rules[checker.Name].Test() != "" && pack.Rules[checker.Name].Test() != name {
				return blame(s.Config, fmt.Errorf("%s is both a rule of %s and a checker of this module; give the module another name",
					name, pack.Source), "modules", pack.Name)
			}
		}
	}
	return nil
}

// checkLinkFolders refuses a misspelt folder in [links], which would break every link to it.
func (s *setup) checkLinkFolders() error {
	check := func(folder string, key ...string) error {
		if folder == "" || s.listed.Exists(folder) {
			return nil
		}
		hint := "write a path relative to the workspace"
		if near, ok := s.listed.Nearest(folder); ok {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		return blame(s.Config, fmt.Errorf("there is no folder %q; %s", folder, hint), key...)
	}
	for prefix, folder := range s.Links.Routes {
		if err := check(folder, "links", "routes", prefix); err != nil {
			return err
		}
	}
	for i, folder := range s.Links.Assets {
		if err := check(folder, "links", "assets", fmt.Sprint(i)); err != nil {
			return err
		}
	}
	return check(s.Links.Root, "links", "root")
}
