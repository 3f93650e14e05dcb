package main

import (
	"fmt"
	"log"

	"caller/axpy/go/axpy"
	"caller/generic/go/generic"
)

func call[T generic.Element](kernel *generic.Kernel, scale T, rows int) error {
	x, y, sums := []T{1, 2, 3, 4, 6, 8}, make([]T, 6), make([]float64, 2)
	if err := generic.Run(kernel, scale, x, y[:3*rows], sums, 3); err != nil {
		return err
	}
	fmt.Println(y[3], sums[0], sums[1])
	return nil
}

func require(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	kernel, err := generic.New()
	require(err)
	require(call(kernel, float32(2), 2))
	require(call(kernel, float64(3), 2))
	fmt.Println(call(kernel, float64(3), 1))
	require(kernel.Close())

	adder, err := axpy.New()
	require(err)
	y := []int32{1, 1}
	require(axpy.Run(adder, 2, []int32{3, 4}, y))
	if y[1] != 9 || call(kernel, float32(2), 2) == nil || axpy.DTypeOf[axpy.Float16]().String() != "float16" {
		log.Fatal(y)
	}
}
