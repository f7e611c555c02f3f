package table

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
)

type request struct {
	Job       Job
	ShapeOnly bool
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
