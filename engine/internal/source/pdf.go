package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"sluice.example/sluice/rules/facts"
)

const (
	mostPages = 2000
	// pdfMemory is in bytes, and pageTime is how long one page may take.
	pdfMemory = 512 << 20
	pageTime  = 20 * time.Second
)

// A pdfReader runs PDFium as WebAssembly, with no access to files. It compiles it for the first PDF, and reads one at a time.
type pdfReader struct {
	mu   sync.Mutex
	pool pdfium.Pool
	// stop ends PDFium's work, and the pool's use.
	stop context.CancelFunc
}

func (r *pdfReader) start(cacheDir string) (err error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(pdfMemory >> 16).WithCloseOnContextDone(true)
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(cacheDir, "pdf")); err == nil { // With no cache it only starts slowly.
			config = config.WithCompilationCache(cache)
		}
	}
	var ctx context.Context
	ctx, r.stop = context.WithCancel(experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)))
	r.pool, err = webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	return err
}

func (r *pdfReader) close() {
	if r.pool != nil {
		_ = r.pool.Close()
		r.stop()
		r.pool = nil
	}
}

// readPDF returns each page's text after a landmark. It refuses a file in which most pages have none.
func readPDF(f file) (string, error) {
	r := &f.pdf
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pool == nil {
		if err := r.start(f.CacheDir); err != nil {
			return "", fmt.Errorf("the PDF reader cannot start: %w", err)
		}
	}
	pages, err := r.pages(f.data)
	if err != nil {
		r.close()
		return "", err
	}
	var blocks, empty []string
	body := bodySize(pages)
	for i, lines := range pages {
		if n := len(lines); n > 0 && slices.Equal(lines[n-1].texts(), []string{fmt.Sprint(i + 1)}) { // It is the page's own number.
			lines = lines[:n-1]
		}
		if blocks = append(append(blocks, facts.Landmark("page", strconv.Itoa(i+1))), layOut(lines, body)...); len(lines) == 0 {
			empty = append(empty, fmt.Sprint(i+1))
		}
	}
	if 2*len(empty) > len(pages) {
		return "", fmt.Errorf("%d of its %d pages have no text, so it is likely a scan; have its text recognised first, as with `ocrmypdf`",
			len(empty), len(pages))
	} else if empty != nil {
		f.note("these pages have no text, and are not read: %.200s", strings.Join(empty, ", "))
	}
	return joinBlocks(blocks), nil
}

func (r *pdfReader) pages(data []byte) (pages [][]line, _ error) {
	instance, err := r.pool.GetInstance(time.Minute)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	timer := time.AfterFunc(pageTime, r.stop)
	defer timer.Stop()
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, errors.New("it is encrypted; save a copy with no password, as with `qpdf --decrypt`")
	} else if err != nil {
		return nil, errors.New("it is not a PDF, or is damaged; open it, and save it again")
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || count.PageCount > mostPages {
		return nil, fmt.Errorf("it has more pages than the limit of %d; split it", mostPages)
	}
	form, err := instance.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: opened.Document})
	isForm := err == nil && form.FormType != enums.FPDF_FORMTYPE_NONE
	size := 0
	for i := range count.PageCount {
		timer.Reset(pageTime)
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}
		chars, err := uprightChars(instance, page)
		if err == nil && isForm {
			chars, err = withFields(instance, page, chars)
		}
		if err != nil {
			return nil, fmt.Errorf("page %d is damaged, or takes more than the limits of %d MiB and %v; export the file again, or save its text",
				i+1, pdfMemory>>20, pageTime)
		} else if size += len(chars); size > facts.MaxSize {
			return nil, errTooMuchText
		}
		pages = append(pages, linesOf(chars))
	}
	return pages, nil
}

// uprightChars returns a page's characters as they stand when it is turned so that most are upright. PDFium's order depends on that turn.
func uprightChars(instance pdfium.Pdfium, page requests.Page) ([]*char, error) {
	request := &requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars, CollectFontInformation: true}
	text, err := instance.GetPageTextStructured(request)
	if err != nil {
		return nil, err
	}
	counts := make([]int, 4) // These count the characters by the quarter turns, clockwise, that they need.
	for _, c := range text.Chars {
		counts[-int(math.Round(c.Angle/(math.Pi/2)))&3]++
	}
	turns := slices.Index(counts, slices.Max(counts))
	if now, err := instance.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: page}); err != nil {
		return nil, err
	} else if int(now.PageRotation) != turns {
		turn := &requests.FPDFPage_SetRotation{Page: page, Rotate: enums.FPDF_PAGE_ROTATION(turns)}
		if _, err := instance.FPDFPage_SetRotation(turn); err != nil {
			return nil, err
		} else if text, err = instance.GetPageTextStructured(request); err != nil {
			return nil, err
		}
	}
	for range turns {
		for _, c := range text.Chars {
			at := &c.PointPosition
			at.Left, at.Right, at.Top, at.Bottom = at.Bottom, at.Top, -at.Left, -at.Right
		}
	}
	return text.Chars, nil
}
