//! The facts of a file. One that the checker did not ask for is empty.

use serde::Deserialize;
use serde_json::Value;

macro_rules! facts {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Debug, Default, Clone, Deserialize)]
        #[serde(default)]
        pub struct $name { $(pub $field: $type),* }
    )*};
}

facts! {
    Document {
        path: String, format: String, sha256: String, raw: String, text: String, words: usize,
        meta: Value, data: Value,
        headings: Vec<Heading>, sections: Vec<Section>, links: Vec<Link>, images: Vec<Image>,
        code_blocks: Vec<CodeBlock>, tables: Vec<Table>, tasks: Vec<Task>,
        paragraphs: Vec<Span>, sentences: Vec<Span>, list_items: Vec<Span>, lines: Vec<Span>,
        placeholders: Vec<Span>, code_spans: Vec<Span>, prose: Vec<Span>, anchors: Vec<String>,
    }
    Heading { level: usize, text: String, slug: String, line: usize, jump: usize, duplicate: bool }
    Section { title: String, level: usize, line: usize, end_line: usize, words: usize, text: String, empty: bool }
    Link { url: String, text: String, line: usize, column: usize, external: bool, broken: bool, unknown: bool }
    Image { url: String, alt: String, line: usize, column: usize, external: bool, broken: bool, unknown: bool }
    CodeBlock { lang: String, text: String, line: usize, fenced: bool, unclosed: bool }
    Table { header: Vec<String>, rows: Vec<Vec<String>>, line: usize }
    Task { text: String, done: bool, line: usize }
    Span { text: String, line: usize, column: usize }
}

impl Span {
    /// The column of a byte offset in the text of a `prose` run or a line.
    pub fn column_at(&self, offset: usize) -> usize {
        self.column + self.text[..offset].chars().count()
    }
}
