package lane

// SquareWidth divides the length of every row that the kernels in this file take.
const SquareWidth = 8

func needWidth(n int) {
	if n%SquareWidth != 0 {
		panic("lane: a row is not padded for its kernel")
	}
}

// CombineRows sets dst to the weighted sum of the rows that start every stride values.
func CombineRows(b Backend, dst, weights, rows []float64, stride int) {
	needWidth(len(dst))
	need(rows, stride)
	need(rows, max(0, len(weights)-1)*stride+len(dst))
	wide := len(dst) &^ 31
	combineRows(b, dst, weights, rows, len(weights), stride, len(dst)-wide, wide)
}

// AddOuter sets dst to src + left right'. The matrices have rows as long as right, and may be the same.
func AddOuter(b Backend, dst, src, left, right []float64) {
	needWidth(len(right))
	need(dst, len(left)*len(right))
	need(src, len(left)*len(right))
	addOuter(b, dst, src, left, right, len(left), len(right))
}

// Blend sets dst to keep dst + gain x.
func Blend(b Backend, dst, x []float64, keep, gain float64) {
	needWidth(len(dst))
	need(x, len(dst))
	blendValues(b, dst, x, keep, gain, len(dst))
}
