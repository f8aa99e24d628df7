//go:build ignore

// Archive packs folders for scripts/release, alike on every system and with no times or owners in them.
//
//	go run archive.go FROM TO NAME.tar.gz NAME.zip...
//
// Each archive in TO holds the files of FROM/NAME, and TO/checksums.txt lists them all.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// epoch is the first day that a zip file can name.
var epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func each(dir string, add func(name string, mode fs.FileMode, size int64) (io.Writer, error)) {
	must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(err)
		mode := fs.FileMode(0o644)
		if strings.TrimSuffix(name, ".exe") == "agentlint" {
			mode = 0o755
		}
		w, err := add(name, mode, int64(len(data)))
		must(err)
		_, err = w.Write(data)
		return err
	}))
}

func packZip(out io.Writer, dir string) {
	w := zip.NewWriter(out)
	each(dir, func(name string, mode fs.FileMode, _ int64) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(mode)
		return w.CreateHeader(header)
	})
	must(w.Close())
}

func packTar(out io.Writer, dir string) {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	each(dir, func(name string, mode fs.FileMode, size int64) (io.Writer, error) {
		return w, w.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: size, ModTime: epoch})
	})
	must(w.Close())
	must(compressed.Close())
}

func main() {
	from, to := os.Args[1], os.Args[2]
	var sums bytes.Buffer
	for _, name := range os.Args[3:] {
		var archive bytes.Buffer
		if stem, isZip := strings.CutSuffix(name, ".zip"); isZip {
			packZip(&archive, filepath.Join(from, stem))
		} else {
			packTar(&archive, filepath.Join(from, strings.TrimSuffix(name, ".tar.gz")))
		}
		must(os.WriteFile(filepath.Join(to, name), archive.Bytes(), 0o644))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	must(os.WriteFile(filepath.Join(to, "checksums.txt"), sums.Bytes(), 0o644))
}
