// The package json-as 1.6 is not used, since it drops an entry file named index.ts and leaves omitted fields uninitialised.

/** A JSON value. Reading what is not there gives null, and null reads as "", 0, false or an empty list. */
export class Json {
  text: string = "";
  number: f64 = 0;
  flag: bool = false;
  /** An array's elements, or an object's values in the order of its keys. */
  items: Json[] = [];
  keys: string[] = [];

  constructor(public kind: Kind = Kind.Null) {}

  static parse(source: string): Json {
    const parser = new Parser(source);
    const value = parser.value();
    assert(parser.peek() < 0, "text follows the JSON");
    return value;
  }

  static of(text: string): Json {
    const value = new Json(Kind.String);
    value.text = text;
    return value;
  }

  get isNull(): bool {
    return this.kind == Kind.Null;
  }

  get(key: string): Json {
    const at = this.keys.indexOf(key);
    return at < 0 ? absent : this.items[at];
  }

  set(key: string, value: Json): void {
    const at = this.keys.indexOf(key);
    this.items[at < 0 ? this.keys.push(key) - 1 : at] = value;
  }

  int(key: string): i32 {
    return <i32>this.get(key).number;
  }

  strings(): string[] {
    return this.items.map<string>((item) => item.text);
  }

  toString(): string {
    switch (this.kind) {
      case Kind.Bool: return this.flag ? "true" : "false";
      case Kind.Number: return this.number == <f64>(<i32>this.number) ? (<i32>this.number).toString() : this.number.toString();
      case Kind.String: return quote(this.text);
      case Kind.Array: return `[${this.items.map<string>((item) => item.toString()).join(",")}]`;
      case Kind.Object: {
        const pairs: string[] = [];
        for (let i = 0; i < this.keys.length; i++) pairs.push(`${quote(this.keys[i])}:${this.items[i].toString()}`);
        return `{${pairs.join(",")}}`;
      }
    }
    return "null";
  }
}

export const enum Kind { Null, Bool, Number, String, Array, Object }

const absent = new Json();
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

export function quote(text: string): string {
  const parts = ['"'];
  let from = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x20 && code != QUOTE && code != BACKSLASH) continue;
    parts.push(`${text.slice(from, at)}\\u${code.toString(16).padStart(4, "0")}`);
    from = at + 1;
  }
  return `${parts.join("")}${text.slice(from)}"`;
}

/** A mistake aborts, which makes the check incomplete. */
class Parser {
  private at: i32 = 0;

  constructor(private source: string) {}

  /** The next character that is not white space, or -1. */
  peek(): i32 {
    while (<u32>this.source.charCodeAt(this.at) <= 0x20) this.at++;
    return this.source.charCodeAt(this.at);
  }

  private accept(word: string): bool {
    const found = this.peek() == word.charCodeAt(0) && this.source.startsWith(word, this.at);
    if (found) this.at += word.length;
    return found;
  }

  value(): Json {
    if (this.peek() == QUOTE) return Json.of(this.string());
    if (this.accept("{")) return this.members(new Json(Kind.Object), "}");
    if (this.accept("[")) return this.members(new Json(Kind.Array), "]");
    if (this.accept("null")) return absent;
    const value = new Json(Kind.Bool);
    value.flag = this.accept("true");
    if (value.flag || this.accept("false")) return value;
    const from = this.at;
    while (this.at < this.source.length && "+-.0123456789eE".includes(this.source.charAt(this.at))) this.at++;
    value.kind = Kind.Number;
    value.number = parseFloat(this.source.slice(from, this.at));
    assert(!isNaN(value.number), "a JSON value is missing");
    return value;
  }

  private members(into: Json, closer: string): Json {
    if (this.accept(closer)) return into;
    do {
      if (into.kind == Kind.Object) {
        into.keys.push(this.string());
        assert(this.accept(":"), "a colon is missing");
      }
      into.items.push(this.value());
    } while (this.accept(","));
    assert(this.accept(closer), "a bracket is never closed");
    return into;
  }

  private string(): string {
    assert(this.accept('"'), "a string is missing");
    const parts: string[] = [];
    let from = this.at;
    for (let code = this.source.charCodeAt(this.at); code != QUOTE; code = this.source.charCodeAt(this.at)) {
      assert(code >= 0, "a string is never closed");
      if (code != BACKSLASH) {
        this.at++;
        continue;
      }
      parts.push(this.source.slice(from, this.at));
      parts.push(this.escape());
      from = this.at;
    }
    return parts.join("") + this.source.slice(from, this.at++);
  }

  private escape(): string {
    const letter = this.source.charAt(this.at + 1);
    this.at += letter == "u" ? 6 : 2;
    if (letter == "u") return String.fromCharCode(i32.parse(this.source.slice(this.at - 4, this.at), 16));
    const control = "bfnrt".indexOf(letter);
    return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
  }
}
