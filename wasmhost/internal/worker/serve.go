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
	"runtime"
	"runtime/debug"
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
	out *bufio.Writer
	// guests has the modules and scripts by their digests, and active is the instance that is running or has just run.
	guests map[string]*guest
	active *instance
	// nextCollection is the size of the heap at which garbage is to be collected.
	nextCollection int
}

// A guest is a command, an interpreter, or a script on an interpreter's program.
type guest struct {
	*program
	script *Script
	// waiting is nil unless an instance stands at its snapshot.
	waiting *instance
	// failure is the error of a script's own start, which another start would only repeat.
	failure error
}

func serve(settings string) error {
	s := &server{out: bufio.NewWriterSize(os.Stdout, 64<<10), guests: map[string]*guest{}}
	if err := json.Unmarshal([]byte(settings), &s.Config); err != nil {
		return err
	}
	if !Compiles() { // The interpreter ignores the cached code, and would run the shell that stands for it.
		s.CacheDir = ""
	}
	debug.SetMemoryLimit(int64(s.Memory + compileMemory/2))
	_, _ = s.out.WriteString(greeting)
	ctx, in := context.Background(), bufio.NewReaderSize(os.Stdin, 64<<10)
	for {
		kind, payload, err := readFrame(in, math.MaxInt32)
		if err != nil {
			return err
		}
		digest := string(payload[:digestLength])
		reply, err := s.answer(ctx, kind, digest, payload[digestLength:])
		kind = replyFrame
		if errors.Is(err, errUncached) {
			kind = uncachedFrame
		} else if err != nil {
			kind, reply = errorFrame, []byte(err.Error())
		}
		if err := writeFrame(s.out, kind, reply); err != nil {
			return err
		}
		s.recycle(ctx, s.guests[digest])
		s.collect()
	}
}

func (s *server) answer(ctx context.Context, kind byte, digest string, payload []byte) ([]byte, error) {
	switch g := s.guests[digest]; {
	case kind == scriptFrame:
		interpreter, script := decodeScript(payload)
		s.guests[digest] = &guest{program: s.guests[interpreter].program, script: script}
		return nil, nil
	case kind != callFrame:
		p, err := s.load(ctx, digest, payload, kind == interpreterFrame)
		s.guests[digest] = &guest{program: p}
		return nil, err
	case g == nil:
		return nil, errUncached
	default:
		return s.call(ctx, g, payload)
	}
}

// recycle follows a reply. It rewinds the instance that gave it, or else discards that.
// If too many instances wait, or they hold more than one may use, all the others go.
func (s *server) recycle(ctx context.Context, g *guest) {
	const mostGuests = 64
	i := s.active
	if s.active = nil; i == nil {
		return
	} else if i.rewind() {
		g.waiting = i
	} else {
		i.close(ctx)
	}
	held := 0
	for _, other := range s.guests {
		if other.waiting != nil {
			held += other.waiting.memory.size
		}
	}
	for digest, other := range s.guests {
		if other == g || held <= s.Memory && len(s.guests) <= mostGuests {
			continue
		} else if other.waiting != nil {
			other.waiting.close(ctx)
		}
		if other.waiting = nil; other.script != nil {
			delete(s.guests, digest)
		}
	}
}

// collect runs the garbage collector between calls. During one it would wait for ever on a guest that never yields,
// and stop the goroutine that watches the parent.
func (s *server) collect() {
	const slack = 32 << 20
	if size := heapSize(); s.nextCollection == 0 {
		s.nextCollection = size + slack
	} else if size > s.nextCollection {
		runtime.GC()
		s.nextCollection = heapSize() + slack
	}
}
