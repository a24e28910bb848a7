// Package config reads Sluice's settings from the defaults, the user's file, the project's file and the command line.
//
// An unknown key or a value of the wrong type is an error. It remembers where each value came from, so that an
// error can name the file and line. A project's own file can never grant it a permission.
package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// FileName is the name of a project's configuration.
const FileName = "sluice.toml"

// A Config is the merged settings.
type Config struct {
	// Extends has the sources of the packs whose rules and modules lie beneath the project's.
	Extends []string `toml:"extends"`
	// Exclude has globs of the files that no rule reads, unless a stage writes them.
	Exclude   []string                     `toml:"exclude"`
	Encoding  rules.Encodings              `toml:"encoding"`
	Vars      workflow.Vars                `toml:"vars"`
	Model     Model                        `toml:"model"`
	Limits    Limits                       `toml:"limits"`
	Sandbox   Sandbox                      `toml:"sandbox"`
	Modules   map[string]string            `toml:"modules"`
	Links     rules.Links                  `toml:"links"`
	Rules     map[string]rules.Spec        `toml:"rules"`
	Tools     map[string]workflow.ToolSpec `toml:"tools"`
	Stages    []workflow.Spec              `toml:"stages"`
	Workspace Workspace                    `toml:"workspace"`
	Report    Report                       `toml:"report"`
	// These let text leave this machine, and programs run. A project cannot set them.
	AllowRemote   bool `toml:"allow_remote"`
	AllowCommands bool `toml:"allow_commands"`

	// Dir is the workspace. File is the project's configuration, or empty if there is none.
	Dir  string `toml:"-"`
	File string `toml:"-"`
	// Packs has the packs of Extends and all that they extend, each after the packs beneath it.
	Packs []Pack `toml:"-"`
	// Draft has the rules of the draft pack, as the layers above have left them.
	Draft []rules.Spec `toml:"-"`

	origins origins
}

// Model says which model to use, and how.
type Model struct {
	Names []string `toml:"name"`
	// Judge is the model that checkers ask. Empty stands for the first of Names.
	Judge       string        `toml:"judge"`
	Hosts       []string      `toml:"host"`
	Context     int           `toml:"context" min:"256"`
	Temperature float64       `toml:"temperature"`
	Seed        *int          `toml:"seed"`
	Thinking    Thinking      `toml:"think"`
	Timeout     time.Duration `toml:"timeout"`
	System      string        `toml:"system"`
	// Calls says how the model calls tools.
	Calls string `toml:"calls" oneof:"auto native constrained"`
}

// Thinking is how much a model may reason: "true", a level such as "low", or empty for as little as it can.
type Thinking string

// Level returns the level that is named, if any.
func (t Thinking) Level() string {
	if t == "true" {
		return ""
	}
	return string(t)
}

// Limits bound a run.
type Limits struct {
	Attempts int `toml:"attempts" min:"1"`
	// Retries is how often a model call that met a passing fault is sent again.
	Retries int `toml:"retries"`
	// Turns limits the model calls of a stage. Time and Tokens limit a whole run.
	Turns  int           `toml:"turns" min:"1"`
	Time   time.Duration `toml:"time"`
	Tokens int           `toml:"tokens" min:"1"`
}

// Workspace says what a model may not read.
type Workspace struct {
	Private []string `toml:"private"`
}

// Report says where the report is saved, and the language of its headings.
type Report struct {
	Dir      string `toml:"dir"`
	Language string `toml:"language" oneof:"en zh"`
}

// Sandbox bounds wasm modules. A zero stands for the host's default.
type Sandbox struct {
	CompileTime  time.Duration `toml:"compile_time"`
	Memory       Size          `toml:"memory"`
	Output       Size          `toml:"output"`
	ModuleSize   Size          `toml:"module_size"`
	TableEntries int           `toml:"table_entries" min:"1"`
	Workers      int           `toml:"workers" min:"1"`
}

// A Size is a number of bytes, written as a number or as in "64MiB".
type Size int

func defaults() *Config {
	return &Config{
		Model:   Model{Context: 8192, Temperature: 0.3, Timeout: 15 * time.Minute, Calls: "auto"},
		Report:  Report{Dir: workspace.StateDir + "/report", Language: "en"},
		Limits:  Limits{Attempts: 4, Retries: 3},
		Modules: map[string]string{},
		origins: origins{},
	}
}

// Sources say where the layers are.
type Sources struct {
	// Dir is where the search for sluice.toml starts, upward.
	Dir string
	// File names the project's configuration, in place of that search.
	File string
	// NoProject leaves that layer out.
	NoProject bool
	// Job is the text of a configuration whose stages stand in for the project's, and whose packs are added to the project's.
	Job string
	// UserFile need not exist.
	UserFile string
	// Host is the value of OLLAMA_HOST.
	Host string
	// Sets are KEY=VALUE overrides.
	Sets []string
	// ReadPack returns a pack that has an address, for the workspace dir.
	ReadPack func(dir, source string) ([]byte, error)
	// Overlay has the bytes to read for the project's file or a pack in place of what is on disk, by absolute path.
	Overlay map[string][]byte
	// SkipBadPacks leaves out a pack that cannot be used, and notes why in its [Pack].
	SkipBadPacks bool
}

// Load merges the defaults, the packs, the user's file, the project's, the host and the overrides, the later winning.
func Load(sources Sources) (*Config, error) {
	c := defaults()
	c.Dir, c.File = sources.Dir, sources.File
	if c.File == "" && !sources.NoProject {
		c.File = Find(sources.Dir)
	}
	if c.File != "" {
		c.Dir = filepath.Dir(c.File)
	}
	l := &loader{Config: c, sources: sources, values: map[string]any{}}
	if err := l.addLayers(); err != nil {
		return nil, err
	}
	own := l.values["rules"] // The rules can be decoded only once they have been laid over those of the packs.
	delete(l.values, "rules")
	err := decodeInto(nil, l.values, c)
	if err == nil {
		err = l.addRules(own)
	}
	if err == nil {
		err = c.validate()
	}
	if err == nil {
		c.Vars, err = c.Vars.Resolve()
	}
	if err == nil {
		c.Report.Dir, err = c.Vars.Expand(workflow.Key{"report", "dir"}, strings.ReplaceAll(c.Report.Dir, `\`, "/"))
	}
	return c, c.Locate(err)
}

// mostTemperature leaves room for the hottest sampling in ordinary use, and refuses a slip such as 7 or 70 for 0.7.
const mostTemperature = 5

func (c *Config) validate() error {
	if c.Model.Temperature > mostTemperature {
		return mismatch(workflow.Key{"model", "temperature"}, c.Model.Temperature, fmt.Sprintf("%d or less", mostTemperature))
	}
	for _, glob := range slices.Sorted(maps.Keys(c.Encoding)) {
		if err := c.Encoding[glob].Validate(); err != nil {
			return &workflow.KeyError{Key: workflow.Key{"encoding", glob}, Err: err}
		}
	}
	for i, glob := range c.Exclude {
		if !doublestar.ValidatePattern(strings.ReplaceAll(glob, `\`, "/")) {
			return wrong(workflow.Key{"exclude"}.With(i), "%q is not a valid glob; check its brackets and braces", glob)
		} else if strings.HasPrefix(glob, "/") {
			return wrong(workflow.Key{"exclude"}.With(i), "%q starts with a slash; remove it, since every glob starts from the workspace", glob)
		}
	}
	return nil
}

// Find returns the project's configuration in a folder or the nearest above it, or "" if there is none.
func Find(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
			return filepath.Join(dir, FileName)
		} else if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// RuleSpecs lists the [rules] table in the order in which it was written.
func (c *Config) RuleSpecs() []rules.Spec {
	specs := make([]rules.Spec, 0, len(c.Rules))
	for name, spec := range c.Rules {
		spec.Name = name
		specs = append(specs, spec)
	}
	slices.SortFunc(specs, func(a, b rules.Spec) int {
		return c.origins.of(workflow.Key{"rules", a.Name}).order - c.origins.of(workflow.Key{"rules", b.Name}).order
	})
	return specs
}
