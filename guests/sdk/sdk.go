// Package sdk is the guest's side of the Sluice ABI. A checker is a plain
// function, which a test can call natively; [Main] serves it from WebAssembly:
//
//	GOOS=wasip1 GOARCH=wasm go build -o house.wasm
package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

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
//nolint:revive // One comment serves them all.
type (
	Span      = api.Span
	Heading   = api.Heading
	Section   = api.Section
	Link      = api.Link
	Image     = api.Image
	CodeBlock = api.CodeBlock
	Table     = api.Table
	Task      = api.Task
	Cell      = api.Cell
	Emphasis  = api.Emphasis
	Tag       = api.Tag
)

// A Module is what one .wasm file offers.
type Module struct {
	Name, Version string
	// License is an SPDX expression such as MIT. The lock file shows it.
	License  string
	Checkers []Checker
	Tools    []Tool
}

// A Checker judges documents.
type Checker struct {
	Name, Description string
	// Params is a JSON Schema for the rule's args; empty allows anything.
	Params string
	// Facts names the facts to receive beside the path; nil asks for all. `sluice mod build` refuses a checker that reads any other.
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
	// Memory is put back after each call, so to collect garbage early is wasted work.
	debug.SetGCPercent(400)
	// All that comes before the first read is done once, and not for each call. So the encoder learns its types now.
	_, _ = json.Marshal(checkReply{})
	request := bytes.NewBuffer(make([]byte, 0, 64<<10))
	_, err := request.ReadFrom(os.Stdin)
	if err == nil {
		_, err = os.Stdout.Write(m.Serve(request.Bytes()))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Serve returns the reply to one request.
func (m Module) Serve(request []byte) []byte {
	var data []byte
	reply, err := m.answer(string(request))
	if err == nil {
		data, err = json.Marshal(reply)
	}
	if err != nil {
		data, _ = json.Marshal(map[string]string{"error": err.Error()}) // It holds only text.
	}
	return data
}

type checkReply struct {
	Findings []Finding      `json:"findings"`
	Evidence []Finding      `json:"evidence,omitempty"`
	Shared   map[string]any `json:"shared,omitempty"`
}

func (m Module) answer(text string) (any, error) {
	r, err := readRequest(text)
	switch {
	case err != nil:
		return nil, err
	case r.ABI != ABI:
		return nil, errors.New("this guest speaks ABI version 1")
	case r.Op == "describe":
		return m.describe(), nil
	}
	for _, c := range m.Checkers {
		if r.Op == "check" && c.Name == r.Name {
			findings, err := c.Check(&r.Pass)
			return checkReply{append([]Finding{}, findings...), r.Evidence, r.Sharing}, err // A pass is an empty list, not null.
		}
	}
	for _, t := range m.Tools {
		if r.Op == "tool" && t.Name == r.Name {
			text, err := t.Run(&r.Pass)
			return map[string]string{"text": text}, err
		}
	}
	return nil, fmt.Errorf("unknown op or name: %s %s", r.Op, r.Name)
}

func (m Module) describe() any {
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
	return map[string]any{"abi": ABI, "name": m.Name, "version": m.Version, "license": m.License, "checkers": checkers, "tools": tools}
}
