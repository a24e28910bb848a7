// The probe that the test vectors are written for.
import { Finding, Module, Pass } from "../../../assemblyscript";

function find(pass: Pass): Finding[] {
  const findings: Finding[] = [];
  if (pass.args.get("text").isNull) {
    pass.error = "no text";
    return findings;
  }
  const text = pass.args.get("text").text;
  const replacement: string | null = !pass.args.get("with").isNull ? pass.args.get("with").text : null;
  for (let d = 0; d < pass.documents.length; d++) {
    const doc = pass.documents[d];
    for (let l = 0; l < doc.lines.length; l++) {
      const line = doc.lines[l];
      const at = line.text.indexOf(text);
      if (at >= 0) findings.push({ path: doc.path, line: line.line, column: line.columnAt(at), message: `found ${text}`, actual: text, replacement });
    }
  }
  return findings;
}

function echo(pass: Pass): Finding[] {
  const doc = pass.context[0];
  pass.evidence.push({ message: `${pass.today} ${pass.vars.get("NAME").text} ${doc.words} ${doc.tables[0].rows[0][0]} ${doc.links[0].broken}` });
  pass.sharing.set("shared", pass.shared);
  pass.sharing.set("meta", doc.meta);
  pass.sharing.set("data", doc.data);
  return [];
}

function crash(_: Pass): Finding[] {
  throw new Error("on purpose");
}

new Module("probe", "1.0.0")
  .checker("find", "Finds text", find, '{"required":["text"]}', ["lines"])
  .checker("echo", "", echo)
  .checker("crash", "", crash)
  .tool("raw", "", (pass: Pass): string => pass.documents[0].raw)
  .main();
