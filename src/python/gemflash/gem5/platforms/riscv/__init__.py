"""The RISC-V computer that gemflash builds, and its slots for drives."""
