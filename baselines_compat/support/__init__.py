"""What every layer needs: errors, notices, atomic files, archives, safe unpickling, seeds, and whose code is whose."""
