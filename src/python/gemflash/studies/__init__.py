"""Many runs that answer one question: sweeps, searches and calibration."""
