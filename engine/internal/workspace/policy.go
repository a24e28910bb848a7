package workspace

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// StateDir is the folder that holds a workspace's journal and kept files.
const StateDir = ".sluice"

// A Policy is what a model may never touch, whatever its stage allows. Letter
// case is ignored, since some file systems ignore it.
type Policy struct {
	// Private are globs that it may not read, beside the usual secrets. One without a slash matches a name at any depth.
	// One that starts with ! names files that it may read after all.
	Private []string
	// Protected are files and folders that it may not write.
	Protected []string
}

// usualSecrets are private whatever else a project lists.
var usualSecrets = []string{
	".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ecdsa*", "id_ed25519*",
	"*.tfstate", "*.tfvars", ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".netrc", ".npmrc", ".pypirc", ".git-credentials",
	"credentials", "credentials.{json,toml,yaml,yml}", "secrets", "secrets.{json,toml,yaml,yml}",
}

func matchesAny(globs []string, name string) bool {
	name = strings.ToLower(name)
	for _, glob := range globs {
		glob = strings.ToLower(strings.Trim(glob, "/"))
		if fixed := strings.Trim(glob, "*"); !strings.Contains(name, fixed) && !strings.ContainsAny(fixed, `*?[{\/`) { // Most globs end here.
			continue
		}
		for above := name; above != "." && above != "/"; above = path.Dir(above) {
			subject := above
			if !strings.Contains(glob, "/") {
				subject = strings.TrimRight(path.Base(above), ". ") // Windows drops these.
			}
			if doublestar.MatchUnvalidated(glob, subject) {
				return true
			}
		}
	}
	return false
}

// IsPrivate reports whether a clean path may not be read.
func (p Policy) IsPrivate(name string) bool {
	if matchesAny([]string{StateDir, ".git"}, name) {
		return true
	}
	isLifted := func(glob string) bool { return strings.HasPrefix(glob, "!") && matchesAny([]string{glob[1:]}, name) }
	return (matchesAny(usualSecrets, name) || matchesAny(p.Private, name)) && !slices.ContainsFunc(p.Private, isLifted)
}

// IsProtected reports whether a clean path may not be written.
func (p Policy) IsProtected(name string) bool {
	within := func(kept string) bool {
		return strings.HasPrefix(strings.ToLower(name+"/"), strings.ToLower(path.Clean(kept)+"/"))
	}
	own := []string{StateDir, ".git", "sluice.toml", "sluice.lock", "sluice.baseline"}
	return matchesAny(own, name) || slices.ContainsFunc(p.Protected, within)
}

// Resolve cleans a path that a model gave. It refuses one that leaves the
// workspace, or that goes through a symbolic link, which could lead round the policy.
func (w *Workspace) Resolve(given string) (string, error) {
	slashed := strings.ReplaceAll(strings.TrimSpace(given), `\`, "/")
	name := path.Clean(slashed)
	if !filepath.IsLocal(name) || slices.Contains(strings.Split(slashed, "/"), "..") || len(name) > 1 && name[1] == ':' ||
		strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return "", fmt.Errorf("%.200q is not inside the workspace; use a relative path with no .. in it", given)
	}
	for above := name; above != "."; above = path.Dir(above) {
		if info, err := w.root.Lstat(above); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return "", fmt.Errorf("%s is a symbolic link, which is not followed; use the file's own path", above)
		}
	}
	return name, nil
}

// IsPrivate reports whether the policy withholds a clean path, or the file to which its symbolic links lead.
func (w *Workspace) IsPrivate(p Policy, name string) bool {
	if p.IsPrivate(name) {
		return true
	}
	target, err := filepath.EvalSymlinks(filepath.Join(w.real, name))
	if err != nil {
		return false
	}
	target, err = filepath.Rel(w.real, target)
	return err == nil && filepath.ToSlash(target) != name && p.IsPrivate(filepath.ToSlash(target))
}
