package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sync"
	"time"

	onepass "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules/facts"
)

// batchBytes is how many bytes of lines are decoded in parallel at a time.
const batchBytes = 4 << 20

// asWritten makes the faster v2 decoder accept all that encoding/json writes, including raw JSON from a model.
var asWritten = onepass.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A line is one line of the journal, with its decoded event or error.
type line struct {
	text  []byte
	event Event
	err   error
}

// merge calls take on the events of a workspace's journal and its shards', and returns the size of the complete lines in each file.
// Unless whole is set, a Gate event is decoded only for its attempt number.
func merge(fsys fs.FS, whole bool, take func(Event)) (map[string]int64, error) {
	names, _ := fs.Glob(fsys, path.Join(shardsDir, "*", fileName)) // The pattern is valid.
	sizes := map[string]int64{}
	var events []Event
	for _, name := range append(names, path.Join(workspace.StateDir, fileName)) {
		apply, latest := take, time.Time{}
		if len(names) > 0 { // Journals are merged by time, and each keeps its order even if its clock went back.
			apply = func(e Event) {
				if e.Time.Before(latest) {
					e.Time = latest
				}
				events, latest = append(events, e), e.Time
			}
		}
		var err error
		sizes[name], err = replayFile(fsys, name, whole, apply)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	for _, e := range events {
		take(e)
	}
	return sizes, nil
}

func replayFile(fsys fs.FS, name string, whole bool, apply func(Event)) (int64, error) {
	file, err := fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	return replay(file, name, whole, apply)
}

// replay applies a journal's events, and returns the size of the lines read. It ignores a last line that a crash left incomplete.
func replay(r io.Reader, name string, whole bool, apply func(Event)) (size int64, err error) {
	in := bufio.NewReaderSize(r, 1<<16)
	for number := 0; ; {
		batch, err := readBatch(in)
		if err != nil || len(batch) == 0 {
			return size, err
		}
		decodeAll(batch, whole)
		for i, l := range batch {
			number++
			if number == 1 {
				l.err = checkHeader(l.text)
			}
			if l.err != nil {
				if _, end := in.Peek(1); end != nil && i == len(batch)-1 && number > 1 {
					return size, nil
				}
				return 0, fmt.Errorf("%s:%d: %w; `sluice run --fresh` sets this journal aside and starts again", name, number, l.err)
			}
			apply(l.event)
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

func decodeAll(batch []line, whole bool) {
	var workers sync.WaitGroup
	for first, stride := 0, runtime.GOMAXPROCS(0); first < min(stride, len(batch)); first++ {
		workers.Go(func() {
			for i := first; i < len(batch); i += stride {
				batch[i].decode(whole)
			}
		})
	}
	workers.Wait()
}

func (l *line) decode(whole bool) {
	if len(bytes.TrimSpace(l.text)) == 0 {
		return
	} else if whole {
		l.err = onepass.Unmarshal(l.text, &l.event, asWritten)
		return
	}
	// The state needs only the attempt number of a Gate event, since the End event repeats the last results.
	brief := struct {
		*Event
		Gate *struct {
			Attempt int `json:"attempt"`
		} `json:"gate"`
	}{Event: &l.event}
	l.err = onepass.Unmarshal(l.text, &brief, asWritten)
	if brief.Gate != nil {
		l.event.Gate = &Gate{Attempt: brief.Gate.Attempt}
	}
}

func checkHeader(line []byte) error {
	var h header
	if err := onepass.Unmarshal(bytes.TrimPrefix(line, []byte(facts.ByteOrderMark)), &h); err != nil || h.Version < 1 {
		return errors.New("this is not a journal's first line")
	} else if h.Version > version {
		return fmt.Errorf("it has format version %d, and this program reads %d, so upgrade Sluice", h.Version, version)
	}
	return nil
}
