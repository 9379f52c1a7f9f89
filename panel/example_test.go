package panel_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/table"
)

func ExampleOpen() {
	const long = `date,ticker,close
2024-01-03,MSFT,370.6
2024-01-03,AAPL,184.3
2024-01-02,MSFT,370.9
2024-01-02,AAPL,185.6
`
	r, err := panel.Open(context.Background(), []string{"-"}, panel.Options{Table: table.Options{Stdin: strings.NewReader(long)}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	fmt.Println(r.Names())
	for row, err := range r.Rows() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.TimeFormat().Format(row.Time), row.Values)
	}
	// Output:
	// [AAPL MSFT]
	// 2024-01-02 [185.6 370.9]
	// 2024-01-03 [184.3 370.6]
}
