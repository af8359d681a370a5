package runfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Open joins the command of this process's parent, which must be the CLI. Phase
// is any text that the processes of one preview or one update share, and those
// of the next do not.
func Open(phase string) *Run {
	f, err := create(folder(), os.Getppid())
	if err != nil {
		r := Alone()
		r.trouble = err
		return r
	}
	return join(f, phase)
}

// file is the notes of a command as lines of JSON, at stem + ".run". Its lock
// files have the same stem.
type file struct{ stem string }

func create(dir string, cli int) (file, error) {
	if err := makePrivate(dir); err != nil {
		return file{}, err
	}
	started, err := startTime(cli)
	if err != nil {
		return file{}, fmt.Errorf("finding when the CLI started: %w", err)
	}
	sweep(dir)
	return file{filepath.Join(dir, fmt.Sprintf("%s_%d_%s", pidSpace(), cli, started))}, nil
}

// sweep removes the files of commands that have ended. One that it cannot remove
// does no harm, and is left for the next provider.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	space := pidSpace()
	for _, entry := range entries {
		stem, _, _ := strings.Cut(entry.Name(), ".")
		parts := strings.Split(stem, "_")
		if len(parts) != 3 || parts[0] != space {
			continue
		}
		pid, err := strconv.Atoi(parts[1])
		if err != nil {
			continue
		}
		started, err := startTime(pid)
		if errors.Is(err, fs.ErrNotExist) || err == nil && started != parts[2] {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// open opens the notes, and keeps other processes out until done is called.
func (f file) open() (notes *os.File, done func(), err error) {
	guard := flock.New(f.stem + ".lock")
	if err := guard.Lock(); err != nil {
		return nil, nil, err
	}
	notes, err = os.OpenFile(f.stem+".run", os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, errors.Join(err, guard.Unlock())
	}
	return notes, func() { _, _ = notes.Close(), guard.Unlock() }, nil
}

func (f file) append(n Note) error {
	line, err := json.Marshal(n)
	if err != nil {
		return err
	}
	notes, done, err := f.open()
	if err != nil {
		return err
	}
	defer done()
	_, err = notes.Write(append(line, '\n'))
	return err
}

func (f file) since(position int) ([]Note, int, error) {
	notes, done, err := f.open()
	if err != nil {
		return nil, 0, err
	}
	defer done()
	if _, err := notes.Seek(int64(position), io.SeekStart); err != nil {
		return nil, 0, err
	}
	text, err := io.ReadAll(notes)
	if err != nil {
		return nil, 0, err
	}
	var found []Note
	for line := range bytes.Lines(text) {
		var n Note
		if err := json.Unmarshal(line, &n); err != nil {
			return nil, 0, fmt.Errorf("%s is damaged: %w", notes.Name(), err)
		}
		found = append(found, n)
	}
	return found, position + len(text), nil
}

func (f file) lock(ctx context.Context, store Hash) (func(), error) {
	guard := flock.New(f.stem + "." + store.String() + ".lock")
	if _, err := guard.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = guard.Unlock() }, nil
}
