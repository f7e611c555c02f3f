package extract

import (
	"context"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxPDFMemory   = 256 << 20
	usualPDFMemory = 32 << 20
	// pdfNeed is the same for any file, since a small one can unpack to anything. It also covers the engine's start.
	pdfNeed         = maxPDFMemory + 64<<20
	maxPDFsAtOnce   = 2
	wasmMemoryChunk = 64 << 10
	keepEngineFor   = time.Minute
)

var pdfEngine = onDemand{start: startPDFium}

// startPDFium compiles PDFium from WebAssembly. Each file gets a new instance that sees no files, has bounded memory
// and can be stopped at any point.
func startPDFium() (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(context.Background(), experimental.MemoryAllocatorFunc(newInstanceMemory)),
		MaxTotal: maxPDFsAtOnce,
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxPDFMemory / wasmMemoryChunk).
			WithCloseOnContextDone(true),
	})
}

// instanceMemory grows at most once. Growing bit by bit would leave several times its size behind in copies.
type instanceMemory struct{ bytes []byte }

func newInstanceMemory(uint64, uint64) experimental.LinearMemory {
	return &instanceMemory{make([]byte, 0, usualPDFMemory)}
}

func (m *instanceMemory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		debug.FreeOSMemory() // So much at once would outrun the collector.
		m.bytes = append(make([]byte, 0, maxPDFMemory), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (*instanceMemory) Free() {}

// onDemand runs the engine only while PDFs are being read, and for a while after: it takes seconds to start, and
// holds more memory than the rest of chief.
type onDemand struct {
	start func() (pdfium.Pool, error)

	mu      sync.Mutex
	pool    pdfium.Pool
	readers int
	idle    *time.Timer
}

// acquire returns the running engine. Unless it fails, release must follow.
func (d *onDemand) acquire() (pdfium.Pool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool == nil {
		pool, err := d.start()
		if err != nil {
			return nil, err
		}
		d.pool = pool
	}
	d.readers++
	return d.pool, nil
}

func (d *onDemand) release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.readers--
	if d.idle != nil {
		d.idle.Stop()
	}
	d.idle = time.AfterFunc(keepEngineFor, d.stopIfUnused)
}

func (d *onDemand) stopIfUnused() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.readers > 0 || d.pool == nil {
		return
	}
	_ = d.pool.Close() // It is given up either way.
	d.pool = nil
	debug.FreeOSMemory()
}
