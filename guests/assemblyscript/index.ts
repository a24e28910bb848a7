// The guest's side of the Sluice ABI. A checker is a plain function, which a
// test can call without the host; Module.main serves it.
import { Document } from "./document";
import { Json, Kind, quote } from "./json";
import { readRequest, write } from "./wasi";

export * from "./document";
export { Json, Kind };

export const ABI: i32 = 1;

/** One thing to fix. Only message is required. */
export class Finding {
  path: string = "";
  line: i32 = 0;
  column: i32 = 0;
  message: string = "";
  actual: string = "";
  expected: string = "";
  suggestion: string = "";
  /** Tells one checker's findings apart. */
  kind: string = "";
  /** Mends the finding when put in place of actual, which then stands at the line and column. */
  replacement: string | null = null;
  /** Says that the replacement may change the meaning, so it is applied only on request. */
  unsafe: bool = false;
  /** The place just after the finding. Zero leaves it to the host. */
  endLine: i32 = 0;
  endColumn: i32 = 0;
  /** By how many a count is under or over its limit. */
  shortfall: i32 = 0;
  excess: i32 = 0;
  /** What is counted, if that is "words" or "characters". */
  unit: string = "";
  /** Text that must be written, or the start of it. */
  wanted: string = "";
  /** Where to add or to cut: "start", "end", "before", "after" or "anywhere". */
  where: string = "";
}

function list(findings: Finding[]): string {
  const items = findings.map<string>((f) => {
    const replacement = f.replacement;
    return `{"path":${quote(f.path)},"line":${f.line},"column":${f.column},"message":${quote(f.message)},"actual":${quote(f.actual)},` +
      `"end_line":${f.endLine},"end_column":${f.endColumn},"shortfall":${f.shortfall},"excess":${f.excess},` +
      `"unsafe":${f.unsafe},"unit":${quote(f.unit)},"wanted":${quote(f.wanted)},"where":${quote(f.where)},` +
      `"expected":${quote(f.expected)},"suggestion":${quote(f.suggestion)},"kind":${quote(f.kind)},"replacement":${replacement === null ? "null" : quote(replacement)}}`;
  });
  return `[${items.join(",")}]`;
}

/** All that a checker or tool is given. */
export class Pass {
  /** Documents are to be judged; context is there to be consulted. */
  documents: Document[] = [];
  context: Document[] = [];
  args: Json = new Json();
  vars: Json = new Json();
  shared: Json = new Json();
  today: string = "";

  /** For the checker to note what it verified. */
  evidence: Finding[] = [];
  /** For the checker to set values that later stages read. */
  sharing: Json = new Json(Kind.Object);
  /** Set by a checker that cannot tell, which makes the check incomplete. */
  error: string = "";

  static read(json: Json): Pass {
    return {
      documents: json.get("documents").items.map<Document>((doc) => Document.read(doc)),
      context: json.get("context").items.map<Document>((doc) => Document.read(doc)),
      args: json.get("args"), vars: json.get("vars"), shared: json.get("shared"), today: json.get("today").text,
    };
  }
}

class Entry<T> {
  constructor(public name: string, public description: string, public run: (pass: Pass) => T, public params: string, public facts: string[] | null) {}

  describe(): string {
    const facts = this.facts;
    return `{"name":${quote(this.name)},"description":${quote(this.description)},` +
      `"params":${this.params},"facts":${facts ? `[${facts.map<string>((fact) => quote(fact)).join(",")}]` : "null"}}`;
  }
}

/** What one .wasm file offers. Params is a JSON Schema for the arguments; facts are those to receive, and null asks for all. */
export class Module {
  private checkers: Entry<Finding[]>[] = [];
  private tools: Entry<string>[] = [];

  constructor(private name: string, private version: string, private license: string = "") {}

  checker(name: string, description: string, check: (pass: Pass) => Finding[], params: string = "null", facts: string[] | null = null): Module {
    this.checkers.push(new Entry<Finding[]>(name, description, check, params, facts));
    return this;
  }

  tool(name: string, description: string, run: (pass: Pass) => string, params: string = "null", facts: string[] | null = null): Module {
    this.tools.push(new Entry<string>(name, description, run, params, facts));
    return this;
  }

  /** Answers the request on standard input. */
  main(): void {
    write(1, this.serve(readRequest()));
  }

  /** Returns the reply to one request. */
  serve(request: string): string {
    const json = Json.parse(request);
    const pass = Pass.read(json);
    const reply = json.int("abi") == ABI ? this.answer(json.get("op").text, json.get("name").text, pass) : refuse(pass, "this guest speaks ABI version 1");
    return pass.error == "" ? reply : `{"error":${quote(pass.error)}}`;
  }

  private answer(op: string, name: string, pass: Pass): string {
    if (op == "describe") {
      return `{"abi":${ABI},"name":${quote(this.name)},"version":${quote(this.version)},"license":${quote(this.license)},` +
        `"checkers":[${this.checkers.map<string>((e) => e.describe()).join(",")}],"tools":[${this.tools.map<string>((e) => e.describe()).join(",")}]}`;
    }
    for (let i = 0; op == "check" && i < this.checkers.length; i++) {
      if (this.checkers[i].name != name) continue;
      const findings = this.checkers[i].run(pass);
      return `{"findings":${list(findings)},"evidence":${list(pass.evidence)},"shared":${pass.sharing.toString()}}`;
    }
    for (let i = 0; op == "tool" && i < this.tools.length; i++) {
      if (this.tools[i].name == name) return `{"text":${quote(this.tools[i].run(pass))}}`;
    }
    return refuse(pass, `unknown op or name: ${op} ${name}`);
  }
}

function refuse(pass: Pass, why: string): string {
  pass.error = why;
  return "";
}
