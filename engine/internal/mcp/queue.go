package mcp

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A queue is a transport that has tool calls run in the order in which they came. The SDK gives each to a goroutine of its own.
type queue struct {
	sdk.Transport
	sdk.Connection

	mu    sync.Mutex
	turns []turn
}

// A turn is a call that has yet to be answered. Its handler knows it by extra, and its response by id.
type turn struct {
	id    jsonrpc.ID
	extra *sdk.RequestExtra
	done  chan struct{}
}

func (q *queue) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	q.Connection, err = q.Transport.Connect(ctx)
	return q, err
}

func (q *queue) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := q.Connection.Read(ctx)
	if call, ok := message.(*jsonrpc.Request); ok && call.Method == "tools/call" && call.IsCall() {
		q.mu.Lock()
		defer q.mu.Unlock()
		t := turn{call.ID, &sdk.RequestExtra{}, make(chan struct{})}
		call.Extra, q.turns = t.extra, append(q.turns, t)
	}
	return message, err
}

// Write also ends the turn of a call that the SDK has refused, and that so reached no handler.
func (q *queue) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		q.end(func(t turn) bool { return t.id == response.ID })
	}
	return q.Connection.Write(ctx, message)
}

// Close ends every turn, since no response will now do so.
func (q *queue) Close() error {
	q.end(func(turn) bool { return true })
	return q.Connection.Close()
}

// await returns once every earlier call has ended. The function that it returns ends this one.
func (q *queue) await(call *sdk.CallToolRequest) (end func()) {
	isOwn := func(t turn) bool { return t.extra == call.Extra }
	q.mu.Lock()
	earlier := slices.Clone(q.turns[:max(0, slices.IndexFunc(q.turns, isOwn))])
	q.mu.Unlock()
	for _, t := range earlier {
		<-t.done
	}
	return func() { q.end(isOwn) }
}

func (q *queue) end(matches func(turn) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.turns = slices.DeleteFunc(q.turns, func(t turn) bool {
		if matches(t) {
			close(t.done)
		}
		return matches(t)
	})
}
