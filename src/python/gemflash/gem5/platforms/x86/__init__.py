"""gem5's X86Board: its PCI slots, and the computer that boots Linux."""
