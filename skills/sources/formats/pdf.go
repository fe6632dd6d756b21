package formats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// pdfMemory is 512 MiB, in WebAssembly's pages.
const pdfMemory = 8192

const mostPages = 3000

var (
	pdfCode     = sync.OnceValue(wazero.NewCompilationCache)
	pdfCompiled sync.Once
	pdfTurn     = make(chan struct{}, 1)
)

// compilePDFium takes seconds, so it happens once, at the first PDF. A failure shows when that is read.
func compilePDFium(ctx context.Context) {
	pdfCompiled.Do(func() {
		if pool, err := startPDFium(ctx); err == nil {
			_ = pool.Close()
		}
	})
}

func startPDFium(ctx context.Context) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(pdfCode()).WithMemoryLimitPages(pdfMemory).WithCloseOnContextDone(true),
	})
}

// readPDF runs PDFium as WebAssembly: without cgo, without files, with capped
// memory, and only for as long as ctx lasts.
func readPDF(ctx context.Context, data []byte, limit int) (content Content, err error) {
	select {
	case pdfTurn <- struct{}{}:
		defer func() { <-pdfTurn }()
	case <-ctx.Done():
		return content, ctx.Err()
	}
	pool, err := startPDFium(ctx)
	if err != nil {
		return content, err
	}
	defer func() { _ = pool.Close() }()
	reader, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return content, err
	}
	defer func() { _ = reader.Close() }()

	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return content, errEncrypted
	} else if err != nil {
		return content, errDamaged
	}
	pages, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return content, errDamaged
	}
	if pages.PageCount > mostPages {
		return content, errTooManyPages
	}
	var text strings.Builder
	for i := 0; i < pages.PageCount && text.Len() <= limit; i++ {
		page, err := reader.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			return content, errDamaged
		}
		if strings.TrimSpace(page.Text) == "" {
			content.BlankPages++
		} else {
			fmt.Fprintf(&text, "\n\n[page %d]\n%s", i+1, pdfMarks.Replace(page.Text))
		}
	}
	if content.Text = text.String(); text.Len() > limit {
		return content, ErrTooLong
	}
	return content, nil
}

// PDFium puts U+FFFE or U+0002 where a word was hyphenated at the end of a line.
var pdfMarks = strings.NewReplacer("\r\n", "\n", "\ufffe", "-", "\x02", "-")
