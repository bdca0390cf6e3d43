"""What all commands share: parsing flags, and ending a whole job with one message."""
