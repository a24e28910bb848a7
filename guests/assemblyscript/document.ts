import { Json } from "./json";

/** The facts of a file. One that the checker did not ask for is empty. */
export class Document {
  path: string = "";
  format: string = "";
  sha256: string = "";
  raw: string = "";
  text: string = "";
  words: i32 = 0;
  meta: Json = new Json();
  data: Json = new Json();
  headings: Heading[] = [];
  sections: Section[] = [];
  links: Link[] = [];
  images: Image[] = [];
  code_blocks: CodeBlock[] = [];
  tables: Table[] = [];
  tasks: Task[] = [];
  paragraphs: Span[] = [];
  sentences: Span[] = [];
  list_items: Span[] = [];
  lines: Span[] = [];
  placeholders: Span[] = [];
  code_spans: Span[] = [];
  prose: Span[] = [];
  anchors: string[] = [];

  static read(json: Json): Document {
    return {
      path: json.get("path").text,
      format: json.get("format").text,
      sha256: json.get("sha256").text,
      raw: json.get("raw").text,
      text: json.get("text").text,
      words: json.int("words"),
      meta: json.get("meta"),
      data: json.get("data"),
      headings: json.get("headings").items.map<Heading>((item) => Heading.read(item)),
      sections: json.get("sections").items.map<Section>((item) => Section.read(item)),
      links: json.get("links").items.map<Link>((item) => Link.read(item)),
      images: json.get("images").items.map<Image>((item) => Image.read(item)),
      code_blocks: json.get("code_blocks").items.map<CodeBlock>((item) => CodeBlock.read(item)),
      tables: json.get("tables").items.map<Table>((item) => Table.read(item)),
      tasks: json.get("tasks").items.map<Task>((item) => Task.read(item)),
      paragraphs: json.get("paragraphs").items.map<Span>((item) => Span.read(item)),
      sentences: json.get("sentences").items.map<Span>((item) => Span.read(item)),
      list_items: json.get("list_items").items.map<Span>((item) => Span.read(item)),
      lines: json.get("lines").items.map<Span>((item) => Span.read(item)),
      placeholders: json.get("placeholders").items.map<Span>((item) => Span.read(item)),
      code_spans: json.get("code_spans").items.map<Span>((item) => Span.read(item)),
      prose: json.get("prose").items.map<Span>((item) => Span.read(item)),
      anchors: json.get("anchors").strings(),
    };
  }
}

export class Span {
  text: string = "";
  line: i32 = 0;
  column: i32 = 0;

  static read(json: Json): Span {
    return { text: json.get("text").text, line: json.int("line"), column: json.int("column") };
  }

  /** The column of an index in the text of a prose run or a line. Columns count characters, not UTF-16 units. */
  columnAt(index: i32): i32 {
    let column = this.column;
    for (let i = 0; i < index; i++) if ((this.text.charCodeAt(i) & 0xfc00) != 0xdc00) column++;
    return column;
  }
}

export class Heading {
  level: i32 = 0;
  text: string = "";
  slug: string = "";
  line: i32 = 0;
  jump: i32 = 0;
  duplicate: bool = false;

  static read(json: Json): Heading {
    return {
      level: json.int("level"),
      text: json.get("text").text,
      slug: json.get("slug").text,
      line: json.int("line"),
      jump: json.int("jump"),
      duplicate: json.get("duplicate").flag,
    };
  }
}

export class Section {
  title: string = "";
  level: i32 = 0;
  line: i32 = 0;
  end_line: i32 = 0;
  words: i32 = 0;
  text: string = "";
  empty: bool = false;

  static read(json: Json): Section {
    return {
      title: json.get("title").text,
      level: json.int("level"),
      line: json.int("line"),
      end_line: json.int("end_line"),
      words: json.int("words"),
      text: json.get("text").text,
      empty: json.get("empty").flag,
    };
  }
}

export class Link {
  url: string = "";
  text: string = "";
  line: i32 = 0;
  column: i32 = 0;
  external: bool = false;
  broken: bool = false;
  unknown: bool = false;

  static read(json: Json): Link {
    return {
      url: json.get("url").text,
      text: json.get("text").text,
      line: json.int("line"),
      column: json.int("column"),
      external: json.get("external").flag,
      broken: json.get("broken").flag,
      unknown: json.get("unknown").flag,
    };
  }
}

export class Image {
  url: string = "";
  alt: string = "";
  line: i32 = 0;
  column: i32 = 0;
  external: bool = false;
  broken: bool = false;
  unknown: bool = false;

  static read(json: Json): Image {
    return {
      url: json.get("url").text,
      alt: json.get("alt").text,
      line: json.int("line"),
      column: json.int("column"),
      external: json.get("external").flag,
      broken: json.get("broken").flag,
      unknown: json.get("unknown").flag,
    };
  }
}

export class CodeBlock {
  lang: string = "";
  text: string = "";
  line: i32 = 0;
  fenced: bool = false;
  unclosed: bool = false;

  static read(json: Json): CodeBlock {
    return {
      lang: json.get("lang").text,
      text: json.get("text").text,
      line: json.int("line"),
      fenced: json.get("fenced").flag,
      unclosed: json.get("unclosed").flag,
    };
  }
}

export class Table {
  header: string[] = [];
  rows: string[][] = [];
  line: i32 = 0;

  static read(json: Json): Table {
    return {
      header: json.get("header").strings(),
      rows: json.get("rows").items.map<string[]>((row) => row.strings()),
      line: json.int("line"),
    };
  }
}

export class Task {
  text: string = "";
  done: bool = false;
  line: i32 = 0;

  static read(json: Json): Task {
    return { text: json.get("text").text, done: json.get("done").flag, line: json.int("line") };
  }
}
