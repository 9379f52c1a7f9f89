//go:build ignore

// Remakes the README's pictures from the demo's, at a smaller size. Run it from the project's root:
//
//	go run docs/img/remake.go
package main

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"

	"github.com/covary-go/covary/internal/cli"
)

func main() {
	folder, err := os.MkdirTemp("", "covary-demo")
	if err == nil {
		err = errors.Join(remake(folder), os.RemoveAll(folder))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func remake(folder string) error {
	if cli.Run(context.Background(), cli.NewRoot(), []string{"demo", "-o", folder}, nil, io.Discard, os.Stderr) != 0 {
		return errors.New("the demo failed")
	}
	for _, name := range []string{"motion.png", "series.png"} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		large, err := png.Decode(bytes.NewReader(content))
		if err != nil {
			return err
		}
		small := image.NewRGBA(image.Rectangle{Max: large.Bounds().Size().Div(2)})
		draw.CatmullRom.Scale(small, small.Rect, large, large.Bounds(), draw.Src, nil)
		for i := range small.Pix {
			small.Pix[i] |= 3 // no eye sees the last two bits, and they compress worst
		}
		var packed bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&packed, small); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join("docs", "img", name), packed.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}
