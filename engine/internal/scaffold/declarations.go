package scaffold

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// scriptDeclarations has the types that no Go type stands for.
const scriptDeclarations = `// These types tell an editor what a script is given. A column counts as a string's index does.
declare const console: { log(...values: unknown[]): void; error(...values: unknown[]): void };
interface RegExpConstructor {
  escape(text: string): string;
}

declare namespace Sluice {
  /** The default export. It is called for each document, and keeps nothing from one to the next. */
  type Checker = (document: Document, options: Options) => Iterable<Finding> | Reply | Promise<Iterable<Finding> | Reply>;
  /** The export prepare, if there is one. It is called once, before any document, and what it returns is options.prepared. */
  type Prepare = (setup: Setup) => unknown;

  interface Setup {
    args: Record<string, any>;
    vars: Record<string, string>;
    shared: Record<string, any>;
    today: string;
    /** The files of the rule's context. They also have the facts raw and data. */
    context: Document[];
  }

  interface Options extends Setup {
    prepared: any;
    /** All of the rule's files if its scope is "project", and otherwise this one. */
    documents: Document[];
  }

  interface Reply {
    findings: Iterable<Finding>;
    evidence?: Iterable<Finding>;
    shared?: Record<string, unknown>;
  }
`

var scriptTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Int: "number", reflect.Bool: "boolean", reflect.Map: "Record<string, any>", reflect.Interface: "any",
}

// declarations returns the TypeScript for a script's facts and findings, made from the types that they are encoded from.
func declarations() []byte {
	interfaces := map[string]string{}
	var typeOf func(t reflect.Type) string
	typeOf = func(t reflect.Type) string {
		switch t.Kind() {
		case reflect.Slice:
			return typeOf(t.Elem()) + "[]"
		case reflect.Pointer:
			return typeOf(t.Elem())
		case reflect.Struct:
			var body strings.Builder
			for field := range t.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				isFinding := t == reflect.TypeFor[api.Finding]()
				if name == "-" || isFinding && (name == "score" || name == "sources") { // Only the host sets those two.
					continue
				} else if isFinding && name != "message" {
					name += "?"
				}
				if doc := field.Tag.Get("doc"); doc != "" {
					fmt.Fprintf(&body, "    /** %s */\n", doc)
				}
				fmt.Fprintf(&body, "    %s: %s;\n", name, typeOf(field.Type))
			}
			interfaces[t.Name()] = body.String()
			return t.Name()
		default:
			return scriptTypes[t.Kind()]
		}
	}
	typeOf(reflect.TypeFor[api.Document]())
	typeOf(reflect.TypeFor[api.Finding]())
	out := []byte(scriptDeclarations)
	for _, name := range slices.Sorted(maps.Keys(interfaces)) {
		out = fmt.Appendf(out, "\n  interface %s {\n%s  }\n", name, interfaces[name])
	}
	return append(out, "}\n"...)
}
