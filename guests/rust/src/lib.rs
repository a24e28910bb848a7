//! The guest's side of the Sluice ABI. A checker is a plain function, which
//! `cargo test` can call natively; [`export!`] serves it from WebAssembly.

mod document;
mod fact;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasi;

pub use document::*;
pub use fact::Fact;
pub use serde_json::{json, Map, Value};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The version of the interface that this SDK speaks.
pub const ABI: u64 = 1;

/// An error makes the check incomplete. Any error converts with `?`, and so does a string.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// All that a checker or tool is given.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Pass {
    /// To be judged.
    pub documents: Vec<Document>,
    /// To be consulted.
    pub context: Vec<Document>,
    /// The rule's arguments. A missing one reads as null.
    pub args: Value,
    pub vars: BTreeMap<String, String>,
    pub shared: Value,
    /// The date of the run, as 2026-01-31.
    pub today: String,
    /// For the checker to note what it verified.
    #[serde(skip)]
    pub evidence: Vec<Finding>,
    /// For the checker to set values that later stages read.
    #[serde(skip)]
    pub sharing: Map<String, Value>,
}

/// One thing to fix. Only `message` is required.
#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub path: String,
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    pub message: String,
    pub actual: String,
    pub expected: String,
    pub suggestion: String,
    /// Tells one checker's findings apart.
    pub kind: String,
    /// Mends the finding when put in place of `actual`, which then stands at the line and column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
    /// Says that the replacement may change the meaning, so it is applied only on request.
    pub r#unsafe: bool,
    /// The place just after the finding. Zero leaves it to the host.
    pub end_line: usize,
    pub end_column: usize,
    /// By how many a count is under or over its limit.
    pub shortfall: usize,
    pub excess: usize,
    /// What is counted, if that is "words" or "characters".
    pub unit: String,
    /// Text that must be written, or the start of it.
    pub wanted: String,
    /// Where to add or to cut: "start", "end", "before", "after" or "anywhere".
    pub r#where: String,
}

/// A checker, which returns findings to fail and none to pass, or a tool, which returns text.
pub struct Entry<T> {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema for the arguments; null allows anything.
    pub params: Value,
    /// The facts to receive beside the path; `None` asks for all.
    pub facts: Option<&'static [&'static str]>,
    pub run: fn(&mut Pass) -> Result<T>,
}

pub type Checker = Entry<Vec<Finding>>;
pub type Tool = Entry<String>;

/// What one .wasm file offers.
pub struct Module {
    pub name: &'static str,
    pub version: &'static str,
    pub checkers: Vec<Checker>,
    pub tools: Vec<Tool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    abi: u64,
    op: String,
    name: String,
}

impl Module {
    /// Returns the reply to one request.
    pub fn serve(&self, request: &[u8]) -> String {
        self.serve_licensed(request, "")
    }

    fn serve_licensed(&self, request: &[u8], license: &str) -> String {
        self.answer(request, license)
            .unwrap_or_else(|error| json!({ "error": error.to_string() }))
            .to_string()
    }

    fn answer(&self, request: &[u8], license: &str) -> Result<Value> {
        let request = std::str::from_utf8(request)?;
        let Envelope { abi, op, name } = serde_json::from_str(request)?;
        if abi != ABI {
            return Err("this guest speaks ABI version 1".into());
        }
        let mut pass: Pass = serde_json::from_str(request)?;
        pass.documents.iter_mut().chain(&mut pass.context).for_each(Document::name_facts);
        match op.as_str() {
            "describe" => Ok(json!({
                "abi": ABI, "name": self.name, "version": self.version, "license": license,
                "checkers": describe(&self.checkers), "tools": describe(&self.tools),
            })),
            "check" => {
                let findings = run(&self.checkers, &name, &mut pass)?;
                Ok(json!({ "findings": findings, "evidence": pass.evidence, "shared": pass.sharing }))
            }
            "tool" => Ok(json!({ "text": run(&self.tools, &name, &mut pass)? })),
            _ => Err(format!("unknown op {op:?}").into()),
        }
    }
}

fn run<T>(entries: &[Entry<T>], name: &str, pass: &mut Pass) -> Result<T> {
    match entries.iter().find(|entry| entry.name == name) {
        Some(entry) => (entry.run)(pass),
        None => Err(format!("unknown checker or tool {name:?}").into()),
    }
}

fn describe<T>(entries: &[Entry<T>]) -> Vec<Value> {
    let one = |e: &Entry<T>| json!({ "name": e.name, "description": e.description, "params": e.params, "facts": e.facts });
    entries.iter().map(one).collect()
}

/// Makes a `cdylib` crate a guest. It takes a function that returns the [`Module`], whose licence is the crate's.
#[macro_export]
macro_rules! export {
    ($module:path) => {
        #[cfg(target_arch = "wasm32")]
        #[no_mangle]
        pub extern "C" fn _start() {
            $crate::wasi::main($module, env!("CARGO_PKG_LICENSE"))
        }
        #[cfg(not(target_arch = "wasm32"))]
        const _: fn() -> $crate::Module = $module;
    };
}
