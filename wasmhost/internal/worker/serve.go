package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
)

// Serving from init gives every program that links this package its workers,
// with no line to remember in main.
func init() {
	settings := os.Getenv(configVariable)
	if settings == "" {
		return
	}
	signal.Ignore(os.Interrupt) // The parent decides what Ctrl-C means.
	watchParent()
	if err := serve(settings); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type server struct {
	Config
	out    *bufio.Writer
	guests map[string]*guest
	memory arena
}

func serve(settings string) error {
	s := &server{out: bufio.NewWriterSize(os.Stdout, 64<<10), guests: map[string]*guest{}}
	if err := json.Unmarshal([]byte(settings), &s.Config); err != nil {
		return err
	}
	s.memory.limit = s.Memory
	if !Compiles() { // The interpreter ignores the cached code, and would run the shell that stands for it.
		s.CacheDir = ""
	}
	_, _ = s.out.WriteString(greeting)
	in := bufio.NewReaderSize(os.Stdin, 64<<10)
	for {
		kind, payload, err := readFrame(in, math.MaxInt32)
		if err != nil {
			return err
		}
		reply, err := s.answer(context.Background(), kind, string(payload[:digestLength]), payload[digestLength:])
		kind = replyFrame
		if err != nil {
			kind, reply = errorFrame, []byte(err.Error())
		}
		if err := writeFrame(s.out, kind, reply); err != nil {
			return err
		}
		s.memory.wipe()
	}
}

func (s *server) answer(ctx context.Context, kind byte, digest string, payload []byte) (reply []byte, err error) {
	if kind == loadFrame {
		s.guests[digest], err = s.load(ctx, digest, payload)
		return nil, err
	}
	return s.call(ctx, s.guests[digest], payload)
}
