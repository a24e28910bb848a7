package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"sluice.example/sluice/engine/internal/workspace"
)

// longestIndented is in stages. Nobody reads a longer JSON report by eye.
const longestIndented = 1000

// Files lists what [Report.Save] writes in a folder. The report for a person comes first.
func Files(dir string) []string {
	return []string{path.Join(dir, "report.md"), path.Join(dir, "report.json"), path.Join(dir, "task.md")}
}

// IsSaved reports whether a file is one that [Report.Save] wrote.
func IsSaved(w *workspace.Workspace, name string) bool {
	data, _ := w.ReadFile(name)
	var ours struct {
		Outcome Outcome
		Usage   struct {
			Calls *int `json:"model_calls"`
		}
		Stages, Inputs []struct{}
	}
	if json.Unmarshal(data, &ours) != nil {
		return bytes.Contains(data, []byte(marker))
	}
	isOutcome := slices.Contains([]Outcome{Finished, Failed, Incomplete, Waiting}, ours.Outcome)
	return isOutcome && ours.Usage.Calls != nil && ours.Stages != nil && ours.Inputs != nil
}

// Save writes the report and reads it back. It replaces only files that an earlier Save wrote.
func (r Report) Save(w *workspace.Workspace, dir string, language Language) error {
	names := Files(dir)
	for _, name := range names {
		if _, err := w.Resolve(name); err != nil {
			return err
		}
		if _, err := fs.Stat(w.FS(), name); err == nil && !IsSaved(w, name) {
			return fmt.Errorf("%s is not a file that Sluice wrote, so it is left alone; move it, or set report.dir", name)
		}
	}
	perm := r.permissions(w)
	// One at a time, since a batch's are large.
	if err := saveFile(w, names[0], perm, []byte(r.Markdown(language))); err != nil {
		return err
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	if len(r.Stages) <= longestIndented {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(r)
	if err == nil {
		err = saveFile(w, names[1], perm, data.Bytes())
	}
	if err != nil {
		return err
	}
	return saveFile(w, names[2], perm, []byte(r.task(language)))
}

// permissions lets only the owner read a report, unless anyone may read every file that it could quote.
func (r Report) permissions(w *workspace.Workspace) fs.FileMode {
	seen := map[string]bool{".": true}
	for _, in := range r.Inputs {
		needed := fs.FileMode(0o004)
		for name := in.Path; !seen[name]; name, needed = path.Dir(name), 0o001 {
			if info, err := fs.Stat(w.FS(), name); err == nil && info.Mode()&needed == 0 {
				return 0o600
			}
			seen[name] = true
		}
	}
	return 0o666
}

func saveFile(w *workspace.Workspace, name string, perm fs.FileMode, data []byte) error {
	if info, err := w.Root().Stat(name); err == nil && info.Mode().Perm()&^perm != 0 {
		_ = w.Root().Chmod(name, info.Mode().Perm()&perm) // The new file takes the old one's permissions. Some file systems have none.
	}
	if err := w.WriteFileMode(name, data, perm); err != nil {
		return err
	}
	saved, want := sha256.New(), sha256.Sum256(data)
	file, err := w.FS().Open(name)
	if err == nil {
		defer file.Close()
		_, err = io.Copy(saved, file)
	}
	if err != nil || !bytes.Equal(saved.Sum(nil), want[:]) {
		return fmt.Errorf("%s does not read back as it was written; check the disk", name)
	}
	return nil
}
