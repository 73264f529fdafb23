"""The Linux guest: made from Debian's packages on first use, then cached."""
