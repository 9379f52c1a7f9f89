// Command covary models covariance that varies over space and over time.
package main

import (
	"os"

	"github.com/covary-go/covary/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
