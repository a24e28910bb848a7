package scaffold

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

const modulePath = "sluice.example/sluice/"

// checkFacts refuses a Go checker or tool that reads a fact which it does not declare. A struct's field cannot fail
// when it is read, as a fact does in the other SDKs, so this follows each one through the functions of its package.
// Methods in place of the fields could fail at run time, but would break the source of every module.
func checkFacts(dir string) error {
	c := &factCheck{files: token.NewFileSet(), imported: map[string]*types.Package{}, declarations: map[types.Object]ast.Node{}}
	c.info.Types = map[ast.Expr]types.TypeAndValue{}
	c.info.Defs, c.info.Uses = map[*ast.Ident]types.Object{}, map[*ast.Ident]types.Object{}
	target := build.Default
	target.GOOS, target.GOARCH = "wasip1", "wasm"
	listed, _ := target.ImportDir(dir, 0) // The compiler reports what is wrong with the source.
	var files []*ast.File
	for _, name := range listed.GoFiles {
		if file, err := parser.ParseFile(c.files, filepath.Join(dir, name), nil, parser.SkipObjectResolution); err == nil {
			files = append(files, file)
		}
	}
	c.typeCheck("main", files, &c.info)
	var entries []*ast.CompositeLit
	for _, file := range files {
		for node := range ast.Preorder(file) {
			c.declare(node)
			if literal, ok := node.(*ast.CompositeLit); ok && c.isEntry(literal) {
				entries = append(entries, literal)
			}
		}
	}
	var faults []error
	for _, entry := range entries {
		faults = append(faults, c.undeclared(entry)...)
	}
	return errors.Join(faults...)
}

type factCheck struct {
	files        *token.FileSet
	info         types.Info
	imported     map[string]*types.Package
	declarations map[types.Object]ast.Node
}

// typeCheck goes on past errors, which every use of a package other than the SDK gives.
func (c *factCheck) typeCheck(name string, files []*ast.File, info *types.Info) *types.Package {
	checked, _ := (&types.Config{Importer: c, Error: func(error) {}}).Check(name, c.files, files, info)
	return checked
}

// Import implements [types.Importer] for the packages of the SDK.
func (c *factCheck) Import(name string) (*types.Package, error) {
	if c.imported[name] == nil {
		var files []*ast.File
		for source, data := range sdkSources() {
			if modulePath+path.Dir(source) != name {
				continue
			} else if file, err := parser.ParseFile(c.files, source, data, parser.SkipObjectResolution); err == nil {
				files = append(files, file)
			}
		}
		if files == nil {
			return nil, errors.ErrUnsupported
		}
		c.imported[name] = c.typeCheck(name, files, nil)
	}
	return c.imported[name], nil
}

func (c *factCheck) declare(node ast.Node) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		c.declarations[c.info.Defs[n.Name]] = n
	case *ast.ValueSpec:
		for _, name := range n.Names {
			c.declarations[c.info.Defs[name]] = n
		}
	}
}

func (c *factCheck) isEntry(literal *ast.CompositeLit) bool {
	t := c.info.TypeOf(literal)
	return t != nil && slices.Contains([]string{modulePath + "guests/sdk.Checker", modulePath + "guests/sdk.Tool"}, t.String())
}

// declared returns an entry's facts, or false if it asks for all or computes them.
func (c *factCheck) declared(entry *ast.CompositeLit) (facts []string, ok bool) {
	for _, element := range entry.Elts {
		pair, isPair := element.(*ast.KeyValueExpr)
		if !isPair || fmt.Sprint(pair.Key) != "Facts" {
			continue
		}
		list, isList := pair.Value.(*ast.CompositeLit)
		if !isList {
			return nil, false
		}
		for _, fact := range list.Elts {
			value := c.info.Types[fact].Value
			if value == nil || value.Kind() != constant.String {
				return nil, false
			}
			facts = append(facts, constant.StringVal(value))
		}
		return append(facts, "path"), true
	}
	return nil, false
}

func (c *factCheck) undeclared(entry *ast.CompositeLit) (faults []error) {
	facts, ok := c.declared(entry)
	seen := map[ast.Node]bool{}
	for queue := []ast.Node{entry}; ok && len(queue) > 0; queue = queue[1:] {
		for node := range ast.Preorder(queue[0]) {
			switch n := node.(type) {
			case *ast.Ident:
				if used := c.info.Uses[n]; used != nil && c.declarations[used] != nil && !seen[c.declarations[used]] {
					seen[c.declarations[used]], queue = true, append(queue, c.declarations[used])
				}
			case *ast.SelectorExpr:
				if fact := c.factOf(n); fact != "" && !slices.Contains(facts, fact) {
					facts = append(facts, fact)
					faults = append(faults, fmt.Errorf("%s: this reads the fact %q, which would be empty; add it to the Facts at %s",
						c.place(n.Sel), fact, c.place(entry)))
				}
			}
		}
	}
	return faults
}

// factOf returns the name of the fact that a selector reads, or "".
func (c *factCheck) factOf(selector *ast.SelectorExpr) string {
	used, ok := c.info.Uses[selector.Sel].(*types.Var)
	pkg := c.imported[modulePath+"rules/api"]
	if !ok || pkg == nil {
		return ""
	}
	own, _, _ := types.LookupFieldOrMethod(pkg.Scope().Lookup("Document").Type(), true, pkg, used.Name())
	field, _ := reflect.TypeFor[api.Document]().FieldByName(used.Name())
	if own != used {
		return ""
	}
	return strings.Trim(field.Tag.Get("json"), "-")
}

func (c *factCheck) place(node ast.Node) string {
	at := c.files.Position(node.Pos())
	return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
}
