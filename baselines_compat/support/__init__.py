"""What every layer needs: errors, notices, atomic files, archives, safe unpickling and seeds."""
