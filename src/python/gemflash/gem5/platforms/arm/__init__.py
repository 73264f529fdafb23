"""The Arm computer that gemflash builds, and its slots for drives."""
