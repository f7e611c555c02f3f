package table

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// childFlag is a flag so that a program that forgot ServeIfChild stops at it.
const childFlag = "--table-child"

// inChild has a process of this binary, with none of its environment, answer the request.
func inChild(ctx context.Context, req request) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	last, err := converse(limited, req)
	switch {
	case err == nil && last.Error != nil:
		return Result{}, last.Error
	case err == nil:
		return last.Result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case limited.Err() != nil:
		return Result{}, errTooSlow
	}
	return Result{}, fmt.Errorf("table process: %w", err)
}

// converse returns the child's last reply. Its standard error is dropped: a crash may print cells.
func converse(ctx context.Context, req request) (reply, error) {
	binary, err := os.Executable()
	if err != nil {
		return reply{}, err
	}
	child := exec.CommandContext(ctx, binary, childFlag)
	child.Env = []string{smallHeapGrowth}
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return reply{}, err
	}
	if err := child.Start(); err != nil {
		return reply{}, err
	}
	last, err := exchange(in, out, req)
	_ = child.Process.Kill() // It has answered, or never will.
	if exit := child.Wait(); err != nil {
		return reply{}, errors.Join(err, exit)
	}
	return last, nil
}

func exchange(in io.Writer, out io.Reader, req request) (reply, error) {
	req.Job.Inputs = slices.Clone(req.Job.Inputs)
	if err := newSender(in).send(&req); err != nil {
		return reply{}, err
	}
	for replies := newReceiver(out); ; {
		var r reply
		if err := replies.receive(&r); err != nil || r.Progress == nil {
			return r, err
		}
		if req.Job.Progress != nil {
			req.Job.Progress(*r.Progress)
		}
	}
}

// ServeIfChild does the work of Run or Describe and exits, if this process was started for that.
// Call it first in main and in TestMain.
func ServeIfChild() {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	var req request
	if err := newReceiver(os.Stdin).receive(&req); err != nil {
		os.Exit(1)
	}
	go func() { // The pipe closes when the parent dies, however it dies.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()

	var mu sync.Mutex
	replies := newSender(os.Stdout)
	send := func(r reply) {
		mu.Lock()
		defer mu.Unlock()
		if err := replies.send(&r); err != nil || r.Progress == nil {
			os.Exit(0)
		}
	}
	go watchMemory(req.Memory, func() { send(reply{Error: errTooHungry}) })
	var latest atomic.Pointer[Progress]
	req.Job.Progress = func(p Progress) {
		latest.Store(&p)
		send(reply{Progress: &p})
	}
	latest.Store(&Progress{Stage: "reading"})
	go func() { // A long query has no rows to report, but is still at work.
		for range time.Tick(time.Second) {
			send(reply{Progress: latest.Load()})
		}
	}()
	result, err := answer(req)
	send(reply{Result: result, Error: explain(err)})
}

type request struct {
	Job       Job
	ShapeOnly bool
	// Memory is how many bytes the child may use. Zero leaves it to the fixed limits.
	Memory int
}

// reply is one message from the child. All but the last hold Progress.
type reply struct {
	Progress *Progress
	Result   Result
	Error    *Error
}

// message is a request or a reply. Its files follow it as bare bytes: gob would hold several copies.
type message interface{ files() []*[]byte }

func (r *request) files() (files []*[]byte) {
	for i := range r.Job.Inputs {
		files = append(files, &r.Job.Inputs[i].Data)
	}
	return files
}

func (r *reply) files() []*[]byte { return []*[]byte{&r.Result.File.Data} }

type sender struct {
	out io.Writer
	gob *gob.Encoder
}

func newSender(out io.Writer) sender { return sender{out, gob.NewEncoder(out)} }

// send takes the files out of the message.
func (s sender) send(m message) error {
	var files [][]byte
	for _, file := range m.files() {
		files, *file = append(files, *file), nil
	}
	err := s.gob.Encode(m)
	for _, file := range files {
		if err = errors.Join(err, s.gob.Encode(len(file))); err == nil && len(file) > 0 {
			_, err = s.out.Write(file)
		}
	}
	return err
}

type receiver struct {
	in  *bufio.Reader
	gob *gob.Decoder
}

func newReceiver(in io.Reader) receiver {
	buffered := bufio.NewReader(in) // Shared, as gob would otherwise read ahead into a buffer of its own.
	return receiver{buffered, gob.NewDecoder(buffered)}
}

func (r receiver) receive(m message) error {
	if err := r.gob.Decode(m); err != nil {
		return err
	}
	for _, file := range m.files() {
		var size int
		if err := r.gob.Decode(&size); err != nil {
			return err
		}
		if size < 0 || size > MaxBytes {
			return errors.New("a file is too large")
		}
		*file = make([]byte, size)
		if _, err := io.ReadFull(r.in, *file); err != nil {
			return err
		}
	}
	return nil
}
