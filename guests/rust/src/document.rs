//! The facts of a file. To read one that the checker did not ask for is an error.

use crate::Fact;
use serde::Deserialize;
use serde_json::Value;

macro_rules! document {
    ($($field:ident: $type:ty),* $(,)?) => {
        /// The facts of one file. `words` is 0 unless the checker asks for it.
        #[derive(Debug, Default, Deserialize)]
        pub struct Document {
            #[serde(default)]
            pub path: String,
            #[serde(default)]
            pub words: usize,
            $(#[serde(default = "Fact::unsent")] pub $field: Fact<$type>),*
        }

        impl Document {
            /// Tells each fact its name, for the error.
            pub(crate) fn name_facts(&mut self) {
                $(self.$field.name = stringify!($field);)*
            }
        }

        impl Clone for Document {
            fn clone(&self) -> Self {
                Self { path: self.path.clone(), words: self.words, $($field: self.$field.copy()),* }
            }
        }
    };
}

document! {
    format: String, sha256: String, raw: String, text: String, meta: Value, data: Value,
    headings: Vec<Heading>, sections: Vec<Section>, links: Vec<Link>, images: Vec<Image>,
    code_blocks: Vec<CodeBlock>, tables: Vec<Table>, tasks: Vec<Task>,
    cells: Vec<Cell>, emphasis: Vec<Emphasis>, html: Vec<Tag>, undefined_references: Vec<Span>,
    paragraphs: Vec<Span>, sentences: Vec<Span>, list_items: Vec<Span>, lines: Vec<Span>,
    placeholders: Vec<Span>, code_spans: Vec<Span>, prose: Vec<Span>, anchors: Vec<String>,
}

macro_rules! facts {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Debug, Default, Clone, Deserialize)]
        #[serde(default)]
        pub struct $name { $(pub $field: $type),* }
    )*};
}

facts! {
    Heading { level: usize, text: String, slug: String, line: usize, jump: usize, duplicate: bool }
    Section { title: String, level: usize, line: usize, end_line: usize, words: usize, text: String, empty: bool }
    Link { url: String, text: String, line: usize, column: usize, external: bool, broken: bool, unknown: bool, kind: String }
    Image { url: String, alt: String, line: usize, column: usize, external: bool, broken: bool, unknown: bool, decorative: bool }
    CodeBlock { lang: String, text: String, line: usize, fenced: bool, unclosed: bool }
    Table { header: Vec<String>, rows: Vec<Vec<String>>, line: usize }
    Task { text: String, done: bool, line: usize }
    Cell { text: String, header: bool, line: usize, column: usize }
    Emphasis { text: String, marker: String, strong: bool, line: usize, column: usize }
    Tag { name: String, text: String, line: usize, column: usize }
    Span { text: String, line: usize, column: usize, marker: String, depth: usize, quoted: bool }
}

impl Span {
    /// The column of a byte offset in the text of a `prose` run or a line.
    pub fn column_at(&self, offset: usize) -> usize {
        self.column + self.text[..offset].chars().count()
    }
}
