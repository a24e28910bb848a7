// Package guests holds the source of the guest SDKs, which `sluice mod new` copies.
package guests

import "embed"

// Source has the SDKs and their licence, by path in this folder.
//
//go:embed LICENSE sdk/sdk.go sdk/json.go rust/Cargo.toml rust/src/*.rs assemblyscript/*.ts
var Source embed.FS
