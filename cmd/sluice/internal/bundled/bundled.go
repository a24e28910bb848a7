// Package bundled holds the std module, which `make build` puts in the binary.
package bundled

import (
	"embed"
	"errors"
)

//go:embed module
var files embed.FS

// Std returns the std module.
func Std() ([]byte, error) {
	wasm, err := files.ReadFile("module/std.wasm")
	if err != nil {
		return nil, errors.New("this binary was built without the std module; build it with `make build`")
	}
	return wasm, nil
}
