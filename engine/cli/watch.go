package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"sluice.example/sluice/engine/internal/failure"
)

// settle is how long files must be still, since an editor saves in several steps.
const settle = 100 * time.Millisecond

// watch checks again whenever something changes that the last check rested on, until it is interrupted.
func (a *app) watch(ctx context.Context, args []string) error {
	if slices.Contains(args, "-") {
		return errors.New("--watch cannot read standard input again; name a file")
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return failure.Incomplete(err)
	}
	defer watcher.Close()
	isWatching := false // Until watching has begun, an error is final: no change could wake it.
	check := func(ctx context.Context, in *input) error {
		// Watching starts first, so that a change during the check is not missed.
		dir := in.Config().Dir
		err := watchFolders(watcher, dir)
		isWatching = err == nil
		if err != nil {
			return failure.Incomplete(fmt.Errorf("cannot watch %s: %w; check a smaller folder, or raise the system's limit on watches", dir, err))
		}
		if err := a.checkInput(ctx, in); isUnreported(err) || a.stdout.Err() != nil {
			return err
		}
		a.awaitChange(ctx, watcher, in.Changed)
		return nil
	}
	for ctx.Err() == nil {
		a.stdout.Clear()
		if err := a.withPaths(check)(ctx, args); !isWatching || a.stdout.Err() != nil {
			return err
		} else if err != nil && ctx.Err() == nil {
			a.stderr.Notef("%v", err)
			a.awaitChange(ctx, watcher, func() bool { return true })
		}
	}
	return ctx.Err()
}

func watchFolders(watcher *fsnotify.Watcher, root string) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return nil //nolint:nilerr // The check reports what it cannot read.
		case name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		}
		if err := watcher.Add(name); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	})
}

func (a *app) awaitChange(ctx context.Context, watcher *fsnotify.Watcher, moved func() bool) {
	a.stderr.Linef("Watching for changes; Ctrl-C stops.")
	var still <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-watcher.Events:
			if event.Has(fsnotify.Create) {
				_ = watchFolders(watcher, event.Name) // The next check reports a folder that cannot be watched.
			}
			still = time.After(settle)
		case <-watcher.Errors: // Events were lost.
			still = time.After(settle)
		case <-still:
			if moved() {
				return
			}
		}
	}
}
