// Package bundled holds the guest SDKs, which `make build` puts in the binary.
package bundled

import (
	"archive/tar"
	"bytes"
	"embed"
	"errors"
	"io"
)

//go:embed module
var files embed.FS

// SDKs returns the source of the guest SDKs, by path in the repository.
func SDKs() (map[string][]byte, error) {
	data, err := files.ReadFile("module/sdks.tar")
	if err != nil {
		return nil, errors.New("this binary was built without the SDKs; build it with `make build`")
	}
	sources := map[string][]byte{}
	for archive := tar.NewReader(bytes.NewReader(data)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return sources, nil
		} else if err != nil {
			return nil, err
		}
		sources[header.Name], err = io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
	}
}
