//go:build !wasm

package api

import "embed"

// Source has the files of this package that a guest is built with, which `sluice mod new` copies.
//
//go:embed check.go document.go words.go
var Source embed.FS
