import { Module } from "../../../../guests/assemblyscript";
import { defined } from "./checker";

const params = `{"type":"object","additionalProperties":false,"properties":{
  "known":{"type":"array","items":{"type":"string"},"description":"Acronyms that every reader knows"}}}`;

new Module("acronyms", "1.0.0", "MIT").checker("defined", "Each acronym is spelt out where it first appears", defined, params, ["prose"]).main();
