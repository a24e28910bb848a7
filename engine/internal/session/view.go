package session

import (
	"maps"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// A Job is a plan, and the workspace that it runs in.
type Job struct {
	// Plan holds the stages, and the policy that says which files are private or protected.
	Plan      *workflow.Plan
	Workspace *workspace.Workspace
	// Files says how the workspace is read. The session sets its FS and Private fields. Its Exclude applies only to rules.
	Files rules.TreeOptions
	// Hidden are files that no stage or rule sees, such as the report.
	Hidden []string
	// Untrusted are globs of files whose comments may not switch a rule off. Files that a stage may write are always untrusted.
	Untrusted []string
	// Shard confines each batch to some of its items.
	Shard journal.Shard
	// Asker returns the function by which a stage's gate runs the rules that ask a model. It may be nil if there are no such rules.
	Asker func(*Stage) rules.Asker
}

// A view is a job together with its journal's state. It only reads.
type view struct {
	job   Job
	state *journal.State
	// base caches folder listings if there are batches, so that each of thousands of items does not list the same folders.
	base *rules.Tree
	// outputs and writable are the paths and globs of all the stages that a model works on.
	outputs, writable []string
}

func newView(job Job, state *journal.State) view {
	v := view{job: job, state: state}
	for _, stage := range job.Plan.Stages {
		if stage.Batch != nil && v.base == nil {
			v.base = v.files().NewTree()
		}
		if stage.HasWriter() {
			v.outputs, v.writable = append(v.outputs, stage.Outputs...), append(v.writable, stage.Writable()...)
		}
	}
	return v
}

// files gives the workspace as a model may read it. Every file's text is read through such a tree, which withholds the private ones.
func (v view) files() rules.TreeOptions {
	files := v.job.Files
	files.FS = v.job.Workspace.Without(func(name string) bool {
		return slices.Contains(v.job.Hidden, name) || strings.HasPrefix(path.Base(name), workspace.TemporaryPrefix)
	})
	files.Private = func(name string, _ bool) bool { return v.isPrivate(name) }
	files.Exclude, files.Base, files.Watch = nil, v.base, true
	return files
}

// tree returns the workspace as it is now.
func (v view) tree() *rules.Tree { return v.files().NewTree() }

// gateFiles gives the workspace as rules see it. Its globs also match the stages' files that .gitignore or a dot-folder would hide.
func (v view) gateFiles() rules.TreeOptions {
	files := v.files()
	files.Exclude, files.Outputs = v.job.Files.Exclude, v.outputs
	files.Written = func() []string {
		return v.state.WrittenBy(func(stage string) bool { return v.position(stage) >= 0 })
	}
	return files
}

func (v view) gateTree() *rules.Tree { return v.gateFiles().NewTree() }

// digestsOf returns the digest of each of some files, by its path.
func digestsOf(tree *rules.Tree, names []string) map[string]string {
	digests := map[string]string{}
	for _, name := range names {
		digests[name] = tree.FileDigest(name)
	}
	return digests
}

// isPrivate reports whether a file's text is withheld.
// An output with a private name, such as .env.example, is readable for as long as it holds exactly what a model wrote.
func (v view) isPrivate(name string) bool {
	if !v.job.Workspace.IsPrivate(v.job.Plan.Policy, name) {
		return false
	}
	write, ok := v.state.LastWrite(name)
	if !ok || v.position(write.Stage) < 0 {
		return true
	}
	data, err := v.job.Workspace.ReadFile(name)
	return err != nil || rules.Digest(data) != write.After
}

// isOffLimits reports whether a glob or a listing leaves a file out for a model:
// it has a private name, or is reached through a symbolic link.
func (v view) isOffLimits(name string) bool {
	_, err := v.job.Workspace.Resolve(name)
	return err != nil || v.job.Plan.Policy.IsPrivate(name)
}

// position returns the index of the named stage in the plan, or -1. An item of a batch has the index of its batch.
func (v view) position(name string) int {
	return slices.IndexFunc(v.job.Plan.Stages, func(s *workflow.Stage) bool {
		return s.Name == name || s.Batch != nil && strings.HasPrefix(name, s.Name+"[")
	})
}

// writtenBy returns the position of the stage that last wrote a file, if it wrote the bytes with this digest. Otherwise it returns -1.
func (v view) writtenBy(name, digest string) int {
	if write, ok := v.state.LastWrite(name); ok && write.After == digest {
		return v.position(write.Stage)
	}
	return -1
}

// sharedBefore merges the shared data that the stages before this one have set. A later stage's value wins.
func (v view) sharedBefore(stage *workflow.Stage) map[string]any {
	shared := map[string]any{}
	for _, earlier := range v.job.Plan.Stages[:v.position(stage.Name)] {
		if record := v.state.Stage(earlier.Name); record.End != nil && !earlier.Skip {
			maps.Copy(shared, record.Shared)
			for _, result := range record.End.Gate.Results {
				maps.Copy(shared, result.Shared)
			}
		}
	}
	return shared
}

// sharedAt is like sharedBefore, and adds the data that this stage's model has set.
func (v view) sharedAt(stage *workflow.Stage) map[string]any {
	shared := v.sharedBefore(stage)
	maps.Copy(shared, v.state.Stage(stage.Name).Shared)
	return shared
}

// items lists the items of a batch that belong to this shard.
func (v view) items(stage *workflow.Stage) ([]workflow.Item, error) {
	files := v.files()
	files.Base, files.Watch = nil, false
	items, err := stage.Batch.Items(files.NewTree(), v.isOffLimits)
	return slices.DeleteFunc(items, func(item workflow.Item) bool { return !v.job.Shard.Has(item.Value) }), err
}

// isBeyondShard reports whether a shard's run has passed its last batch. A stage after that needs the work of every shard.
func (v view) isBeyondShard(position int) bool {
	return v.job.Shard.Count > 0 && !slices.ContainsFunc(v.job.Plan.Stages[position:], func(s *workflow.Stage) bool {
		return s.Batch != nil && !s.Skip
	})
}

// text decodes a file, and gives it Unix line ends.
func (v view) text(name string, data []byte) (string, error) {
	text, err := v.job.Files.Encodings.Of(name).Decode(data)
	return facts.UnixLines(text), err
}
