"""What depends on the simulated computer's ISA, in a package for each."""
