// This function is given the script's name, and three functions of the host that each take a string.
// It returns another, which the host calls once with the set-up and the script's module, and then with each request.
(name, reply, log, fail) => {
  "use strict";
  const { parse, stringify } = JSON;
  let script, given, blank;

  const show = (value) => (typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value));
  const print = (...values) => void log(values.map(show).join(" ") + "\n");
  globalThis.console = { log: print, info: print, debug: print, warn: print, error: print };

  // An exception is told with the script's own line, though it may have come from deeper.
  function explain(thrown) {
    const stack = String(thrown?.stack ?? "");
    const at = stack.indexOf(name + ":");
    const place = at < 0 ? "" : (/^(:\d+)+/.exec(stack.slice(at + name.length))?.[0] ?? "");
    const cure = /could not load module/.test(thrown?.message) ? "; a script is one file, so bundle what it imports" : "";
    return `${name}${place}: ${show(thrown).slice(0, 2000)}${cure}`;
  }

  // A script counts a column as it does a string's index, so an emoji is two. Pairs has the columns of those, by line.
  const widen = (pairs, line, column) => column + (pairs[line] ?? []).filter((at) => at < column).length;
  const narrow = (pairs, line, column) => column - (pairs[line] ?? []).filter((at, i) => at + i < column - 1).length;

  function open({ facts, pairs }) {
    for (const fact of ["paragraphs", "sentences", "list_items"]) {
      for (const span of facts[fact] ?? []) {
        span.depth ??= 0;
        span.quoted ??= false;
      }
    }
    for (const [fact, list] of pairs ? Object.entries(facts) : []) {
      for (const element of Array.isArray(list) && fact !== "data" ? list : []) {
        if (element.column) element.column = widen(pairs, element.line, element.column);
      }
    }
    return Object.setPrototypeOf(facts, blank);
  }

  async function start(setup, module) {
    if (!(module instanceof Promise)) throw module;
    script = await module;
    if (typeof script.default !== "function") {
      throw "it exports no checker; write `export default function check(document) { return []; }`";
    }
    if (!Array.isArray(script.facts ?? [])) throw 'its facts are no list; write `export const facts = ["words"]`';
    if (!setup) return;
    blank = {};
    for (const fact of setup.facts) {
      Object.defineProperty(blank, fact, {
        get() {
          throw new Error(`it reads ${fact}; add "${fact}" to \`export const facts\``);
        },
      });
    }
    given = { args: setup.args, vars: setup.vars, shared: setup.shared, today: setup.today, context: setup.context.map(open), sent: setup.context };
    given.prepared = await script.prepare?.(given);
  }

  async function check(request) {
    const { sent, ...options } = given;
    const all = { findings: [], evidence: [], shared: {} };
    const pairsOf = (path) => [...request.documents, ...sent].find((d) => d.facts.path === path)?.pairs;
    options.documents = request.documents.map(open);
    for (const document of options.documents) {
      const result = await script.default(document, options);
      const parts = typeof result === "object" && result?.[Symbol.iterator] ? { findings: result } : result;
      if (!parts?.findings) throw `its checker returned ${show(result)?.slice(0, 80)}; return a list of findings, which is empty for a pass`;
      Object.assign(all.shared, parts.shared);
      for (const list of ["findings", "evidence"]) {
        for (const finding of parts[list] ?? []) {
          if (!finding?.message) throw `${stringify(finding)} is no finding; give it a message, as in { line: 1, message: "..." }`;
          for (const key of ["line", "column"]) {
            if (!Number.isInteger(finding[key] ?? 0)) throw `the ${key} of ${stringify(finding)} is no whole number`;
          }
          const own = { ...finding, path: finding.path ?? document.path };
          const pairs = pairsOf(own.path);
          if (own.end_column) own.end_line ??= own.line;
          if (pairs && own.column) own.column = narrow(pairs, own.line, own.column);
          if (pairs && own.end_column) own.end_column = narrow(pairs, own.end_line, own.end_column);
          all[list].push(own);
        }
      }
    }
    return all;
  }

  const describe = () => ({ abi: 1, checkers: [{ name: "default", description: script.description, params: script.params, facts: script.facts }] });

  return async (text, module) => {
    try {
      const request = parse(text);
      if (module !== undefined) await start(request, module);
      else reply(stringify(request.op === "describe" ? describe() : await check(request)));
    } catch (thrown) {
      fail(explain(thrown));
    }
  };
};
