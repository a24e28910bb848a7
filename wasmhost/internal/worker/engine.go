package worker

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
)

// Compiles reports whether wazero makes native code here. It falls back to its interpreter without a word, so this asks the value that it has made.
var Compiles = sync.OnceValue(func() bool {
	ctx := context.Background()
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	module, err := runtime.CompileModule(ctx, []byte("\x00asm\x01\x00\x00\x00"))
	if err != nil {
		return false
	}
	engine := reflect.Indirect(reflect.ValueOf(module)).FieldByName("compiledEngine")
	return engine.IsValid() && !strings.Contains(fmt.Sprint(engine.Elem().Type()), "interpreter")
})
