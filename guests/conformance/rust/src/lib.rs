//! The probe that the test vectors are written for.

use sluice_guest::{json, Checker, Finding, Module, Pass, Result, Tool, Value};

sluice_guest::export!(module);

fn module() -> Module {
    let checker = |name, run| Checker { name, description: "", params: Value::Null, facts: None, run };
    Module {
        name: "probe",
        version: "1.0.0",
        checkers: vec![
            Checker { name: "find", description: "Finds text", params: json!({"required": ["text"]}), facts: Some(&["lines"]), run: find },
            checker("echo", echo),
            checker("crash", |_| panic!("on purpose")),
        ],
        tools: vec![Tool { name: "raw", description: "", params: Value::Null, facts: None, run: |pass| Ok(pass.documents[0].raw.clone()) }],
    }
}

fn find(pass: &mut Pass) -> Result<Vec<Finding>> {
    let text = pass.args["text"].as_str().ok_or("no text")?;
    let mut findings = Vec::new();
    for doc in &pass.documents {
        for line in &doc.lines {
            if let Some(at) = line.text.find(text) {
                findings.push(Finding {
                    path: doc.path.clone(),
                    line: line.line,
                    column: line.column_at(at),
                    message: format!("found {text}"),
                    actual: text.into(),
                    replacement: pass.args["with"].as_str().map(String::from),
                    ..Finding::default()
                });
            }
        }
    }
    Ok(findings)
}

fn echo(pass: &mut Pass) -> Result<Vec<Finding>> {
    let doc = &pass.context[0];
    let message = format!("{} {} {} {} {}", pass.today, pass.vars["NAME"], doc.words, doc.tables[0].rows[0][0], doc.links[0].broken);
    pass.evidence.push(Finding { message, ..Finding::default() });
    pass.sharing.insert("shared".into(), pass.shared.clone());
    pass.sharing.insert("meta".into(), doc.meta.clone());
    pass.sharing.insert("data".into(), doc.data.clone());
    Ok(vec![])
}
