//go:build !unix

package workspace

import (
	"io/fs"
	"os"
)

// keepOwner does nothing, since a new file here takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
