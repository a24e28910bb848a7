import { Document, Finding, Pass } from "../../../../guests/assemblyscript";
import { defined } from "./checker";

function check(text: string): Finding[] {
  const pass = new Pass();
  const doc = new Document();
  doc.path = "a.md";
  doc.prose = [{ text, line: 1, column: 1 }];
  pass.documents.push(doc);
  return defined(pass);
}

assert(check("A write-ahead log (WAL) is a file. The WAL has an API, and MVCC（多版本并发控制）.").length == 0, "defined acronyms pass");

const findings = check("🍵 用WAL, WAL again");
assert(findings.length == 1 && findings[0].column == 4, "the first use fails, at its column");
