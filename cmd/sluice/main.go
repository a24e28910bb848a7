// Command sluice holds a local model to its user's rules, and checks documents against them.
package main

import (
	"os"

	"sluice.example/sluice/engine/cli"
)

func main() { os.Exit(cli.Main()) }
