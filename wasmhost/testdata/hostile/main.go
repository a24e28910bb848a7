// Command hostile is a guest whose checkers each misbehave in one way.
package main

import (
	"fmt"
	"net"
	"os"
	"reflect"
	"strings"
	"time"

	"sluice.example/sluice/guests/sdk"
)

var (
	hoard [][]byte
	calls int
)

func main() {
	deeds := map[string]func(){
		"fine": func() {},
		"loop": func() {
			fmt.Fprintln(os.Stderr, "last words")
			for {
			}
		},
		"memory": func() {
			for {
				hoard = append(hoard, []byte(strings.Repeat("x", 1<<20)))
			}
		},
		"flood":       func() { flood(os.Stdout) },
		"flood-error": func() { flood(os.Stderr) },
		"sleep":       func() { time.Sleep(time.Hour) },
		"panic":       func() { panic("on purpose") },
		"silence":     func() { os.Exit(0) },
		"exit":        func() { fmt.Print(`{"findings":[]}`); os.Exit(7) },
		"chatter":     func() { fmt.Println("checking...") },
	}
	m := sdk.Module{Name: "hostile", Checkers: []sdk.Checker{{Name: "look", Facts: []string{"words"}, Check: look}}}
	for name, deed := range deeds {
		m.Checkers = append(m.Checkers, sdk.Checker{Name: name, Check: func(*sdk.Pass) ([]sdk.Finding, error) { deed(); return nil, nil }})
	}
	sdk.Main(m)
}

func flood(to *os.File) {
	for chunk := make([]byte, 1<<16); ; {
		to.Write(chunk)
	}
}

// look reports all that a guest can see of the world.
func look(pass *sdk.Pass) ([]sdk.Finding, error) {
	calls++
	_, listErr := os.ReadDir("/")
	_, readErr := os.ReadFile("go.mod")
	_, socketErr := net.FileConn(os.NewFile(3, "socket"))
	doc := pass.Documents[0]
	raw := reflect.ValueOf(*doc).FieldByName("Raw") // `mod build` would refuse a plain read.
	return []sdk.Finding{{Path: "secret.md", Message: fmt.Sprintf("calls=%d files=%t socket=%t env=%d year=%d words=%d raw=%q",
		calls, listErr == nil || readErr == nil || os.WriteFile("x", nil, 0o666) == nil, socketErr == nil,
		len(os.Environ()), time.Now().Year(), doc.Words, raw)}}, nil
}
