! A module procedure, and one contained in the program.
module sums
contains
  real function harmonic(terms)
    integer :: terms, i
    harmonic = 0
    do i = 1, terms
      harmonic = harmonic + 1.0 / i
    end do
  end function
end module

program series
  use sums
  call show(command_argument_count() + 10)
contains
  subroutine show(terms)
    integer :: terms
    print *, harmonic(terms)
  end subroutine
end program
