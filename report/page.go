package report

import (
	"compress/gzip"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html"
	"io"
	"strings"
)

//go:embed assets/*.html assets/*.css assets/*.js assets/third_party/*.LICENSE assets/third_party/uPlot*
var assets embed.FS

// writePage writes one file with the markup of body, the scripts, and the data that they draw. The
// data is compressed JSON in base 64, so nothing in it can be taken for markup.
func writePage[Data any](w io.Writer, title, body string, scripts []string, data Data) error {
	var failure error
	join := func(names ...string) string {
		var text strings.Builder
		for _, name := range names {
			content, err := assets.ReadFile("assets/" + name)
			text.Write(content)
			failure = errors.Join(failure, err)
		}
		return text.String()
	}
	var packed strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &packed)
	zipper, _ := gzip.NewWriterLevel(encoder, 4) // nearly the default's size, in a third of its time
	if err := errors.Join(json.NewEncoder(zipper).Encode(data), zipper.Close(), encoder.Close()); err != nil {
		return err
	}
	page := strings.NewReplacer(
		"{{title}}", html.EscapeString(title),
		"{{styles}}", join("third_party/uPlot.min.css", "page.css"),
		"{{body}}", join(body),
		"{{data}}", packed.String(),
		"{{licences}}", "uPlot:\n"+join("third_party/uPlot.LICENSE")+"\nLand outlines, from Natural Earth by way of world-atlas:\n"+join("third_party/land.LICENSE"),
		"{{library}}", join("third_party/uPlot.iife.min.js"),
		"{{scripts}}", join(append([]string{"page.js"}, scripts...)...),
	).Replace(join("page.html"))
	if failure != nil {
		return failure
	}
	_, err := io.WriteString(w, page)
	return err
}

// A listing is a table of text.
type listing struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

func (l *listing) add(cells ...string) { l.Rows = append(l.Rows, cells) }
