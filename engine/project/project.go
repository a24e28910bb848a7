// Package project is the front door of Sluice: open a project, and then check it, fix it, run it, ask its status or decide on a stage.
//
// It alone decides what is permitted, and the zero [Options] are safe. A project's own file cannot run a program
// or send text off this machine unless the user has allowed that. The text of a private file reaches no model, module or
// report. A module is used only if it matches its pin, and no file is replaced until a copy has been kept.
//
// Each method works on the configuration as it is when the method is called. A Project is not safe for concurrent use.
package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// Options hold what the user grants, and never come from the project. The zero value is safe.
type Options struct {
	// File is the project's configuration. The default is the sluice.toml in the folder given to [Open] or the nearest above it.
	File string
	// NoProject leaves that configuration out, so that only the user's settings apply.
	NoProject bool
	// UserFile is the user's own configuration, which need not exist. The default is to read none.
	UserFile string
	// CacheDir keeps fetched and compiled modules, and the results of checks. The default is the folder sluice in the user's cache.
	CacheDir string
	// Host is the address of the model's server, as OLLAMA_HOST would give it. Open does not read that variable.
	Host string
	// Token is for a proxy in front of Ollama: a bearer token, or NAME:PASSWORD. It is never sent to a host that the project's own file names.
	Token string
	// Sets override settings. Each is KEY=VALUE, as --set takes it.
	Sets []string
	// AllowCommands lets the project's rules and tools run programs, with no sandbox.
	AllowCommands bool
	// AllowRemote lets text go to a cloud model, or to a host off this machine that the project names.
	AllowRemote bool
	// Std is the std module, built from guests/std for wasip1. It may be nil in a checkout where `make build` has run.
	Std []byte
	// Progress is told what happens, and nil is silent. If it also has a method RunStarted([]*workflow.Stage), a run first gives it the plan.
	Progress agent.Progress
	// GuestLog, if it is not nil, is given what a module writes to its standard error in each call.
	// It may be called from several goroutines at once.
	GuestLog func(module, text string)
	// Stdin is what a reference of - stands for. It is read only if a stage that is run has one.
	Stdin io.Reader
}

var (
	// ErrIncomplete matches an error that is not the caller's mistake, such as a full disk or a damaged journal.
	ErrIncomplete = failure.ErrIncomplete
	// ErrNotAllowed matches an error about what the user has yet to grant or choose, such as a command or a remote host.
	ErrNotAllowed = failure.ErrNotAllowed

	errNoProject = errors.New("there is no " + config.FileName + " in this folder or above it; write one, or name its folder with -C")
)

// A Project is an open workspace with its configuration.
type Project struct {
	*environment
	current *setup
	// watched is the tree of the last check, if that was asked to watch, and watchedPaths are the paths that it was given.
	watched      *rules.Tree
	watchedPaths []string
}

// Open loads the project around dir. It calls no model, and its errors name the file and line at fault.
func Open(ctx context.Context, dir string, o Options) (*Project, error) {
	return open(ctx, dir, o, "", map[string][]byte{})
}

// open takes the configuration of a one-off job, if any, and that job's files from outside the workspace.
func open(ctx context.Context, dir string, o Options, job string, given map[string][]byte) (*Project, error) {
	if cache, err := os.UserCacheDir(); err == nil && o.CacheDir == "" {
		o.CacheDir = filepath.Join(cache, "sluice")
	}
	dir, err := filepath.Abs(dir)
	if err == nil && o.File != "" {
		o.File, err = filepath.Abs(o.File)
	}
	if err != nil {
		return nil, err
	}
	if o.Progress == nil {
		o.Progress = agent.Silent{}
	}
	e := &environment{options: o, sources: o.Sources(dir), stdinName: rules.Stdin + ".txt", given: given}
	e.sources.Job, e.reader.CacheDir, e.reader.Note = job, o.CacheDir, o.Progress.Note
	settings, err := config.Load(e.sources)
	if err != nil {
		return nil, err
	}
	if e.workspace, err = workspace.Open(settings.Dir); err != nil {
		return nil, err
	}
	e.state = e.workspace
	s, err := e.newSetup(ctx, settings)
	if err != nil {
		return nil, errors.Join(err, e.workspace.Close())
	}
	return &Project{environment: e, current: s}, nil
}

// Sources says where the settings for a folder come from, for a caller that needs no project. Dir and File must be absolute.
func (o Options) Sources(dir string) config.Sources {
	sets := slices.Clone(o.Sets)
	if o.NoProject {
		o.File = ""
	}
	if o.AllowRemote {
		sets = append(sets, "allow_remote=true")
	}
	if o.AllowCommands {
		sets = append(sets, "allow_commands=true")
	}
	return config.Sources{
		Dir: dir, File: o.File, NoProject: o.NoProject, UserFile: o.UserFile, Host: o.Host, Sets: sets, ReadPack: modules.PackReader(o.CacheDir),
	}
}

// Close stops the sandbox's workers and releases the workspace.
func (p *Project) Close() error {
	p.current.close()
	p.reader.Close()
	err := p.workspace.Close()
	if p.isOneOff() {
		err = errors.Join(err, p.state.Close(), os.RemoveAll(p.scratch))
	}
	return err
}

// Config returns the settings as they were last loaded. The caller must not change them.
func (p *Project) Config() *config.Config { return p.current.Config }

// Tree returns the workspace as it is now, for showing the text around a finding. It withholds private files,
// and leaves out a saved report unless that is one of paths.
func (p *Project) Tree(paths ...string) *rules.Tree {
	return p.current.treeOptions(paths, nil).NewTree()
}

// load returns the setup for the configuration as it is now. It makes a new one only if something has changed.
func (p *Project) load(ctx context.Context) (*setup, error) {
	settings, err := config.Load(p.sources)
	switch {
	case err != nil:
		return nil, err
	case p.current.isCurrent(settings):
		return p.current, nil
	case settings.Dir != p.current.Dir:
		return nil, fmt.Errorf("the workspace has moved from %s to %s, since a %s has come or gone; start again",
			p.current.Dir, settings.Dir, config.FileName)
	}
	next, err := p.newSetup(ctx, settings)
	if err != nil {
		return nil, err
	}
	p.current.close()
	p.current = next
	return next, nil
}
