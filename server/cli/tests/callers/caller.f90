program caller
  use, intrinsic :: iso_c_binding
  use sdfg_generic
  use sdfg_axpy
  implicit none
  type(generic_kernel) :: kernel
  type(axpy_kernel) :: adder
  real(c_float) :: x(3, 2), y(3, 2)
  real(c_double) :: wide_y(3, 2), sums(2), wrong(3)
  integer(c_int32_t) :: counts(4) = 1
  integer :: status
  character(200) :: message

  x = reshape([1, 2, 3, 4, 6, 8], [3, 2])
  call generic(kernel, 2.0, x, y, sums, stat=status)
  if (status /= 1) error stop "it is not initialised"
  call generic_init(kernel)
  call generic(kernel, 2.0, x, y, sums)
  print "(i0, 1x, i0, 1x, i0)", nint(y(1, 2)), nint(sums)
  call generic(kernel, 3d0, real(x, c_double), wide_y, sums)
  print "(i0, 1x, i0, 1x, i0)", nint(wide_y(1, 2)), nint(sums)
  call generic(kernel, 2.0, x, y, wrong, stat=status, errmsg=message)
  if (status == 0) error stop "it takes a wrong length"
  print "(a)", trim(message)
  call generic_free(kernel)

  call axpy_init(adder)
  call axpy(adder, 2, [3, 4], counts(::2))
  if (any(counts /= [7, 1, 9, 1])) error stop "a section is not passed"
  call axpy_free(adder)
end program
