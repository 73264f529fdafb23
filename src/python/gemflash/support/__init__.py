"""What every other package needs: errors, files, sizes and the cache."""
