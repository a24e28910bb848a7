// Works the project in the current folder through the TypeScript SDK's client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function connect() {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "sluice", args: ["mcp"], env: process.env }));
  return client;
}
let client = await connect();
async function call(name, args, pattern, fails = false) {
  const result = await client.callTool({ name, arguments: args });
  assert.match(result.content[0].text, pattern);
  assert.equal(result.isError ?? false, fails, result.content[0].text);
}

const names = (await client.listTools()).tools.map((tool) => tool.name);
assert.ok(names.includes("count") && !names.includes("unused") && !names.includes("approve"), names.join());

await call("get_brief", {}, /Stage guide, attempt 1 of 4[^]*Tea is hot[^]*heading for each of: Brewing/);
await call("write_file", { path: "sluice.toml", content: "" }, /may not be written/, true);
await call("read_file", { path: ".env" }, /private/, true);
await call("count", { path: "notes.md" }, /no tool "count"/, true);
await call("write_file", { path: "guide.md", content: "Nothing." }, /guide.md/);
await call("complete_stage", {}, /Not done/);

// A new connection gets no new attempts.
await client.close();
client = await connect();
await call("get_brief", {}, /attempt 2 of 4/);
await call("write_file", { path: "guide.md", content: "## Brewing\n\n泡茶 takes time.\n" }, /guide.md/);
await call("complete_stage", {}, /passed its gate[^]*Stage tags\[a\]/);
await call("count", { path: "guide.md" }, /words/);
await call("write_file", { path: "tags/a.txt", content: "a" }, /a.txt/);
await call("complete_stage", {}, /Stage tags\[b\]/);
await call("write_file", { path: "tags/b.txt", content: "b" }, /b.txt/);
await call("complete_stage", {}, /Outcome waiting/);

// A person can approve while the client stays connected.
execFileSync("sluice", ["approve", "sign-off"]);
await call("get_brief", {}, /Outcome finished, verdict pass/);
assert.match(execFileSync("sluice", ["run"]).toString(), /Outcome finished.* 0 model calls/);

// The client's own file tools get round the write policy, and not round the gate.
writeFileSync("guide.md", "Spoilt behind its back.\n");
await call("get_brief", {}, /Stage guide[^]*break these rules/);
await client.close();
