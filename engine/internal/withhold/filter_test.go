package withhold

import (
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
)

func patterns(texts ...string) (all workflow.Patterns) {
	for _, text := range texts {
		pattern, _ := workflow.CompilePattern(text)
		all = append(all, pattern)
	}
	return all
}

func TestWhatAPatternWithholds(t *testing.T) {
	for source, want := range map[string]string{
		"We open at nine. Her salary is 90,000. Come early.\n": "We open at nine.  Come early.\n",
		"# Salary\n\nIt is 90,000.\n\n# Hours\n\nNine.\n":      "\n\n\n\n# Hours\n\nNine.\n",
		"| Name | Salary |\n|---|---|\n| Ann | 90,000 |\n":     "| Name ||\n|---|---|\n| Ann ||\n",
	} {
		f := Filter{Patterns: patterns("salary")}
		if got := f.Apply([]workflow.File{{Path: "notes.md", Text: source}}, nil)[0].Text; got != want {
			t.Errorf("%q became %q", source, got)
		}
		if got := f.Conceal("Pay 90000 at nine."); got != "Pay … at nine." {
			t.Errorf("after %q, a prompt has %q", source, got)
		}
	}
}

func TestASentenceThatLosesAClauseStaysApartFromTheNext(t *testing.T) {
	for _, c := range []struct{ source, clause, want string }{
		{"If she asks, offer 150. She must reply.", "offer 150.", "If she asks. She must reply."},
		{"It costs 150, and starts in May. Come early.", "It costs 150, ", "and starts in May. Come early."},
		{"五月开工，造价 86 万元。请早来。", "造价 86 万元。", "五月开工。请早来。"},
	} {
		f := Filter{Judged: []journal.Withheld{{Source: "notes.md", Line: 1, Text: c.clause}}}
		if got := f.Redact("notes.md", c.source); got != c.want {
			t.Errorf("%q became %q", c.source, got)
		}
	}
}

func TestAFigureThatTheTaskHasIsNoSecret(t *testing.T) {
	f := Filter{Patterns: patterns("cost")}
	f.Apply([]workflow.File{{Path: "notes.md", Text: "The cost of room 12 is 450."}}, []string{"Write about room 12."})
	if got := f.Conceal("Room 12 is 450."); got != "Room 12 is …." {
		t.Errorf("got %q", got)
	}
}

// In each source the figures 7x are secret, and the word "open" is not.
func TestNothingUnderALabelGetsOut(t *testing.T) {
	for name, source := range map[string]string{
		"lines.md":      "Salaries:\nAnn 71\nBob 72\nCat 73\n\nWe open at nine.\n",
		"chinese.txt":   "工资如下：\n张三 71\n李四 72\n\nopen\n",
		"loose.md":      "The salaries are these:\n\n- Ann 71\n\n- Bob 72\n\n  and 73 more\n\nWe open at nine.\n",
		"nested.md":     "- Salary review\n  - Dan 71\n  - Eve 72\n- We open at nine\n",
		"sibling.md":    "- Salary: 71\n- We open at nine\n",
		"bold.md":       "**Salaries**\n- Cat 71\n- Dan 72\n\nWe open at nine.\n",
		"bracket.txt":   "【工资】\n赵六 71\n钱七 72\n\nopen\n",
		"title.docx":    "**Salaries**\n\nAnn has 71. Bob has 72.\n\nWe open at nine.\n",
		"sentence.md":   "Her salary is 71.\n\nWe open at nine.\n",
		"line.txt":      "Salary 71\nWe open at nine\n",
		"value.txt":     "Salary: 71\nWe open at nine\n",
		"a.yaml":        "salaries:\n  ann: 71\n  bob:\n    - 72\nhours: open\n",
		"a.json":        "{\n  \"salaries\": {\n    \"ann\": 71,\n    \"bob\": 72\n  },\n  \"hours\": \"open\"\n}\n",
		"a.toml":        "[salaries]\nann = 71\nbob = 72\n\n[hours]\nday = \"open\"\n",
		"title.csv":     "Staff list,,\nName,Salary,Desk\nGus,71,open\n",
		"lone.csv":      "Staff list\nName,Salary,Desk\nGus,71,open\n",
		"comma.csv":     "Staff, May\nDraft\nName;Salary;Desk\nGus;71,5;open\nHal;72,5;open\n",
		"unclosed.csv":  "Name,Note,Salary\nGus,open,71\nHal,\"likes the\n\"new\" desk\",72\nIda,x,73\n",
		"commas.csv":    "Staff, May;;\nName, first;Team;Salary\nLee, Ann;open, EU;71,5\nLi, Bo;Law, EU;72,5\nWu, Cy;Law, UK;73,5\n",
		"address.csv":   "Name;Salary;Address (street, town)\nopen;71,5;1 High St, Leeds, UK\nBob;72,5;2 Low St, York, UK\n",
		"index.csv":     ",Salary\nopen,71\n",
		"column.csv":    "Comment\nIt is bright\nMy salary is 71\nThe door is open\n",
		"trailing.csv":  "Name,Note\nAnn,salary 71,\nBob,open,\n",
		"flush.yaml":    "salary:\n- 71\n- 72\nhours: open\n",
		"m.csv#1":       "name: open\nsalary: 71\nmessage: The lift is broken.\n",
		"included.md":   "She wants a salary incl. London weighting of 71. We open at nine.\n",
		"semicolon.csv": "Name;Salary;Desk\nGus;71,5;open\n",
		"lines.csv":     "Name,Salary,Desk\nGus,\"71\nand 72\",open\n",
		"spilt.csv":     "Name,Salary,Desk\nopen,71,720,4\n",
		"wrapped.md":    "We agreed that the new Project\nFalcon has 71 staff.\n\nWe open at nine.\n",
		"short.md":      "We open in May.\nWe agreed that her salary\nwill be 71 a year. Doors open at nine.\n",
		"before.md":     "Ann gets 71 as her\nsalary now. We open at nine.\n",
		"rough.txt":     "salary 71\nopen at nine\n",
		"rest.md":       "Doors: open\nSalary: agreed. 71 base.\n",
		"rest.txt":      "工资：已谈妥。每月71元。\n大门：open\n",
		"numbered.md":   "1. Salary\n71 agreed\n2. Doors\nopen\n",
		"spaced.txt":    "工资：\n\n（1）基本71元\n\n（2）绩效72元\n\n大门 open。\n",
		"titles.txt":    "一、工资\n\n基本71元。\n\n绩效72元。\n\n二、大门\n\n九点 open。\n",
		"last.txt":      "HOURS\n\nWe open at nine.\n\nSALARY\n\nAnn has 71.\n\nBob has 72.\n",
		"answer.txt":    "Q: What is her salary?\nA: Good. It is 71.\nQ: When do we open?\n",
		"asked.txt":     "Is a salary fixed?\nSalaries:\nAnn 71\nBob 72\n\nWe open at nine.\n",
		"fields.txt":    "【时间】open\n【工资】每人71元。儿童72元。\n",
		"dash.txt":      "Salary - 71. It rises to 72.\nDoors - open\n",
		"own.txt":       "Salary:\nAnn 71\n\nWe open at nine.\n",
		"entity.md":     "We open R&D. Bob gets 71 &amp; that salary is secret.\n",
		"spaces.md":     "Project\u00a0Falcon has 71. Project  Falcon has 72. We open at nine.\n",
		"literal.md":    "It costs $5,000 or 71. Mr O’Brien has 72. We open at nine.\n",
	} {
		f := Filter{Patterns: patterns("salar(y|ies)", "工资", "Project Falcon", "$5,000", "O'Brien")}
		got := f.Redact(name, source)
		if strings.Contains(got, "7") || !strings.Contains(got, "open") || strings.Count(got, "\n") != strings.Count(source, "\n") {
			t.Errorf("%s became %q", name, got)
		}
	}
}

func TestATitleThatMatchesExposesNoColumn(t *testing.T) {
	f := Filter{Patterns: patterns("salary")}
	for _, source := range []string{"Salary review 2026,,\nName,Team,Salary\nAnn,Sales,71\n", "Salary (12 months)\n71,000\n72,000\n"} {
		if got := f.Redact("a.csv", source); strings.Contains(got, "7") {
			t.Errorf("%q became %q", source, got)
		}
	}
}

func TestOnlyATitleOrAHeaderIsNothingToWriteFrom(t *testing.T) {
	for file, isLeft := range map[[2]string]bool{
		{"a.md", "# Meeting\n\n## Salary\n\nIt rises.\n"}:   false,
		{"a.csv", "Name,Note\nAnn,salary 71\n"}:             false,
		{"a.md", "# Meeting\n\n## Salary\n\n## The move\n"}: true,
		{"a.md", "We move in May. Her salary rises.\n"}:     true,
		{"a.md", "# Nothing here is withheld\n"}:            true,
	} {
		f := Filter{Patterns: patterns("salary")}
		if err := f.CheckLeft(f.Apply([]workflow.File{{Path: file[0], Text: file[1]}}, nil)); (err == nil) != isLeft {
			t.Errorf("%q: got %v", file, err)
		}
	}
}

func TestASecretIsConcealedAsAWholeWordInAnyForm(t *testing.T) {
	f := Filter{Patterns: patterns("charges")}
	f.Apply([]workflow.File{{Path: "notes.md", Text: "The firm Hartley charges 8,400."}}, nil)
	if got := f.Conceal("HARTLEY, 8400, 8,400, Hartleys, 18400"); got != "…, …, …, Hartleys, 18400" {
		t.Errorf("got %q", got)
	}
}
