package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var (
	placeholder = wording.Pattern(`\$?\{[a-z_][a-z0-9_]*\}`)
	located     = wording.Pattern(`^:(\d+)(?::(\d+))?:? *(.+)`)
)

// Checker runs a program on each document, with {path} replaced and the text
// on its standard input. Exit status 0 is a pass; 1, or one of args.fail_codes,
// is a failure; any other means that it could not tell.
func (r Runner) Checker(argv []string, args map[string]any) (api.Checker, error) {
	failures := []any{1}
	for key, value := range args {
		codes, ok := value.([]any)
		if key != "fail_codes" || !ok {
			return api.Checker{}, errors.New("a command's only argument is fail_codes, a list such as [1, 2]")
		}
		failures = codes
	}
	check := func(ctx context.Context, pass *api.Pass) (findings []api.Finding, err error) {
		for _, doc := range pass.Documents {
			path := doc.Path
			if isOption(path) {
				path = "./" + path
			}
			output, status, err := r.run(ctx, pass.Timeout, fill(argv, map[string]string{"path": path}), doc.Raw)
			switch {
			case err != nil:
				return nil, err
			case status == 0:
			case slices.Contains(failures, any(status)):
				findings = append(findings, findingsIn(output, doc.Path, fmt.Sprintf("%s exited with status %d", argv[0], status))...)
			default:
				return nil, fmt.Errorf("%s exited with status %d; if that means a failed check, set args = { fail_codes = [%[2]d] }\n%.1000s",
					argv[0], status, output)
			}
		}
		return findings, nil
	}
	return api.Checker{Facts: []string{"raw"}, Check: check}, nil
}

// findingsIn reads each line such as "a.md:3:1: message". If there is none, the whole output is one finding.
func findingsIn(output, path, summary string) (findings []api.Finding) {
	for line := range strings.Lines(output) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), path)
		if match := located().FindStringSubmatch(rest); match != nil {
			f := api.Finding{Path: path, Message: match[3]}
			f.Line, _ = strconv.Atoi(match[1])
			f.Column, _ = strconv.Atoi(match[2])
			findings = append(findings, f)
		}
	}
	if findings == nil {
		return []api.Finding{{Path: path, Message: strings.TrimSuffix(fmt.Sprintf("%s: %.2000s", summary, output), ": ")}}
	}
	return findings
}

// Tool lets a model run a program. Each {name} in argv is a parameter, as is
// each key of params, which describes them. All arrive as JSON on standard input too.
func (r Runner) Tool(argv []string, params map[string]string) (api.Tool, error) {
	if len(argv) == 0 || placeholder().MatchString(argv[0]) {
		return api.Tool{}, errors.New("the command must start with a program's name, which a model may not choose")
	}
	var names []string
	for _, name := range slices.Concat(placeholder().FindAllString(strings.Join(argv, " "), -1), slices.Sorted(maps.Keys(params))) {
		name = strings.Trim(name, "{}")
		if !strings.HasPrefix(name, "$") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	properties := map[string]map[string]string{}
	for _, name := range names {
		properties[name] = map[string]string{"type": "string", "description": params[name]}
		if slices.Contains([]string{"path", "file", "dir"}, name[strings.LastIndexByte(name, '_')+1:]) {
			properties[name]["format"] = "path"
		}
	}
	schema, err := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": names})
	run := func(ctx context.Context, pass *api.Pass) (string, error) { return r.runTool(ctx, argv, pass) }
	return api.Tool{Params: schema, Run: run}, err
}

func (r Runner) runTool(ctx context.Context, argv []string, pass *api.Pass) (string, error) {
	values := map[string]string{}
	for name, value := range pass.Args {
		values[name] = fmt.Sprint(value)
	}
	filled := fill(argv, values)
	for i, arg := range filled {
		// "-{a}" and "--{a}" would let the model name the option; "--level={a}" does not.
		fixed := argv[i][:slices.Concat(placeholder().FindStringIndex(argv[i]), []int{0})[0]]
		if arg != argv[i] && isOption(arg) && !strings.Contains(fixed, "=") {
			return "", fmt.Errorf("%.60q would be read as an option; give a value that does not start with -, + or @", arg)
		}
	}
	stdin, err := json.Marshal(pass.Args)
	if err != nil {
		return "", err
	}
	output, status, err := r.run(ctx, pass.Timeout, filled, string(stdin))
	if err == nil && status != 0 {
		err = fmt.Errorf("%s exited with status %d: %s", argv[0], status, output)
	}
	return output, err
}

func isOption(arg string) bool { return strings.IndexAny(arg, "-+@") == 0 }

func fill(argv []string, values map[string]string) []string {
	filled := make([]string, len(argv))
	for i, arg := range argv {
		filled[i] = placeholder().ReplaceAllStringFunc(arg, func(written string) string {
			if value, ok := values[strings.Trim(written, "{}")]; ok {
				return value
			}
			return written
		})
	}
	return filled
}
