import { Json } from "./json";

/** The facts of a file. To read one that the checker did not ask for aborts, and so makes the check incomplete. */
export class Document {
  path: string = "";
  /** The facts that the host sent. It is null in a document that a test has made. */
  sent: string[] | null = null;
  _format: string = "";
  _sha256: string = "";
  _raw: string = "";
  _text: string = "";
  _words: i32 = 0;
  _meta: Json = new Json();
  _data: Json = new Json();
  _headings: Heading[] = [];
  _sections: Section[] = [];
  _links: Link[] = [];
  _images: Image[] = [];
  _code_blocks: CodeBlock[] = [];
  _tables: Table[] = [];
  _tasks: Task[] = [];
  _cells: Cell[] = [];
  _emphasis: Emphasis[] = [];
  _html: Tag[] = [];
  _paragraphs: Span[] = [];
  _sentences: Span[] = [];
  _list_items: Span[] = [];
  _lines: Span[] = [];
  _placeholders: Span[] = [];
  _code_spans: Span[] = [];
  _prose: Span[] = [];
  _undefined_references: Span[] = [];
  _anchors: string[] = [];

  get format(): string { return this.fact("format", this._format); }
  set format(value: string) { this._format = value; }
  get sha256(): string { return this.fact("sha256", this._sha256); }
  set sha256(value: string) { this._sha256 = value; }
  get raw(): string { return this.fact("raw", this._raw); }
  set raw(value: string) { this._raw = value; }
  get text(): string { return this.fact("text", this._text); }
  set text(value: string) { this._text = value; }
  get words(): i32 { return this.fact("words", this._words); }
  set words(value: i32) { this._words = value; }
  get meta(): Json { return this.fact("meta", this._meta); }
  set meta(value: Json) { this._meta = value; }
  get data(): Json { return this.fact("data", this._data); }
  set data(value: Json) { this._data = value; }
  get headings(): Heading[] { return this.fact("headings", this._headings); }
  set headings(value: Heading[]) { this._headings = value; }
  get sections(): Section[] { return this.fact("sections", this._sections); }
  set sections(value: Section[]) { this._sections = value; }
  get links(): Link[] { return this.fact("links", this._links); }
  set links(value: Link[]) { this._links = value; }
  get images(): Image[] { return this.fact("images", this._images); }
  set images(value: Image[]) { this._images = value; }
  get code_blocks(): CodeBlock[] { return this.fact("code_blocks", this._code_blocks); }
  set code_blocks(value: CodeBlock[]) { this._code_blocks = value; }
  get tables(): Table[] { return this.fact("tables", this._tables); }
  set tables(value: Table[]) { this._tables = value; }
  get tasks(): Task[] { return this.fact("tasks", this._tasks); }
  set tasks(value: Task[]) { this._tasks = value; }
  get cells(): Cell[] { return this.fact("cells", this._cells); }
  set cells(value: Cell[]) { this._cells = value; }
  get emphasis(): Emphasis[] { return this.fact("emphasis", this._emphasis); }
  set emphasis(value: Emphasis[]) { this._emphasis = value; }
  get html(): Tag[] { return this.fact("html", this._html); }
  set html(value: Tag[]) { this._html = value; }
  get paragraphs(): Span[] { return this.fact("paragraphs", this._paragraphs); }
  set paragraphs(value: Span[]) { this._paragraphs = value; }
  get sentences(): Span[] { return this.fact("sentences", this._sentences); }
  set sentences(value: Span[]) { this._sentences = value; }
  get list_items(): Span[] { return this.fact("list_items", this._list_items); }
  set list_items(value: Span[]) { this._list_items = value; }
  get lines(): Span[] { return this.fact("lines", this._lines); }
  set lines(value: Span[]) { this._lines = value; }
  get placeholders(): Span[] { return this.fact("placeholders", this._placeholders); }
  set placeholders(value: Span[]) { this._placeholders = value; }
  get code_spans(): Span[] { return this.fact("code_spans", this._code_spans); }
  set code_spans(value: Span[]) { this._code_spans = value; }
  get prose(): Span[] { return this.fact("prose", this._prose); }
  set prose(value: Span[]) { this._prose = value; }
  get undefined_references(): Span[] { return this.fact("undefined_references", this._undefined_references); }
  set undefined_references(value: Span[]) { this._undefined_references = value; }
  get anchors(): string[] { return this.fact("anchors", this._anchors); }
  set anchors(value: string[]) { this._anchors = value; }

  private fact<T>(name: string, value: T): T {
    const sent = this.sent;
    if (sent !== null && !sent.includes(name)) abort(`the checker reads the fact "${name}"; add it to its facts`);
    return value;
  }

  static read(json: Json): Document {
    return {
      path: json.get("path").text,
      sent: json.keys,
      _format: json.get("format").text,
      _sha256: json.get("sha256").text,
      _raw: json.get("raw").text,
      _text: json.get("text").text,
      _words: json.int("words"),
      _meta: json.get("meta"),
      _data: json.get("data"),
      _headings: json.get("headings").items.map<Heading>((item) => Heading.read(item)),
      _sections: json.get("sections").items.map<Section>((item) => Section.read(item)),
      _links: json.get("links").items.map<Link>((item) => Link.read(item)),
      _images: json.get("images").items.map<Image>((item) => Image.read(item)),
      _code_blocks: json.get("code_blocks").items.map<CodeBlock>((item) => CodeBlock.read(item)),
      _tables: json.get("tables").items.map<Table>((item) => Table.read(item)),
      _tasks: json.get("tasks").items.map<Task>((item) => Task.read(item)),
      _cells: json.get("cells").items.map<Cell>((item) => Cell.read(item)),
      _emphasis: json.get("emphasis").items.map<Emphasis>((item) => Emphasis.read(item)),
      _html: json.get("html").items.map<Tag>((item) => Tag.read(item)),
      _paragraphs: json.get("paragraphs").items.map<Span>((item) => Span.read(item)),
      _sentences: json.get("sentences").items.map<Span>((item) => Span.read(item)),
      _list_items: json.get("list_items").items.map<Span>((item) => Span.read(item)),
      _lines: json.get("lines").items.map<Span>((item) => Span.read(item)),
      _placeholders: json.get("placeholders").items.map<Span>((item) => Span.read(item)),
      _code_spans: json.get("code_spans").items.map<Span>((item) => Span.read(item)),
      _prose: json.get("prose").items.map<Span>((item) => Span.read(item)),
      _undefined_references: json.get("undefined_references").items.map<Span>((item) => Span.read(item)),
      _anchors: json.get("anchors").strings(),
    };
  }
}

export class Span {
  text: string = "";
  line: i32 = 0;
  column: i32 = 0;
  marker: string = "";
  depth: i32 = 0;
  quoted: bool = false;

  static read(json: Json): Span {
    return {
      text: json.get("text").text,
      line: json.int("line"),
      column: json.int("column"),
      marker: json.get("marker").text,
      depth: json.int("depth"),
      quoted: json.get("quoted").flag,
    };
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
  kind: string = "";

  static read(json: Json): Link {
    return {
      kind: json.get("kind").text,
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
  decorative: bool = false;

  static read(json: Json): Image {
    return {
      decorative: json.get("decorative").flag,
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

export class Cell {
  text: string = "";
  header: bool = false;
  line: i32 = 0;
  column: i32 = 0;

  static read(json: Json): Cell {
    return {
      text: json.get("text").text,
      header: json.get("header").flag,
      line: json.int("line"),
      column: json.int("column"),
    };
  }
}

export class Emphasis {
  text: string = "";
  marker: string = "";
  strong: bool = false;
  line: i32 = 0;
  column: i32 = 0;

  static read(json: Json): Emphasis {
    return {
      text: json.get("text").text,
      marker: json.get("marker").text,
      strong: json.get("strong").flag,
      line: json.int("line"),
      column: json.int("column"),
    };
  }
}

export class Tag {
  name: string = "";
  text: string = "";
  line: i32 = 0;
  column: i32 = 0;

  static read(json: Json): Tag {
    return {
      name: json.get("name").text,
      text: json.get("text").text,
      line: json.int("line"),
      column: json.int("column"),
    };
  }
}
