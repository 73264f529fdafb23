"""The x86 computers that gemflash builds, and their slots for drives."""
