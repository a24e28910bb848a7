import { Finding, Pass } from "../../../../guests/assemblyscript";

const common: string[] = ["API", "CPU", "CSS", "FAQ", "HTML", "HTTP", "HTTPS", "JSON", "PDF", "SQL", "URL", "USB", "XML"];

/** Finds each word of three to six capitals whose first use is not beside brackets: "Long Name (ABC)" or "ABC (Long Name)". */
export function defined(pass: Pass): Finding[] {
  const findings: Finding[] = [];
  for (let d = 0; d < pass.documents.length; d++) {
    const doc = pass.documents[d];
    const seen = common.concat(pass.args.get("known").strings());
    for (let r = 0; r < doc.prose.length; r++) {
      const run = doc.prose[r];
      for (let from = 0, to = 0; from < run.text.length; from = to + 1) {
        for (to = from; isWordPart(run.text.charCodeAt(to)); ) to++;
        const word = run.text.slice(from, to);
        if (!isAcronym(word) || seen.includes(word)) continue;
        seen.push(word);
        if (opensBracket(run.text, from - 1) || opensBracket(run.text, to) || opensBracket(run.text, to + 1)) continue;
        findings.push({
          path: doc.path, line: run.line, column: run.columnAt(from), actual: word,
          message: `${word} is not spelt out`, suggestion: `Write its full name, then (${word})`,
        });
      }
    }
  }
  return findings;
}

function isCapital(code: i32): bool {
  return code >= 0x41 && code <= 0x5a;
}

function isWordPart(code: i32): bool {
  return isCapital(code & ~0x20) || code == 0x5f || (code >= 0x30 && code <= 0x39);
}

function isAcronym(word: string): bool {
  for (let i = 0; i < word.length; i++) if (!isCapital(word.charCodeAt(i))) return false;
  return word.length >= 3 && word.length <= 6;
}

function opensBracket(text: string, at: i32): bool {
  return text.charAt(at) == "(" || text.charAt(at) == "（";
}
