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
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
)

// settle is how long files must be still, since an editor saves in several steps.
const settle = 100 * time.Millisecond

// watch checks again whenever something changes that the last check rested on, until it is interrupted.
func (o *checkOptions) watch(cmd *cobra.Command, g *globals, args []string) error {
	if slices.Contains(args, "-") {
		return errors.New("--watch cannot read standard input again; name a file")
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return incomplete{err}
	}
	defer watcher.Close()
	for first := true; ; first = false {
		terminal.Clear(cmd.OutOrStdout())
		moved := func() bool { return true }
		in, err := g.openPaths(cmd.Context(), args, nil, "")
		if err == nil {
			// Watching starts first, so that a change during the check is not missed.
			dir := in.Config().Dir
			if err := watchFolders(watcher, dir); err != nil {
				_ = in.Close()
				return incomplete{fmt.Errorf("cannot watch %s: %w; check a smaller folder, or raise the system's limit on watches", dir, err)}
			}
			err = o.run(cmd, in)
			if err == nil || errors.As(err, new(exitCode)) {
				err, moved = nil, in.Changed
			}
		}
		if err != nil && first && in == nil {
			return err
		} else if err != nil && cmd.Context().Err() == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Lines(err.Error()))
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Watching for changes; Ctrl-C stops.")
		err = awaitChange(cmd.Context(), watcher, moved)
		if in != nil {
			_ = in.Close()
		}
		if err != nil {
			return err
		}
	}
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

func awaitChange(ctx context.Context, watcher *fsnotify.Watcher, moved func() bool) error {
	var still <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case event := <-watcher.Events:
			if event.Has(fsnotify.Create) {
				_ = watchFolders(watcher, event.Name) // The next check reports a folder that cannot be watched.
			}
			still = time.After(settle)
		case <-watcher.Errors: // Events were lost.
			still = time.After(settle)
		case <-still:
			if moved() {
				return nil
			}
		}
	}
}
