package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/dataformat"
)

// Items is for_each as it was written: a glob, or a list.
type Items struct {
	Glob string
	List []string
}

// An Item is one element of a for_each.
type Item struct {
	// Value identifies the item, and Name is the value of {ITEM_NAME}.
	Value, Name string
	// Row is nil unless the item is a row of a data file.
	Row *Row
}

func (v Vars) with(item Item) Vars {
	vars := Vars{}
	maps.Copy(vars, v)
	vars["ITEM"], vars["ITEM_NAME"] = item.Value, item.Name
	if row := item.Row; row != nil {
		vars["ITEM"] = withoutShared(row.text(row.Columns))
		for _, column := range row.Columns {
			vars[fieldPrefix+column] = withoutShared(row.Cells[column])
		}
	}
	return vars
}

// anyItem returns variables that turn the path of one item's file into a glob of every item's.
// Each ** in it stands between slashes, since beside other text it would match only within one folder.
func (i *Items) anyItem(vars Vars) Vars {
	glob := vars.Fill(i.Glob)
	if (Items{Glob: glob}).areRows() {
		vars = vars.with(Item{Value: "*", Name: "*"})
		vars[fieldPrefix+anyColumn] = "*"
		return vars
	}
	isNested := func(entry string) bool {
		return strings.Contains(vars.Fill(entry), "/") || strings.Contains(entry, "**")
	}
	switch {
	case strings.HasPrefix(glob, "**"), glob != "" && !strings.Contains(glob, "*"), slices.ContainsFunc(i.List, isNested):
		glob = "{*,*/**/*}"
	case strings.HasSuffix(glob, "**"):
		glob += "/*"
	case glob == "":
		glob = "{*,*/**}"
	}
	return vars.with(Item{Value: glob, Name: "*"})
}

// A Batch is a stage that runs once for each item. An item's stage is planned on demand, so that thousands of waiting items cost no memory.
type Batch struct {
	items   Items
	spec    Spec
	stage   *Stage
	parent  *Stage
	planner *Planner
	mu      sync.Mutex // The lock is needed because compiling a rule may load a module.
}

// planBatch returns the stage of a batch, whose paths are globs that cover every item.
func (p *Planner) planBatch(key Key, spec Spec, parent *Stage) (*Stage, error) {
	each, e := key.With("for_each"), expander{vars: p.plan.Vars}
	if len(spec.Stages) > 0 {
		return nil, each.errorf("a stage with for_each cannot have nested stages; give each of them the for_each")
	}
	b := &Batch{spec: spec, parent: parent, planner: p, items: Items{e.text(each, spec.ForEach.Glob), e.list(each, spec.ForEach.List)}}
	if err := cmp.Or(e.err, each.wrap(confined(cleanPath(b.items.Glob))), b.settleGather(key)); err != nil {
		return nil, err
	}
	sample, err := b.sample()
	if err != nil {
		return nil, each.wrap(err)
	}
	s, err := b.plan(key, sample, p.Lenient)
	if err != nil {
		return nil, err
	}
	for i, name := range spec.References {
		if err := p.available(s, "reference", s.References[i], s.ReadSource); err != nil && !usesItem(name) {
			return nil, key.With("references").With(i).wrap(err)
		}
	}
	if s.Template != "" && !usesItem(spec.Template) {
		if err := p.available(s, "template", s.Template, ReadText); err != nil {
			return nil, key.With("template").wrap(err)
		}
	}
	spec, e.vars = b.spec, spec.ForEach.anyItem(p.plan.Vars)
	s.References = cleanPaths(e.list(key, spec.References))
	s.Outputs, s.Writes = cleanPaths(e.list(key, spec.Outputs)), cleanPaths(e.list(key, spec.Writes))
	s.Task, s.Description, s.Batch, s.Gather, b.stage = taskText(spec.Task), spec.Description, b, spec.Gather, s
	p.namePipes(s)
	return s, nil
}

func usesItem(text string) bool {
	return strings.Contains(text, "{ITEM") || strings.Contains(text, "{"+fieldPrefix)
}

// sample returns a stand-in item. Planning it reveals the mistakes that would affect every item.
func (b *Batch) sample() (Item, error) {
	p := b.planner
	switch extension := strings.ToLower(path.Ext(b.items.Glob)); {
	case slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, extension) && !strings.Contains(b.items.Glob, "*"):
		return Item{}, fmt.Errorf("the rows of %s cannot be read; save its sheet as CSV, and name that file", b.items.Glob)
	case !b.items.areRows() && strings.Contains(strings.Join(b.spec.Task, "\n"), "{"+fieldPrefix):
		return Item{}, errors.New("the task names a row's field, and the items are no rows; give for_each one .csv, .tsv or .jsonl file")
	case !b.items.areRows():
		return Item{Value: "item.md", Name: "item"}, nil
	case p.Lenient || p.isWritten(cleanPath(b.items.Glob)) || b.spec.Skip || slices.Contains(p.Skip, b.spec.Name):
		return Item{Value: "1", Name: "1", Row: &Row{Columns: []string{anyColumn}, Cells: map[string]string{anyColumn: "field"}}}, nil
	}
	items, err := b.readRows(p.Tree)
	if err != nil {
		return Item{}, err
	}
	return items[0], nil
}

// itemFolder returns the folder for the items' outputs, if the stage names only the gathered file.
func itemFolder(gather string) string { return strings.TrimSuffix(gather, path.Ext(gather)) }

func (b *Batch) settleGather(key Key) error {
	p, spec := b.planner, &b.spec
	key = key.With("gather")
	if spec.Gather == "" {
		return nil
	}
	name, err := p.plan.Vars.Expand(key, spec.Gather)
	spec.Gather = cleanPath(name)
	switch format := dataformat.RowFormat(name); {
	case err != nil:
		return err
	case format != "csv" && format != "jsonl":
		return key.errorf("%s is neither CSV nor JSON Lines; end its name with .csv or .jsonl", name)
	case p.Policy.IsProtected(spec.Gather), strings.EqualFold(spec.Gather, cleanPath(b.items.Glob)):
		return key.errorf("the results may not replace %s; choose another path", name)
	case len(spec.Outputs) > 1:
		return key.errorf("an item has one result to gather, and these have %d outputs; keep one", len(spec.Outputs))
	case spec.Outputs == nil && spec.Task != nil:
		checks, _ := p.Rules.entries(key, spec.Checks) // Planning the sample item reports any mistake in the checks.
		spec.Outputs = []string{itemFolder(spec.Gather) + "/{ITEM_NAME}" + outputExtension(checks)}
	}
	return key.wrap(confined(spec.Gather))
}

func (b *Batch) plan(key Key, item Item, lenient bool) (*Stage, error) {
	p, vars := *b.planner, b.planner.plan.Vars.with(item)
	p.Rules, p.plan, p.Lenient = p.Rules.with(vars), &Plan{Vars: vars, Tools: p.plan.Tools}, lenient
	spec := b.spec
	if item.Row != nil {
		spec.References = slices.Clone(spec.References)
		if i := slices.Index(spec.References, "{ITEM}"); i >= 0 {
			spec.References[i] = Literal(item.Row.Source)
		}
	}
	s, err := p.expand(key, spec, b.parent)
	if err == nil && item.Row != nil {
		err = b.giveRow(s, item)
	}
	p.Lenient = true
	if err == nil {
		err = p.settle(s, spec, nil)
	}
	return s, err
}

// StageName returns the name of an item's stage, such as summary[a.md].
func (b *Batch) StageName(item Item) string { return b.spec.Name + "[" + item.Value + "]" }

// Stage plans an item's stage. It is safe for concurrent use.
func (b *Batch) Stage(item Item) *Stage {
	b.mu.Lock()
	defer b.mu.Unlock()
	s, err := b.plan(b.stage.Key, item, true)
	if err == nil && s.Mode == Tools && b.stage.Mode != Tools {
		err = fmt.Errorf("its output, %s, would be read as a glob; take *, ? and { out of the item's name", s.Outputs[0])
	}
	if err != nil {
		s = &Stage{Fault: err}
	}
	s.Name, s.Parent, s.Item, s.IsRow = b.StageName(item), b.stage.Name, item.Value, item.Row != nil
	return s
}

// Items lists the items as the workspace is now. A glob leaves out the files for which hidden is true, and other items' outputs.
func (b *Batch) Items(tree *rules.Tree, hidden func(name string) bool) (items []Item, err error) {
	entries, globbed := b.items.List, map[string]bool{}
	if b.items.areRows() {
		if items, err = b.readRows(tree); err != nil {
			return nil, err
		}
		entries = nil
	} else if b.items.Glob != "" {
		entries = []string{b.items.Glob}
	}
	for _, entry := range entries {
		values := []string{entry}
		if entry == b.items.Glob || strings.Contains(entry, "*") {
			values, err = tree.Glob(entry)
			if err != nil {
				return nil, err
			}
			values = slices.DeleteFunc(values, hidden)
		}
		for _, value := range values {
			item := Item{Value: value, Name: value}
			globbed[value] = value != entry
			if strings.Contains(value, "/") || tree.Exists(value) {
				item.Name = strings.TrimSuffix(path.Base(value), path.Ext(value))
			}
			items = append(items, item)
		}
	}
	return b.distinct(items, globbed)
}

func (b *Batch) distinct(items []Item, globbed map[string]bool) ([]Item, error) {
	outputsOf := func(item Item) (outputs []string) {
		vars := b.planner.plan.Vars.with(item).forPaths()
		for _, output := range b.spec.Outputs {
			outputs = append(outputs, cleanPath(vars.Fill(output)))
		}
		return outputs
	}
	produced := map[string]bool{}
	for _, item := range items {
		for _, output := range outputsOf(item) {
			produced[output] = produced[output] || output != item.Value
		}
	}
	items = slices.DeleteFunc(items, func(item Item) bool { return globbed[item.Value] && produced[item.Value] && len(b.spec.Task) > 0 })
	listed, owners := map[string]bool{}, map[string]string{}
	for _, item := range items {
		if listed[item.Value] {
			return nil, fmt.Errorf("for_each has the item %s twice; remove one", item.Value)
		}
		listed[item.Value] = true
		for _, output := range outputsOf(item) {
			folded := strings.ToLower(output) // Some file systems ignore case.
			other, taken := owners[folded]
			if taken = taken && other != item.Value && len(b.spec.Task) > 0; taken && item.Row != nil {
				return nil, fmt.Errorf("the rows %s and %s would both write %s; put {ITEM_NAME} in outputs, or change an id", other, item.Value, output)
			} else if taken {
				return nil, fmt.Errorf("the items %s and %s would both write %s; put {ITEM} in outputs, or rename one", other, item.Value, output)
			}
			owners[folded] = item.Value
		}
	}
	if len(items) > 0 {
		return items, nil
	} else if b.items.Glob != "" {
		return nil, fmt.Errorf("for_each has no items: no file matches %s; correct it, or add the files", b.items.Glob)
	}
	return nil, errors.New("for_each has no items; add some")
}
