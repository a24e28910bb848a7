//go:build linux

// Command bench times `sluice check` beside rumdl and lychee, which must be on
// the PATH, on each folder that it is given. `make bench` runs it.
// If STYLE names a Vale style, it also times that beside Vale, on the first folder.
// If BEFORE names an earlier build, it times that too.
package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"sluice.example/sluice/rules/facts"
)

// The five checks, as each tool spells them; lychee makes only the last.
const (
	five   = "check -e heading-increment -e no-duplicate-headings -e fence-language -e image-alt -e no-broken-links"
	sluice = "sluice " + five + " --no-cache"
	rumdl  = "rumdl check --no-config --no-cache -e MD001,MD024,MD040,MD045,MD051,MD057 --config MD024.siblings-only=false"
	lychee = "lychee --offline --include-fragments --no-progress --mode plain --extensions md,mdx --root-dir"
	std    = "sluice check --no-cache -e std/repetition"
)

// first, before a line, has it run with no saved results, and save its own.
const first = "first "

// A command is run in dir, with the words of line and then args.
type command struct {
	dir, line string
	args      []string
}

func main() {
	log.SetFlags(0)
	scratch = must(os.MkdirTemp("", "sluice-bench"))
	defer os.RemoveAll(scratch)
	fmt.Println("| Median wall time, peak memory | sluice | rumdl | lychee |\n|---|---|---|---|")
	var largest corpus
	for _, dir := range os.Args[1:] {
		c := survey(dir)
		compare(fmt.Sprintf("%s: %d files, %.1f MB", filepath.Base(c.dir), c.files, float64(c.bytes)/1e6), 11,
			command{c.dir, sluice, []string{"."}}, command{c.dir, rumdl, []string{"."}}, command{c.dir, lychee, []string{c.dir, "."}})
		if c.bytes > largest.bytes {
			largest = c
		}
	}
	dir, file := largest.dir, []string{largest.sample}
	compare(fmt.Sprintf("one file of %d KB", largest.sampleSize/1000), 101, command{dir, sluice, file}, command{dir, rumdl, file})
	compareCopies(largest.dir)
	compare("`std/repetition`, that one file", 21, command{dir, std, file})
	compareGuests(largest.dir)
	compareRuns(largest.dir)
	comparePatterns(must(filepath.Abs(os.Args[1])))
	if style := os.Getenv("STYLE"); style != "" {
		compareVale(must(filepath.Abs(os.Args[1])), must(filepath.Abs(style)))
	}
}

type corpus struct {
	dir, sample              string // The sample is the file nearest 25 KB.
	files, bytes, sampleSize int
}

func survey(dir string) (c corpus) {
	const wanted = 25_000
	off := func(size int) int { return max(size-wanted, wanted-size) }
	c.dir = must(filepath.Abs(dir))
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && facts.IsMarkdown(name) {
			size := int(must(entry.Info()).Size())
			c.files, c.bytes = c.files+1, c.bytes+size
			if c.sample == "" || off(size) < off(c.sampleSize) {
				c.sample, c.sampleSize = name, size
			}
		}
		return err
	})
	if err != nil || c.files == 0 {
		log.Panicf("%s has no Markdown to measure (%v)", dir, err)
	}
	return c
}

func compareCopies(dir string) {
	copies := filepath.Join(scratch, "copies")
	check(os.CopyFS(copies, os.DirFS(dir))) // Links from the root still resolve.
	for i := range 9 {
		check(os.CopyFS(filepath.Join(copies, fmt.Sprint("copy", i)), os.DirFS(dir)))
	}
	compare("ten copies of "+filepath.Base(dir), 5, command{copies, sluice, []string{"."}})
}

// compare takes the commands in turn, so that each meets the same load, after one round to warm the caches.
func compare(title string, rounds int, commands ...command) {
	times, peaks := make([][]time.Duration, len(commands)), make([]int64, len(commands))
	for round := range rounds + 1 {
		for i, c := range commands {
			if took, peak := c.run(); round > 0 {
				times[i], peaks[i] = append(times[i], took), max(peaks[i], peak)
			}
		}
	}
	cells := append([]string{title}, make([]string, max(len(commands), 3))...)
	for i := range commands {
		slices.Sort(times[i])
		cells[i+1] = fmt.Sprintf("%.1f ms, %d MB", times[i][rounds/2].Seconds()*1000, peaks[i]>>10)
	}
	fmt.Println("|", strings.Join(cells, " | "), "|")
}

func (c command) run() (took time.Duration, peakKB int64) {
	if strings.HasPrefix(c.line, first) {
		check(os.RemoveAll(filepath.Join(must(os.UserCacheDir()), "sluice", "results")))
	}
	cmd, start := c.prepare(), time.Now()
	err := cmd.Run()
	took = time.Since(start)
	findings := cmp.Or(map[string]int{"lychee": 2}[cmd.Args[0]], 1)
	if err != nil && cmd.ProcessState.ExitCode() != findings {
		log.Panicf("%s, in %s: %v", cmd, c.dir, err)
	}
	return took, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
}

func (c command) prepare(more ...string) *exec.Cmd {
	argv := slices.Concat(strings.Fields(strings.TrimPrefix(c.line, first)), c.args, more)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = c.dir
	return cmd
}

// withPack returns the check of a folder by a pack with this text.
func withPack(dir, name, text string) command {
	return command{dir, "sluice check --no-cache --set", []string{"extends=" + write(name, text)}}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check panics, so that the scratch folder is removed.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// scratch is a folder that is removed at the end.
var scratch string

// write saves a file in the scratch folder, and returns its path.
func write(name, text string) string {
	name = filepath.Join(scratch, name)
	check(os.WriteFile(name, []byte(text), 0o666))
	return name
}
