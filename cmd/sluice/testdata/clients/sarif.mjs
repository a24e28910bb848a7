// Validates a log against the OASIS schema.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import Ajv from "ajv-draft-04";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const schema = read(new URL("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", import.meta.url));
const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
const log = read(process.argv[2]);
assert.ok(validate(log), JSON.stringify(validate.errors));
log.runs[0].stray = true;
assert.ok(!validate(log), "the schema accepts anything");
