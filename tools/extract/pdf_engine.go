package extract

import (
	"context"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"chief/memory"
)

const (
	maxPDFMemory      = 256 << 20
	usualPDFMemory    = 32 << 20
	maxUsualPDF       = 8 << 20 // A larger file would not fit in the usual memory.
	engineStartMemory = 320 << 20
	maxPDFsAtOnce     = 2
	wasmMemoryChunk   = 64 << 10
	keepEngineFor     = time.Minute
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

// acquireEngine first waits for the memory that starting it takes, unless it runs.
func acquireEngine(ctx context.Context) (pdfium.Pool, error) {
	if !pdfEngine.isRunning() {
		_, share, err := memory.Take(ctx, memory.Parsing, engineStartMemory)
		if err != nil {
			return nil, err
		}
		defer share.Release()
	}
	return pdfEngine.acquire()
}

var (
	pdfPlaces = make(chan struct{}, maxPDFsAtOnce)
	// nextMemory is for the instance that is being made. The pool has no way to hand it over.
	nextMemory struct {
		sync.Mutex
		room *instanceMemory
	}
)

// newInstance waits for a place, and starts an instance in room. Unless it fails, stop must follow.
func newInstance(ctx context.Context, pool pdfium.Pool, room *instanceMemory) (engine pdfium.Pdfium, stop func(), err error) {
	select {
	case pdfPlaces <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	nextMemory.Lock()
	defer nextMemory.Unlock()
	nextMemory.room = room
	engine, err = pool.GetInstanceWithContext(ctx)
	if nextMemory.room = nil; err != nil {
		<-pdfPlaces
		return nil, nil, err
	}
	return engine, func() {
		_ = engine.Kill() // Unlike Close, it runs no more code in an instance that the file may have broken.
		<-pdfPlaces
	}, nil
}

// instanceMemory grows at most once. Growing bit by bit would leave several times its size behind in copies.
type instanceMemory struct {
	limit    int
	bytes    []byte
	outgrown atomic.Bool
}

func newInstanceMemory(uint64, uint64) experimental.LinearMemory {
	nextMemory.room.bytes = make([]byte, 0, usualPDFMemory)
	return nextMemory.room
}

// need adds room for the words and the text that are made of the file.
func (m *instanceMemory) need() int { return m.limit + m.limit/4 }

func (m *instanceMemory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) { //nolint:gosec // The limit is positive.
		m.outgrown.Store(true)
		return nil
	}
	if size > uint64(cap(m.bytes)) {
		debug.FreeOSMemory() // So much at once would outrun the collector.
		m.bytes = append(make([]byte, 0, m.limit), m.bytes...)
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

func (d *onDemand) isRunning() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pool != nil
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
