// Package sdk is the guest's side of the Sluice ABI. A checker is a plain
// function, which a test can call natively; [Main] serves it from WebAssembly:
//
//	GOOS=wasip1 GOARCH=wasm go build -o house.wasm
package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"sluice.example/sluice/rules/api"
)

// ABI is the version of the interface that this SDK speaks.
const ABI = 1

type (
	// A Pass is all that a checker or tool is given.
	Pass = api.Pass
	// A Document is the facts of one file.
	Document = api.Document
	// A Finding is one thing to fix.
	Finding = api.Finding
)

// The elements of a [Document].
//
//nolint:revive // one comment serves them all
type (
	Span      = api.Span
	Heading   = api.Heading
	Section   = api.Section
	Link      = api.Link
	Image     = api.Image
	CodeBlock = api.CodeBlock
	Table     = api.Table
	Task      = api.Task
)

// A Module is what one .wasm file offers.
type Module struct {
	Name, Version string
	Checkers      []Checker
	Tools         []Tool
}

// A Checker judges documents.
type Checker struct {
	Name, Description string
	// Params is a JSON Schema for the rule's args; empty allows anything.
	Params string
	// Facts are those to receive beside the path; nil asks for all.
	Facts []string
	// Check returns findings to fail, none to pass, and an error when it cannot tell.
	Check func(*Pass) ([]Finding, error)
}

// A Tool answers a model. A parameter of "format": "path" names a file, which
// arrives in the pass's Documents.
type Tool struct {
	Name, Description string
	Params            string
	Facts             []string
	Run               func(*Pass) (string, error)
}

// Args reads a pass's arguments over the defaults, by their JSON tags.
func Args[T any](pass *Pass, defaults T) (T, error) {
	if len(pass.Args) == 0 {
		return defaults, nil
	}
	data, err := json.Marshal(pass.Args)
	if err == nil {
		err = json.Unmarshal(data, &defaults)
	}
	return defaults, err
}

// Main answers the request on standard input.
func Main(m Module) {
	request, err := io.ReadAll(os.Stdin)
	if err == nil {
		_, err = os.Stdout.Write(m.Serve(request))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Serve returns the reply to one request.
func (m Module) Serve(request []byte) []byte {
	var data []byte
	reply, err := m.answer(request)
	if err == nil {
		data, err = json.Marshal(reply)
	}
	if err != nil {
		data, _ = json.Marshal(map[string]string{"error": err.Error()})
	}
	return data
}

func (m Module) answer(data []byte) (map[string]any, error) {
	var request struct {
		ABI  int    `json:"abi"`
		Op   string `json:"op"`
		Name string `json:"name"`
		Pass
	}
	if err := json.Unmarshal(data, &request); err != nil {
		return nil, fmt.Errorf("bad request: %w", err)
	}
	if request.ABI != ABI {
		return nil, errors.New("this guest speaks ABI version 1")
	}
	switch request.Op {
	case "describe":
		return m.describe(), nil
	case "check":
		return m.check(request.Name, &request.Pass)
	case "tool":
		return m.run(request.Name, &request.Pass)
	}
	return nil, fmt.Errorf("unknown op %q", request.Op)
}

func (m Module) check(name string, pass *Pass) (map[string]any, error) {
	for _, c := range m.Checkers {
		if c.Name == name {
			findings, err := c.Check(pass)
			reply := map[string]any{"findings": append([]Finding{}, findings...)}
			if len(pass.Evidence) > 0 {
				reply["evidence"] = pass.Evidence
			}
			if len(pass.Sharing) > 0 {
				reply["shared"] = pass.Sharing
			}
			return reply, err
		}
	}
	return nil, fmt.Errorf("unknown checker %q", name)
}

func (m Module) run(name string, pass *Pass) (map[string]any, error) {
	for _, t := range m.Tools {
		if t.Name == name {
			text, err := t.Run(pass)
			return map[string]any{"text": text}, err
		}
	}
	return nil, fmt.Errorf("unknown tool %q", name)
}

func (m Module) describe() map[string]any {
	type entry struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Params      json.RawMessage `json:"params,omitempty"`
		Facts       []string        `json:"facts,omitzero"`
	}
	checkers, tools := []entry{}, []entry{}
	for _, c := range m.Checkers {
		checkers = append(checkers, entry{c.Name, c.Description, json.RawMessage(c.Params), c.Facts})
	}
	for _, t := range m.Tools {
		tools = append(tools, entry{t.Name, t.Description, json.RawMessage(t.Params), t.Facts})
	}
	return map[string]any{"abi": ABI, "name": m.Name, "version": m.Version, "checkers": checkers, "tools": tools}
}
