module @MODULE@
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: @NAME@_kernel
  public :: @NAME@_init
  public :: @NAME@_free
@PUBLIC@
  ! It keeps the temporaries from call to call, and serves one call at a time. Do not copy one.
  type, bind(c) :: @NAME@_kernel
    type(c_ptr), private :: library = c_null_ptr, internal = c_null_ptr, instance = c_null_ptr
    ! A CUDA or HIP stream for the work, in place of the kernel's own.
    type(c_ptr) :: stream = c_null_ptr
  end type

  type, bind(c) :: abi_argument
    type(c_ptr) :: data = c_null_ptr, shape = c_null_ptr, strides = c_null_ptr
    integer(c_int32_t) :: dtype = 0, rank = 0, flags = 0
  end type

  ! Without `stat`, a wrong argument stops the program with its message.
  interface @NAME@
@GENERIC@  end interface

  interface
    integer(c_int) function abi_open(kernel) &
        bind(c, name="@LIBRARY@_open")
      import
      type(@NAME@_kernel), intent(inout) :: kernel
    end function

    integer(c_int) function abi_launch(kernel, arguments, count, message) &
        bind(c, name="@LIBRARY@_launch")
      import
      type(@NAME@_kernel), intent(inout) :: kernel
      type(abi_argument), intent(in) :: arguments(*)
      integer(c_size_t), value :: count
      character(kind=c_char), intent(out) :: message(512)
    end function

    integer(c_int) function abi_close(kernel) &
        bind(c, name="@LIBRARY@_close")
      import
      type(@NAME@_kernel), intent(inout) :: kernel
    end function
  end interface

contains

  subroutine @NAME@_init(kernel)
    type(@NAME@_kernel), intent(inout) :: kernel
    call @NAME@_free(kernel)
    if (abi_open(kernel) /= 0) error stop "there is no memory for a kernel"
  end subroutine

  subroutine @NAME@_free(kernel)
    type(@NAME@_kernel), intent(inout) :: kernel
    if (abi_close(kernel) > 1) write (error_unit, "(a)") "a kernel's trace cannot be written"
  end subroutine
@PROCEDURES@
  subroutine abi_call(kernel, arguments, stat, errmsg)
    type(@NAME@_kernel), intent(inout) :: kernel
    type(abi_argument), intent(in) :: arguments(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char) :: letters(512)
    character(512) :: message
    integer :: status
    letters = c_null_char
    status = abi_launch(kernel, arguments, size(arguments, kind=c_size_t), letters)
    if (present(stat)) stat = status
    if (status == 0) return
    message = transfer(letters, message)
    message(index(message, c_null_char):) = ""
    if (present(errmsg)) errmsg = message
    if (present(stat)) return
    write (error_unit, "(a)") trim(message)
    error stop 1
  end subroutine

end module
