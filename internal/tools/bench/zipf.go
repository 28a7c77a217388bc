package bench

import (
	"math"
	"math/rand/v2"
	"slices"
)

// zipf picks the kth of n things in proportion to 1/k^skew. It holds the running
// total of the weights, because rand.Zipf cannot do a skew of 1 or less.
type zipf []float64

func newZipf(n int, skew float64) zipf {
	z := make(zipf, n)
	total := 0.0
	for k := range z {
		total += math.Pow(float64(k+1), -skew)
		z[k] = total
	}
	return z
}

func (z zipf) pick() int {
	k, _ := slices.BinarySearch(z, rand.Float64()*z[len(z)-1])
	return k
}
