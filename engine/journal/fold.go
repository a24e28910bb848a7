package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	onepass "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// batchBytes of lines are decoded at a time, on every core.
const batchBytes = 4 << 20

// asWritten reads all that encoding/json writes, a model's own JSON included. This decoder is twice as fast as that one.
var asWritten = onepass.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A line is one of the journal, and what it holds.
type line struct {
	text  []byte
	event Event
	err   error
}

// fold returns the state, and the size of the lines that it holds. A last line that a crash has torn is not one of them.
func fold(r io.Reader) (state *State, size int64, err error) {
	state = NewState()
	in := bufio.NewReaderSize(r, 1<<16)
	for number := 0; ; {
		batch, err := readBatch(in)
		if err != nil || len(batch) == 0 {
			return state, size, err
		}
		decodeAll(batch)
		for i, l := range batch {
			if number++; number == 1 {
				l.err = checkHeader(l.text)
			}
			if l.err != nil {
				if _, end := in.Peek(1); end != nil && i == len(batch)-1 && number > 1 {
					return state, size, nil
				}
				return nil, 0, fmt.Errorf("%s:%d: %w; `sluice run --fresh` sets this journal aside and starts again", fileName, number, l.err)
			}
			state.apply(l.event)
			size += int64(len(l.text))
		}
	}
}

func readBatch(in *bufio.Reader) (batch []line, err error) {
	for size := 0; size < batchBytes; {
		text, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		batch, size = append(batch, line{text: text}), size+len(text)
	}
	return batch, nil
}

func decodeAll(batch []line) {
	var workers sync.WaitGroup
	for first, stride := 0, runtime.GOMAXPROCS(0); first < min(stride, len(batch)); first++ {
		workers.Go(func() {
			for i := first; i < len(batch); i += stride {
				batch[i].decode()
			}
		})
	}
	workers.Wait()
}

func (l *line) decode() {
	if len(bytes.TrimSpace(l.text)) == 0 {
		return
	}
	// Of a gate that does not end its stage, the state needs only the number.
	brief := struct {
		*Event
		Gate *struct {
			Attempt int `json:"attempt"`
		} `json:"gate"`
	}{Event: &l.event}
	if l.err = onepass.Unmarshal(l.text, &brief, asWritten); brief.Gate != nil {
		l.event.Gate = &Gate{Attempt: brief.Gate.Attempt}
	}
}

func checkHeader(line []byte) error {
	var h header
	if err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &h); err != nil || h.Version < 1 {
		return errors.New("this is not a journal's first line")
	} else if h.Version > version {
		return fmt.Errorf("it has format version %d, and this program reads %d, so upgrade Sluice", h.Version, version)
	}
	return nil
}
