//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/atomicfile"
)

// An input's name says how to make it. None comes from covary's own simulators.
//
//	tracks-N-L.csv    N tracks of L points
//	later-N-L.csv     others like them
//	square-N-L.csv    tracks in a pool twice as wide
//	returns-N-D.csv   N rows of D variables
//	matrix-D-S.csv    a covariance of D variables, from the seed S
//	chain-D-0.csv     the edges that join each variable to the next
//	model-K-G.json    a fit with K fields and G nodes a side; 0 leaves the choice to covary
//	classes-K-G.json  such a fit, with classes
//	squaremodel-K-G.json  such a fit, to the square pool
//	tripmodel-K-G.json    such a fit, to tracks that end
var inputName = regexp.MustCompile(`^([a-z]+)-(\d+)-(\d+)\.(csv|json)$`)

// fitFor returns the arguments of the command that makes a model, or nil for any other input.
func fitFor(name string) []string {
	parts := inputName.FindStringSubmatch(name)
	if parts[4] != "json" {
		return nil
	}
	fit := "motion fit tracks-500-100.csv"
	if parts[1] == "squaremodel" {
		fit = "motion fit square-500-100.csv"
	}
	if parts[1] == "tripmodel" { // the first 10,000 tracks end before the recording does
		fit = "motion fit tracks-11000-20.csv"
	}
	if parts[2] != "0" {
		fit += " --members 1 --iterations 3 --fields " + parts[2] + " --grid " + parts[3]
	}
	if parts[1] == "classes" {
		fit += " --by class"
	}
	return strings.Fields(fit + " -o " + name)
}

func generate(name string) error {
	parts := inputName.FindStringSubmatch(name)
	kind := parts[1]
	a, b := must(strconv.Atoi(parts[2])), must(strconv.Atoi(parts[3]))
	return atomicfile.Write(name, func(file io.Writer) error {
		w := bufio.NewWriter(file)
		rng := rand.New(rand.NewPCG(uint64(len(kind)), uint64(b)))
		switch kind {
		case "tracks", "later":
			writeTracks(w, rng, a, b, side)
		case "square":
			writeTracks(w, rng, a, b, 2*side)
		case "returns":
			writeReturns(w, rng, a, b)
		case "matrix":
			m := sampleCovariance(rng, a)
			fmt.Fprintln(w, variableNames(a))
			for i := range a {
				_, _ = w.Write(appendRow(w.AvailableBuffer(), mat.Row(nil, i, m), 12)[1:])
			}
		case "chain":
			for i := 1; i < a; i++ {
				fmt.Fprintf(w, "v%d,v%d\n", i-1, i)
			}
		default:
			return fmt.Errorf("no input is of the kind %q", kind)
		}
		return w.Flush()
	})
}

// appendRow ends a row with values, each after a comma.
func appendRow(row []byte, values []float64, decimals int) []byte {
	for _, value := range values {
		row = strconv.AppendFloat(append(row, ','), value, 'f', decimals, 64)
	}
	return append(row, '\n')
}

func variableNames(d int) string {
	names := make([]string, d)
	for i := range names {
		names[i] = "v" + strconv.Itoa(i)
	}
	return strings.Join(names, ",")
}

// side is the size of an eddy.
const side = 50

// writeTracks writes, frame by frame and up to 10,000 at once, swimmers in a pool of eddies, which is
// two of them long. One class goes with the water and one against it. Each swims fast or slowly by spells,
// and the water is rougher to the east.
func writeTracks(w *bufio.Writer, rng *rand.Rand, tracks, points int, width float64) {
	const atOnce = 10_000
	type swimmer struct{ x, y, speed float64 }
	reflect := func(x, wall float64) float64 { return wall - math.Abs(wall-math.Abs(x)) }
	fmt.Fprintln(w, "id,t,class,x,y")
	for first := 0; first < tracks; first += atOnce {
		group := make([]swimmer, min(atOnce, tracks-first))
		for i := range group {
			group[i] = swimmer{2 * side * rng.Float64(), width * rng.Float64(), 1.2}
		}
		for t := range points {
			for i := range group {
				s, class := &group[i], i%2
				row := append(strconv.AppendInt(w.AvailableBuffer(), int64(first+i), 10), ',')
				row = append(strconv.AppendInt(row, int64(first/atOnce*points+t), 10), ',', "ab"[class])
				_, _ = w.Write(appendRow(row, []float64{s.x, s.y}, 3))
				if rng.IntN(30) == 0 {
					s.speed = 1.7 - s.speed
				}
				sinX, cosX := math.Sincos(math.Pi * s.x / side)
				sinY, cosY := math.Sincos(math.Pi * s.y / side)
				speed, noise := s.speed*float64(1-2*class), 0.08+0.002*s.x
				s.x = reflect(s.x+speed*sinX*cosY+noise*rng.NormFloat64(), 2*side)
				s.y = reflect(s.y-speed*cosX*sinY+noise*rng.NormFloat64(), width)
			}
		}
	}
}

// writeReturns writes a market of three factors, whose volatilities wander.
func writeReturns(w *bufio.Writer, rng *rand.Rand, rows, d int) {
	fmt.Fprintln(w, "t,"+variableNames(d))
	var logVolatility, factors [3]float64
	values := make([]float64, d)
	for t := range rows {
		for k := range factors {
			logVolatility[k] = 0.98*logVolatility[k] + 0.08*rng.NormFloat64()
			factors[k] = math.Exp(logVolatility[k]) * rng.NormFloat64()
		}
		for i := range values {
			values[i] = factors[0] + 0.6*factors[1+i%2] + (0.5+0.1*float64(i%7))*rng.NormFloat64()
		}
		_, _ = w.Write(appendRow(strconv.AppendInt(w.AvailableBuffer(), int64(t), 10), values, 5))
	}
}

// sampleCovariance is that of 3d normal rows.
func sampleCovariance(rng *rand.Rand, d int) *mat.SymDense {
	values := make([]float64, 3*d*d)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	var m mat.SymDense
	m.SymOuterK(1/float64(3*d), mat.NewDense(d, 3*d, values))
	return &m
}
