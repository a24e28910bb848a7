package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"

	"sluice.example/sluice/engine/workspace"
)

// Files lists what [Report.Save] writes in a folder. The report for a person comes first.
func Files(dir string) []string {
	return []string{path.Join(dir, "report.md"), path.Join(dir, "report.json"), path.Join(dir, "task.md")}
}

// IsSaved reports whether a file is one that [Report.Save] wrote.
func IsSaved(w *workspace.Workspace, name string) bool {
	data, _ := fs.ReadFile(w.FS(), name)
	var ours struct{ Outcome, Verdict string }
	_ = json.Unmarshal(data, &ours)
	return bytes.Contains(data, []byte(marker[:len(marker)-1])) || ours.Outcome != "" && ours.Verdict != ""
}

// Save writes the report and reads it back. It replaces only files that an earlier Save wrote.
func (r Report) Save(w *workspace.Workspace, dir string, language Language) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	names, contents := Files(dir), [][]byte{[]byte(r.Markdown(language)), append(data, '\n'), []byte(r.task(language))}
	for _, name := range names {
		if _, err := w.Resolve(name); err != nil {
			return err
		}
		if _, err := fs.Stat(w.FS(), name); err == nil && !IsSaved(w, name) {
			return fmt.Errorf("%s is not a file that Sluice wrote, so it is left alone; move it, or set report.dir", name)
		}
	}
	for i, name := range names {
		if err := w.WriteFile(name, contents[i]); err != nil {
			return err
		}
		if saved, err := fs.ReadFile(w.FS(), name); err != nil || !bytes.Equal(saved, contents[i]) {
			return fmt.Errorf("%s does not read back as it was written; check the disk", name)
		}
	}
	return nil
}
