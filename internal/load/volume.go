package load

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"agentlint/internal/repo"
	"agentlint/internal/source"
)

// volume is where a repository's files are read from. Names are relative to the root.
type volume interface {
	list(folder string) ([]entry, error)
	// read refuses a file over limit with source.ErrTooLarge.
	read(name string, limit int64) (string, error)
	// target returns a link's text.
	target(name string) (string, error)
	executable(name string) bool
}

type entry struct {
	name     string
	presence repo.Presence
}

var errSpecial = errors.New("it is a pipe, a socket or a device, not a file")

// disk is a working tree.
type disk string

func (d disk) path(name string) string {
	return string(d) + string(filepath.Separator) + filepath.FromSlash(name)
}

func (d disk) list(folder string) ([]entry, error) {
	file, err := os.OpenFile(d.path(folder), openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found, err := file.ReadDir(-1)
	entries := make([]entry, len(found))
	for i, item := range found {
		entries[i] = entry{item.Name(), repo.Special}
		switch mode := item.Type(); {
		case mode.IsRegular():
			entries[i].presence = repo.File
		case mode.IsDir():
			entries[i].presence = repo.Folder
		case mode&fs.ModeSymlink != 0:
			entries[i].presence = repo.Link
		}
	}
	return entries, err
}

func (d disk) read(name string, limit int64) (string, error) { return readFile(d.path(name), limit) }

// readFile never waits on a pipe, and never reads past the limit.
func readFile(name string, limit int64) (string, error) {
	file, err := os.OpenFile(name, openFlags, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errors.New("it is a folder, not a file")
	case !info.Mode().IsRegular():
		return "", errSpecial
	case info.Size() > limit:
		return "", source.ErrTooLarge
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return "", err
	}
	// Nothing else holds data, and a copy would double the memory of a large tree.
	return unsafe.String(unsafe.SliceData(data), n), nil
}

func (d disk) target(name string) (string, error) { return os.Readlink(d.path(name)) }

func (d disk) executable(name string) bool {
	info, err := os.Stat(d.path(name))
	return runtime.GOOS == "windows" || err == nil && info.Mode()&0o111 != 0
}

// cause is an error's text without the path, which a finding already has.
func cause(err error) string {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err.Error()
	}
	return err.Error()
}
