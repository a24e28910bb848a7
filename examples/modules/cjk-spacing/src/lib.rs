//! Two conventions of Chinese typesetting, each with its replacement.

use sluice_guest::{Checker, Finding, Module, Pass, Result, Value};

sluice_guest::export!(module);

fn module() -> Module {
    let checker = |name, description, run| Checker { name, description, params: Value::Null, facts: Some(&["prose"]), run };
    Module {
        name: "cjk-spacing",
        version: env!("CARGO_PKG_VERSION"),
        checkers: vec![
            checker("spaces", "A space stands between Chinese and a Latin letter or digit", spaces),
            checker("punctuation", "Chinese takes full-width punctuation", punctuation),
        ],
        tools: vec![],
    }
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}' | '\u{20000}'..='\u{323AF}')
}

fn spaces(pass: &mut Pass) -> Result<Vec<Finding>> {
    Ok(mend(pass, "a space is missing", |before, c| {
        let meet = |han: char, latin: char| is_han(han) && latin.is_ascii_alphanumeric();
        (meet(before, c) || meet(c, before)).then(|| format!(" {c}"))
    }))
}

fn punctuation(pass: &mut Pass) -> Result<Vec<Finding>> {
    Ok(mend(pass, "the punctuation is half-width", |before, c| {
        let wide = "，；：！？".chars().nth(",;:!?".find(c)?)?;
        is_han(before).then(|| wide.to_string())
    }))
}

/// Reports each character of the prose for which `better`, given the one before, has a replacement.
fn mend(pass: &Pass, fault: &str, better: fn(char, char) -> Option<String>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for doc in &pass.documents {
        for run in &doc.prose {
            for (i, (before, c)) in run.text.chars().zip(run.text.chars().skip(1)).enumerate() {
                if let Some(replacement) = better(before, c) {
                    findings.push(Finding {
                        path: doc.path.clone(),
                        line: run.line,
                        column: run.column + i + 1,
                        message: format!("{fault} in \"{before}{c}\""),
                        actual: c.into(),
                        suggestion: format!("Write \"{before}{replacement}\""),
                        replacement: Some(replacement),
                        ..Finding::default()
                    });
                }
            }
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;
    use sluice_guest::{Document, Span};

    fn check(checker: fn(&mut Pass) -> Result<Vec<Finding>>, text: &str) -> Vec<(usize, String)> {
        let prose = vec![Span { text: text.into(), line: 1, column: 1, ..Span::default() }].into();
        let mut pass = Pass { documents: vec![Document { prose, ..Document::default() }], ..Pass::default() };
        checker(&mut pass).unwrap().into_iter().map(|f| (f.column, f.replacement.unwrap())).collect()
    }

    #[test]
    fn spaces_stand_on_both_sides() {
        assert_eq!(check(spaces, "用Go写，用 Rust 写"), [(2, " G".into()), (4, " 写".into())]);
    }

    #[test]
    fn only_chinese_takes_wide_marks() {
        assert_eq!(check(punctuation, "你好,a,b"), [(3, "，".into())]);
    }
}
