//go:build !unix

package workspace

import (
	"io/fs"
	"os"
)

// keepOwner does nothing, since a new file here takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// HasOtherNames reports false, since a file's information here has no count of its hard links.
func (*Workspace) HasOtherNames(string) bool { return false }
